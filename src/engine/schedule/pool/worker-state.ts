/** What the pool knows of one device: what it is doing, and how fast it has been. All times are in seconds. */
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import type { ResourceEstimate, Calibration } from '../../../core/experiment/model';
import type { DeviceCost } from '../estimate/costs';
import type { DeviceInstance } from '../devices/instances';
import { guessCost, launchSeconds, launchSize } from '../estimate/device-model';
import type { Checkpoint } from '../../store/checkpoint';

/** What is expected of a device before it has run anything of this job. */
export interface Profile {
  /** Devices of one family are taken to be alike until each has been timed. */
  family: string;
  /** Its speed has never been measured. */
  guessed: boolean;
  startup: number;
  solving(resources: ResourceEstimate, count: number): number;
  size(resources: ResourceEstimate): { least: number; most: number };
}

export function profileOf(calibration: Calibration, instance: DeviceInstance, known: DeviceCost | undefined): Profile {
  const cost = known ?? guessCost(calibration, instance);
  return {
    family: instance.device.kind === 'cpu' ? 'cpu' : instance.device.name,
    guessed: !known,
    startup: cost.startup,
    solving: (resources, count) => launchSeconds(calibration, cost, instance.threads, resources, count),
    size: (resources) => launchSize(calibration, instance, resources),
  };
}

export interface Piece extends LaunchGroup {
  /** A stopgap is work that a device which is still starting would do better. A trial is only timed, and not kept. */
  purpose: 'share' | 'stopgap' | 'trial';
  /** Where its points have got to. They go on together. */
  from?: Checkpoint;
}

interface Mark {
  at: number;
  share: number;
}

/** Progress over less time than this says little of a device's speed. */
const LEAST_TIMING = 0.25;
const USUAL_SETUP = 0.02;
/** A device is late once it has been silent for this long, and twice as long as is usual for it. */
const GRACE = 0.5;
/** Whoever is late by a second is expected to need this many more. */
const LATENESS = 2;

export class Member {
  state: 'starting' | 'idle' | 'busy' | 'stopping' | 'gone' = 'starting';
  /** The bytes that one point may take. */
  room = Infinity;
  /** Shapes that it has refused. */
  readonly barred = new Set<ResourceEstimate>();
  piece: Piece | undefined;
  /** The present piece has run for long enough to tell its speed. */
  timed = false;
  /** How much longer than its profile says it took for each shape, and for the latest. */
  private readonly factors = new Map<ResourceEstimate, number>();
  private factor: number | undefined;
  private readonly setups = new Map<ResourceEstimate, number>();
  private readonly sizes = new Map<ResourceEstimate, { least: number; most: number }>();
  private begunAt: number;
  private last: Mark;
  private longestGap = 0;
  /** Speed is taken from the older of these two. They move up, and so leave the warming up behind. */
  private marks: Mark[] = [];

  /** `peers` are all members of the pool. */
  constructor(
    readonly profile: Profile,
    private readonly peers: Member[],
    now: number,
  ) {
    this.begunAt = now;
    this.last = { at: now, share: 0 };
  }

  get kind(): string {
    return this.profile.family === 'cpu' ? 'cpu' : 'gpu';
  }

  get untimed(): boolean {
    return this.model().factor === undefined;
  }

  /** Nothing has been measured of its speed, in this job or before. */
  get unknown(): boolean {
    return this.profile.guessed && this.untimed;
  }

  holds(resources: ResourceEstimate): boolean {
    return this.state !== 'gone' && resources.memoryBytes <= this.room && !this.barred.has(resources);
  }

  size(resources: ResourceEstimate): { least: number; most: number } {
    const size = this.sizes.get(resources) ?? this.profile.size(resources);
    this.sizes.set(resources, size);
    return size;
  }

  /** For these points, in as many launches as they need. */
  seconds(resources: ResourceEstimate, count: number): number {
    if (!this.holds(resources)) return Infinity;
    const launches = Math.ceil(count / this.size(resources).most);
    return launches * (this.setup(resources) + this.solving(resources, count / launches));
  }

  /** By how long it has missed the time at which it should have been heard from. */
  lateBy(now: number): number {
    const silence = now - this.last.at;
    if (this.state === 'starting') return Math.max(silence - this.profile.startup, 0);
    if (!this.piece) return 0;
    const usual = this.marks.length > 0 ? this.longestGap : this.setup(this.piece.resources);
    return Math.max(silence - GRACE - 2 * usual, 0);
  }

  /** Its silence, if it is late with points of a shape that it has set up before. Otherwise 0. */
  stalledFor(now: number): number {
    const { piece } = this;
    const stalled = piece && piece.purpose !== 'trial' && this.setups.has(piece.resources) && this.lateBy(now) > 0;
    return stalled ? now - this.last.at : 0;
  }

  /** Until it can begin something else, if its piece is called off. */
  stopsIn(now: number): number {
    const { piece, state } = this;
    const wait =
      state === 'starting' ? this.profile.startup : piece && !this.last.share ? this.setup(piece.resources) : 0;
    return Math.max(this.begunAt + wait - now, 0) + LATENESS * this.lateBy(now);
  }

  freeIn(now: number): number {
    const { piece, state, last } = this;
    if (state !== 'busy' || !piece || piece.purpose === 'trial') return this.stopsIn(now);
    return this.stopsIn(now) + (1 - last.share) * this.solving(piece.resources, piece.points.length);
  }

  /** It is `starting` again after a fault, and `busy` with a piece. */
  enter(state: 'starting' | 'idle' | 'busy' | 'gone', now: number, piece?: Piece): void {
    [this.state, this.piece, this.begunAt, this.last] = [state, piece, now, { at: now, share: 0 }];
    [this.marks, this.timed] = [[], false];
  }

  progressed(share: number, now: number): void {
    const { piece, marks } = this;
    if (!piece || share <= 0) return;
    if (marks.length === 0) this.setups.set(piece.resources, now - this.begunAt);
    else this.longestGap = Math.max(this.longestGap, now - this.last.at);
    this.last = { at: now, share };
    const newer = marks.at(-1);
    if (!newer || now - newer.at >= Math.max(LEAST_TIMING, (now - this.begunAt) / 3))
      this.marks = [newer ?? this.last, this.last];
    const [from] = this.marks;
    if (now - from.at < LEAST_TIMING || share === from.share) return;
    this.timed = true;
    this.learn(piece, (now - from.at) / (share - from.share));
  }

  /** `seconds` were spent on solving, and the rest of its time on setting up. */
  finished(seconds: number, now: number): void {
    if (!this.piece) return;
    this.setups.set(this.piece.resources, Math.max(now - this.begunAt - seconds, Number.EPSILON));
    this.learn(this.piece, seconds);
  }

  private learn({ resources, points }: Piece, seconds: number): void {
    const factor = seconds / this.profile.solving(resources, points.length);
    if (factor > 0 && factor < Infinity) this.factors.set(resources, (this.factor = factor));
  }

  /** Itself, or else one of its family that has been timed. */
  private model(): Member {
    if (this.factor !== undefined) return this;
    const { family } = this.profile;
    return this.peers.find(({ profile, factor }) => profile.family === family && factor !== undefined) ?? this;
  }

  private solving(resources: ResourceEstimate, count: number): number {
    const { factors, factor = 1 } = this.model();
    return (factors.get(resources) ?? factor) * this.profile.solving(resources, count);
  }

  private setup(resources: ResourceEstimate): number {
    const known = this.setups.has(resources) ? this : this.peers.find(({ setups }) => setups.has(resources));
    return known?.setups.get(resources) ?? USUAL_SETUP;
  }
}
