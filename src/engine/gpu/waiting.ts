import { setTimeout } from 'node:timers/promises';

/** The share of a batch's expected time that is slept through. Below 1, so that too long an estimate corrects itself. */
const SLEPT_SHARE = 0.85;
/** The estimate rises slowly, so that one stall of the host does not make it oversleep. */
const MAX_RISE = 1.15;
const SLEEP_MS = { least: 2, most: 20 };

/**
 * Dawn's binding spins while any promise of it is pending. That costs a core, and makes enough garbage for
 * collections that leave the GPU idle. So most of each batch is slept through before its result is asked for.
 */
export class Waiter {
  private msPerStep = 0;
  private lastFinished = 0;

  async wait<T>(steps: number, submittedAt: number, read: () => Promise<T>): Promise<T> {
    const began = Math.max(submittedAt, this.lastFinished);
    const sleep = began + Math.min(SLEPT_SHARE * this.msPerStep * steps, SLEEP_MS.most) - performance.now();
    if (sleep >= SLEEP_MS.least) await setTimeout(sleep);
    const result = await read();
    this.lastFinished = performance.now();
    const measured = (this.lastFinished - began) / Math.max(steps, 1);
    this.msPerStep = this.msPerStep > 0 ? Math.min(measured, MAX_RISE * this.msPerStep) : measured;
    return result;
  }
}
