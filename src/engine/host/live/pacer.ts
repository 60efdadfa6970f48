/** Decides when a live run takes its steps and its snapshots. The caller supplies the time, in milliseconds. */
import type { Timing } from '../../../core/experiment/timing';
import type { LiveControl } from '../../../core/live';

const FRAME_MS = 1000 / 60;
/** A run that falls further than this behind its speed does not hurry to catch up. */
const MAX_LAG_MS = 100;
const RATE_WINDOW_MS = 500;

type Playback = Pick<LiveControl, 'playing' | 'speed'>;

/** The position of a run. `steps` is the last step that it can reach. */
export interface RunPosition extends Pick<Timing, 'dt' | 'steps'> {
  step: number;
}

export class Pacer {
  /** True if the window has drawn the last frame. */
  drawn = true;
  /** True if the window has not been sent the present state. */
  stale = true;
  /** The step that the run should have reached by `clockedAt`; it may have a fraction. */
  private goal = 0;
  private clockedAt = 0;
  private nextFrameAt = 0;
  private rate = { at: 0, steps: 0, value: 0 };

  /** Measures the pace from this step and time on. */
  rewind(step: number, now: number): void {
    this.goal = step;
    this.clockedAt = now;
  }

  /** Rewinds after a change of speed, and begins a new measurement of the step rate. */
  restart(step: number, now: number): void {
    this.rewind(step, now);
    this.rate = { at: now, steps: 0, value: this.rate.value };
  }

  nudge(steps: number): void {
    this.goal += steps;
  }

  /** Returns the batch to start now, if one is due. */
  next({ playing, speed }: Playback, { step, steps, dt }: RunPosition, now: number) {
    const stepsPerMs = speed === null ? Infinity : speed / dt / 1000;
    if (playing) {
      const due = speed === null ? Infinity : this.goal + (now - this.clockedAt) * stepsPerMs;
      this.rewind(Math.min(due, step + Math.max(MAX_LAG_MS * stepsPerMs, 1)), now);
    }
    const limit = Math.max(Math.min(Math.floor(this.goal), steps), step);
    // A snapshot comes back two batches later, so a running view asks before its last frame is drawn.
    const snapshot = now >= this.nextFrameAt && (this.drawn || (playing && limit > step));
    // A paced run that keeps up takes its steps once a frame, not whenever one more is due.
    const behind = !playing || speed === null || (limit - step) / stepsPerMs > 2 * FRAME_MS;
    if (!(limit > step && (snapshot || behind)) && !(this.stale && snapshot)) return undefined;
    if (snapshot) this.nextFrameAt = Math.max(this.nextFrameAt + FRAME_MS, now);
    this.stale = !snapshot;
    return { limit, snapshot };
  }

  /** Returns how long to wait while no batch is due, or nothing if the wait is for the next request. */
  rest(moving: boolean, now: number): number | undefined {
    if (this.drawn && (moving || this.stale)) return Math.max(this.nextFrameAt - now, 1);
    return moving ? FRAME_MS : undefined;
  }

  took(steps: number): void {
    this.rate.steps += steps;
  }

  /** Returns the recent number of steps a second. */
  stepRate(now: number): number {
    const { at, steps } = this.rate;
    if (now - at >= RATE_WINDOW_MS) this.rate = { at: now, steps: 0, value: (1000 * steps) / (now - at) };
    return this.rate.value;
  }
}
