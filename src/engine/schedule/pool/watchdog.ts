/** Tells a device that has hung from one that is only slow. All times are in seconds. */
import type { ResourceEstimate } from '../../../core/experiment/model';

/** A device that is silent for this long has hung, whatever it was doing. */
const LONGEST = 120;
/** That limit grows by this much for each node of a point, since setting up a huge grid takes minutes. */
const LONGEST_PER_NODE = 1e-6;
/** The shortest limit, for a device that has been reporting progress. */
const SHORTEST = 5;
/** That limit grows by this much for each node of a launch, which allows for writing out a field. */
const SHORTEST_PER_NODE = 2e-7;
/** The limit allows for this many set-ups, since a change in mid-run may set the solver up again. */
const SETUPS = 3;
const GAPS = 10;
/** A false alarm loses what the launch has done, so the limit grows by this share of the time that it has run. */
const OF_WORK_DONE = 0.25;
export const TICK = 0.25;

/**
 * Times one device's silence. It counts ticks of the engine's own timer and not the clock, so that time in which the
 * whole machine was suspended or starved does not count against the device.
 */
export class Watchdog {
  silence = 0;
  /** After one alarm the watchdog uses the longest limit, in case that alarm was false. */
  private lenient = false;
  private readonly setups = new Map<ResourceEstimate | undefined, number>();
  private longestGap = 0;
  private elapsed = 0;
  private stepping = false;
  private resources: ResourceEstimate | undefined;
  private points = 0;

  /** Starts to watch a call. For a call other than a launch, `resources` is left out. */
  begin(resources?: ResourceEstimate, points = 0): void {
    this.resources = resources;
    this.points = points;
    this.silence = 0;
    this.elapsed = 0;
    this.stepping = false;
  }

  /** Forgets the time of a set-up, since reading a checkpoint may take far longer. */
  forgetSetup(resources: ResourceEstimate): void {
    this.setups.delete(resources);
  }

  /** Notes a report of progress. Set-up lasts until the first steps are done, since a driver may compile only then. */
  heard(share: number): void {
    if (this.stepping) this.longestGap = Math.max(this.longestGap, this.silence);
    else if (share > 0) this.setups.set(this.resources, Math.max(this.elapsed, this.setups.get(this.resources) ?? 0));
    this.stepping ||= share > 0;
    this.silence = 0;
  }

  /** Returns whether the device has hung. A device that is `shared` with other runs may be busy with their set-up. */
  tick(shared = false): boolean {
    this.silence += TICK;
    this.elapsed += TICK;
    if (this.silence < this.limit(this.lenient || shared)) return false;
    return (this.lenient = true);
  }

  private limit(lenient: boolean): number {
    const nodes = this.resources?.nodes ?? 0;
    const longest = LONGEST + LONGEST_PER_NODE * nodes;
    const setup = this.setups.get(this.resources);
    if (lenient || setup === undefined) return longest;
    const allowance = SETUPS * setup + GAPS * this.longestGap + SHORTEST_PER_NODE * nodes * this.points;
    return Math.min(SHORTEST + allowance + OF_WORK_DONE * (this.elapsed - this.silence), longest);
  }
}
