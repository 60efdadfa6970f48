/** Tells a device that has hung from one that is only slow. All times are in seconds. */
import type { ResourceEstimate } from '../../../core/experiment/model';

/** A device that says nothing for this long has hung, whatever it was doing. */
const LONGEST = 120;
/** And this much longer for each element of a point, since setting up a huge grid takes minutes. */
const LONGEST_A_LANE = 1e-6;
/** The least for a device that has been reporting progress. */
const SHORTEST = 5;
/** For each element of a launch, to write out a field. */
const SHORTEST_A_LANE = 2e-7;
/** A change in mid-run may set the solver up again. */
const SETUPS = 3;
const GAPS = 10;
/** A wrong alarm loses what the launch has done, so it waits for this share of that. */
const OF_WORK_DONE = 0.25;
export const TICK = 0.25;

/**
 * One device's silence. It counts ticks of the engine's own timer and not the clock, so that time in which the
 * whole machine was suspended or starved is not held against the device.
 */
export class Watchdog {
  silence = 0;
  /** After one alarm it waits as long as it ever does, in case that alarm was wrong. */
  private lenient = false;
  private readonly setups = new Map<ResourceEstimate | undefined, number>();
  private longestGap = 0;
  private elapsed = 0;
  private stepping = false;
  private resources: ResourceEstimate | undefined;
  private points = 0;

  /** Without an resource estimate, for a call that is no launch. */
  begin(resources?: ResourceEstimate, points = 0): void {
    [this.resources, this.points, this.silence, this.elapsed, this.stepping] = [resources, points, 0, 0, false];
  }

  /** Reading a checkpoint may take far longer than setting up did. */
  forgetSetup(resources: ResourceEstimate): void {
    this.setups.delete(resources);
  }

  /** Set-up lasts until the first steps are done, since a driver may compile only then. */
  heard(share: number): void {
    if (this.stepping) this.longestGap = Math.max(this.longestGap, this.silence);
    else if (share > 0) this.setups.set(this.resources, Math.max(this.elapsed, this.setups.get(this.resources) ?? 0));
    this.stepping ||= share > 0;
    this.silence = 0;
  }

  /** Returns whether the device has hung. One that is `shared` with other runs may be busy with their set-up. */
  tick(shared = false): boolean {
    this.silence += TICK;
    this.elapsed += TICK;
    if (this.silence < this.patience(this.lenient || shared)) return false;
    return (this.lenient = true);
  }

  private patience(lenient: boolean): number {
    const lanes = this.resources?.nodes ?? 0;
    const longest = LONGEST + LONGEST_A_LANE * lanes;
    const setup = this.setups.get(this.resources);
    if (lenient || setup === undefined) return longest;
    const allowance = SETUPS * setup + GAPS * this.longestGap + SHORTEST_A_LANE * lanes * this.points;
    return Math.min(SHORTEST + allowance + OF_WORK_DONE * (this.elapsed - this.silence), longest);
  }
}
