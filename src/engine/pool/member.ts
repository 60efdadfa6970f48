/** What the pool knows of one device: what it is doing, and how fast it has been. All times are in seconds. */
import type { Shape } from '../../core/experiment/shapes';
import type { Outline, Yardstick } from '../../core/model';
import type { Cost } from '../devices/costs';
import type { Seat } from '../devices/seats';
import { guessCost, launchSeconds, launchSize } from '../devices/speed';
import type { Checkpoint } from '../store/checkpoint';

/** What is expected of a device before it has run anything of this job. */
export interface Profile {
  /** Devices of one family are taken to be alike until each has been timed. */
  family: string;
  /** Its speed has never been measured. */
  guessed: boolean;
  startup: number;
  solving(outline: Outline, count: number): number;
  size(outline: Outline): { least: number; most: number };
}

export function profileOf(yardstick: Yardstick, seat: Seat, known: Cost | undefined): Profile {
  const cost = known ?? guessCost(yardstick, seat);
  return {
    family: seat.device.kind === 'cpu' ? 'cpu' : seat.device.name,
    guessed: !known,
    startup: cost.startup,
    solving: (outline, count) => launchSeconds(yardstick, cost, seat.threads, outline, count),
    size: (outline) => launchSize(yardstick, seat, outline),
  };
}

export interface Piece extends Shape {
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
  readonly barred = new Set<Outline>();
  piece: Piece | undefined;
  /** The present piece has run for long enough to tell its speed. */
  timed = false;
  /** How much longer than its profile says it took for each shape, and for the latest. */
  private readonly factors = new Map<Outline, number>();
  private factor: number | undefined;
  private readonly setups = new Map<Outline, number>();
  private readonly sizes = new Map<Outline, { least: number; most: number }>();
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

  holds(outline: Outline): boolean {
    return this.state !== 'gone' && outline.memoryBytes <= this.room && !this.barred.has(outline);
  }

  size(outline: Outline): { least: number; most: number } {
    const size = this.sizes.get(outline) ?? this.profile.size(outline);
    this.sizes.set(outline, size);
    return size;
  }

  /** For these points, in as many launches as they need. */
  seconds(outline: Outline, count: number): number {
    if (!this.holds(outline)) return Infinity;
    const launches = Math.ceil(count / this.size(outline).most);
    return launches * (this.setup(outline) + this.solving(outline, count / launches));
  }

  /** By how long it has missed the time at which it should have been heard from. */
  lateBy(now: number): number {
    const silence = now - this.last.at;
    if (this.state === 'starting') return Math.max(silence - this.profile.startup, 0);
    if (!this.piece) return 0;
    const usual = this.marks.length > 0 ? this.longestGap : this.setup(this.piece.outline);
    return Math.max(silence - GRACE - 2 * usual, 0);
  }

  /** Its silence, if it is late with points of a shape that it has set up before. Otherwise 0. */
  stalledFor(now: number): number {
    const { piece } = this;
    const stalled = piece && piece.purpose !== 'trial' && this.setups.has(piece.outline) && this.lateBy(now) > 0;
    return stalled ? now - this.last.at : 0;
  }

  /** Until it can begin something else, if its piece is called off. */
  stopsIn(now: number): number {
    const { piece, state } = this;
    const wait =
      state === 'starting' ? this.profile.startup : piece && !this.last.share ? this.setup(piece.outline) : 0;
    return Math.max(this.begunAt + wait - now, 0) + LATENESS * this.lateBy(now);
  }

  freeIn(now: number): number {
    const { piece, state, last } = this;
    if (state !== 'busy' || !piece || piece.purpose === 'trial') return this.stopsIn(now);
    return this.stopsIn(now) + (1 - last.share) * this.solving(piece.outline, piece.points.length);
  }

  /** It is `starting` again after a fault, and `busy` with a piece. */
  enter(state: 'starting' | 'idle' | 'busy' | 'gone', now: number, piece?: Piece): void {
    [this.state, this.piece, this.begunAt, this.last] = [state, piece, now, { at: now, share: 0 }];
    [this.marks, this.timed] = [[], false];
  }

  progressed(share: number, now: number): void {
    const { piece, marks } = this;
    if (!piece || share <= 0) return;
    if (marks.length === 0) this.setups.set(piece.outline, now - this.begunAt);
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
    this.setups.set(this.piece.outline, Math.max(now - this.begunAt - seconds, Number.EPSILON));
    this.learn(this.piece, seconds);
  }

  private learn({ outline, points }: Piece, seconds: number): void {
    const factor = seconds / this.profile.solving(outline, points.length);
    if (factor > 0 && factor < Infinity) this.factors.set(outline, (this.factor = factor));
  }

  /** Itself, or else one of its family that has been timed. */
  private model(): Member {
    if (this.factor !== undefined) return this;
    const { family } = this.profile;
    return this.peers.find(({ profile, factor }) => profile.family === family && factor !== undefined) ?? this;
  }

  private solving(outline: Outline, count: number): number {
    const { factors, factor = 1 } = this.model();
    return (factors.get(outline) ?? factor) * this.profile.solving(outline, count);
  }

  private setup(outline: Outline): number {
    const known = this.setups.has(outline) ? this : this.peers.find(({ setups }) => setups.has(outline));
    return known?.setups.get(outline) ?? USUAL_SETUP;
  }
}
