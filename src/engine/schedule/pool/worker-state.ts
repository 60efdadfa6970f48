/** What the pool knows of one worker: what it is doing, and how fast it has been. All times are in seconds. */
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import type { ResourceEstimate } from '../../../core/experiment/model';
import type { Checkpoint } from '../../store/checkpoint';
import type { DeviceModel, LaunchSize } from '../estimate/device-model';

/** The points of one launch. */
export interface WorkChunk extends LaunchGroup {
  /**
   * A `provisional` chunk is work that a device which is still starting would do better. A `benchmark` only times the
   * worker, and its results are dropped.
   */
  purpose: 'assigned' | 'provisional' | 'benchmark';
  /** The checkpoint from which these points go on together. */
  from?: Checkpoint;
}

interface ProgressSample {
  at: number;
  share: number;
}

/** Progress over less time than this says little of a device's speed. */
const LEAST_TIMING = 0.25;
const USUAL_SETUP = 0.02;
/** A worker is late once its silence has lasted this much longer than twice its usual gap. */
const GRACE = 0.5;
/** A worker that is late by a second is expected to need this many more. */
const LATENESS = 2;

export class WorkerState {
  status: 'starting' | 'idle' | 'busy' | 'stopping' | 'gone' = 'starting';
  /** The kind of device that the worker's checkpoints name: `cpu`, `gpu`, or both with a plus between. */
  kind = '';
  /** The bytes that one point may take. */
  freeBytes = Infinity;
  /** The launch groups that the worker has refused. */
  readonly refused = new Set<ResourceEstimate>();
  chunk: WorkChunk | undefined;
  /** True once the present chunk has run for long enough to tell its speed. */
  timed = false;

  /** Measured time over modelled time, for each launch group and for the latest. */
  private readonly corrections = new Map<ResourceEstimate, number>();
  private correction: number | undefined;
  private readonly setups = new Map<ResourceEstimate, number>();
  private readonly sizes = new Map<ResourceEstimate, LaunchSize>();
  private enteredAt: number;
  private last: ProgressSample;
  private longestGap = 0;
  /** Speed is measured since the older of these two samples. They move forward, which leaves out the warming up. */
  private window: ProgressSample[] = [];

  /** `peers` are all workers of the pool. */
  constructor(
    readonly model: DeviceModel,
    private readonly peers: WorkerState[],
    now: number,
  ) {
    this.enteredAt = now;
    this.last = { at: now, share: 0 };
  }

  /** True if neither this worker nor one of its family has been timed in this job. */
  get untimed(): boolean {
    return this.reference().correction === undefined;
  }

  /** True if the worker's speed has never been measured, in this job or before. */
  get unknown(): boolean {
    return this.model.guessed && this.untimed;
  }

  canRun(resources: ResourceEstimate): boolean {
    return this.status !== 'gone' && resources.memoryBytes <= this.freeBytes && !this.refused.has(resources);
  }

  launchSize(resources: ResourceEstimate): LaunchSize {
    const size = this.sizes.get(resources) ?? this.model.launchSize(resources);
    this.sizes.set(resources, size);
    return size;
  }

  /** The time for these points, in as many launches as they need. */
  seconds(resources: ResourceEstimate, count: number): number {
    if (!this.canRun(resources)) return Infinity;
    const launches = Math.ceil(count / this.launchSize(resources).most);
    return launches * (this.setup(resources) + this.solving(resources, count / launches));
  }

  /** How long the worker's next report is overdue. */
  lateBy(now: number): number {
    const silence = now - this.last.at;
    if (this.status === 'starting') return Math.max(silence - this.model.startup, 0);
    if (!this.chunk) return 0;
    const usual = this.window.length > 0 ? this.longestGap : this.setup(this.chunk.resources);
    return Math.max(silence - GRACE - 2 * usual, 0);
  }

  /** The length of the worker's silence if it is late with a launch group that it has set up before, and otherwise 0. */
  stalledFor(now: number): number {
    const { chunk } = this;
    const stalled = chunk && chunk.purpose !== 'benchmark' && this.setups.has(chunk.resources) && this.lateBy(now) > 0;
    return stalled ? now - this.last.at : 0;
  }

  /** The time until the worker can begin something else, if its chunk is cancelled. */
  stopsIn(now: number): number {
    const { chunk, status } = this;
    const wait =
      status === 'starting' ? this.model.startup : chunk && !this.last.share ? this.setup(chunk.resources) : 0;
    return Math.max(this.enteredAt + wait - now, 0) + LATENESS * this.lateBy(now);
  }

  /** The time until the worker can begin something else, if it finishes its chunk. */
  freeIn(now: number): number {
    const { chunk, status, last } = this;
    if (status !== 'busy' || !chunk || chunk.purpose === 'benchmark') return this.stopsIn(now);
    return this.stopsIn(now) + (1 - last.share) * this.solving(chunk.resources, chunk.points.length);
  }

  /** A worker is `busy` with a chunk, and `starting` again after a fault. */
  enter(status: 'starting' | 'idle' | 'busy' | 'gone', now: number, chunk?: WorkChunk): void {
    this.status = status;
    this.chunk = chunk;
    this.enteredAt = now;
    this.last = { at: now, share: 0 };
    this.window = [];
    this.timed = false;
  }

  progressed(share: number, now: number): void {
    const { chunk, window } = this;
    if (!chunk || share <= 0) return;
    if (window.length === 0) this.setups.set(chunk.resources, now - this.enteredAt);
    else this.longestGap = Math.max(this.longestGap, now - this.last.at);
    this.last = { at: now, share };
    const newer = window.at(-1);
    if (!newer || now - newer.at >= Math.max(LEAST_TIMING, (now - this.enteredAt) / 3))
      this.window = [newer ?? this.last, this.last];
    const [from] = this.window;
    if (now - from.at < LEAST_TIMING || share === from.share) return;
    this.timed = true;
    this.correct(chunk, (now - from.at) / (share - from.share));
  }

  /** The chunk took `seconds` to solve. The rest of its time went on setting up. */
  finished(seconds: number, now: number): void {
    if (!this.chunk) return;
    this.setups.set(this.chunk.resources, Math.max(now - this.enteredAt - seconds, Number.EPSILON));
    this.correct(this.chunk, seconds);
  }

  private correct({ resources, points }: WorkChunk, seconds: number): void {
    const factor = seconds / this.model.launchSeconds(resources, points.length);
    if (factor > 0 && factor < Infinity) this.corrections.set(resources, (this.correction = factor));
  }

  /** This worker if it has been timed, and otherwise one of its family that has. */
  private reference(): WorkerState {
    if (this.correction !== undefined) return this;
    const { family } = this.model;
    return this.peers.find(({ model, correction }) => model.family === family && correction !== undefined) ?? this;
  }

  private solving(resources: ResourceEstimate, count: number): number {
    const { corrections, correction = 1 } = this.reference();
    return (corrections.get(resources) ?? correction) * this.model.launchSeconds(resources, count);
  }

  private setup(resources: ResourceEstimate): number {
    const known = this.setups.has(resources) ? this : this.peers.find(({ setups }) => setups.has(resources));
    return known?.setups.get(resources) ?? USUAL_SETUP;
  }
}
