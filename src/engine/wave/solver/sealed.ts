/**
 * Removes the drift of the mean pressure in sealed chambers. The mean has no restoring force there, so any error in its
 * rate accumulates for ever. The true rate is known, since the medium is compressed by just the volume that the point
 * sources inject. This solver restores that rate at intervals in float32, and after every change.
 */
import { cellCount } from '../../../core/wave/grid/grid';
import type { Floats } from '../../../core/wave/math/floats';
import type { WavePlan } from '../../../core/wave/plan';
import { fieldsOf } from '../../../core/wave/scheme/fields';
import { emittedBy } from '../../../core/wave/sources/channel';
import { wholePatch, type StatePatch, type WaveState } from '../decomposition/state';
import type { Hyperslab } from '../method/hyperslab';
import { balance, chambersOf, MEDIUM_ARRAYS, type Chambers } from './chambers';
import type { WaveBatch, WaveSolver } from './solver';

/**
 * The fewest steps between corrections. Rounding builds up more slowly in a large grid, where a correction costs more.
 */
const leastGap = ({ grid }: WavePlan): number => Math.max(Math.round(64 * Math.sqrt(cellCount(grid))), 4096);

/**
 * The step of the next correction. The gaps grow with time, so that even the longest run has few, and depend only on
 * the grid.
 */
function correctionAfter(plan: WavePlan, step: number): number {
  if (plan.precision === 'f64') return Infinity;
  let next = 0;
  for (const least = leastGap(plan); next <= step;) next += Math.max(least, Math.floor(next / 64));
  return next;
}

export class SealedSolver implements WaveSolver {
  private next: number;
  /** For each channel, the sum of what it emitted before `summedTo`. */
  private sums: number[] = [];
  private summedTo = 0;
  /** The chambers of each member, once they have been found. */
  private chambers: Chambers[] | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private started: Promise<unknown> = Promise.resolve();

  /**
   * A solver that begins in mid-run follows a change, and so corrects at once, unless it is `resumed` from a
   * checkpoint.
   */
  constructor(
    private readonly inner: WaveSolver,
    private plan: WavePlan,
    private step: number,
    resumed = false,
  ) {
    this.next = step > 0 && !resumed ? step : correctionAfter(plan, Math.max(step - 1, 0));
  }

  get grain(): number {
    return this.inner.grain;
  }

  get exchangeInterval(): number {
    return this.inner.exchangeInterval;
  }

  get maxSteps(): number {
    const { step, next, plan } = this;
    return Math.min(this.inner.maxSteps, (step < next ? next : correctionAfter(plan, step)) - step);
  }

  advance(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const { step, plan } = this;
    if (step === this.next) {
      this.started = this.last.then(() => this.correct(step));
      this.next = correctionAfter(plan, step);
    }
    this.step += steps;
    const batch = this.started.then(() => this.inner.advance(steps, withSnapshot));
    this.last = batch;
    return batch;
  }

  async update(plan: WavePlan): Promise<boolean> {
    if (!(await this.inner.update(plan))) return false;
    if (plan.mediaKey !== this.plan.mediaKey) this.chambers = undefined;
    this.plan = plan;
    this.sums = [];
    this.summedTo = 0;
    if (this.step > 0) this.next = this.step;
    return true;
  }

  async setWindow(window: [number, number]): Promise<void> {
    await this.inner.setWindow(window);
  }

  read(hyperslab: Hyperslab): Promise<Floats> {
    return this.inner.read(hyperslab);
  }

  save(only?: string[], piece?: number): Promise<WaveState> {
    return this.inner.save(only, piece);
  }

  restore(state: WaveState): void {
    this.inner.restore(state);
  }

  dispose(): void {
    const dispose = (): void => this.inner.dispose();
    this.last.then(dispose, dispose);
  }

  private async correct(step: number): Promise<void> {
    const { plan } = this;
    const { channels, members, dt, grid } = plan;
    const ofMember = ({ values }: StatePatch, member: number): Floats =>
      values.subarray(member * cellCount(grid), (member + 1) * cellCount(grid));
    if (!this.chambers) {
      const names = fieldsOf(plan.scheme, grid.axes.length).flatMap(({ name, kind }) =>
        MEDIUM_ARRAYS.includes(kind) ? [name] : [],
      );
      const state = await this.inner.save(names);
      const patches = names.map((name) => wholePatch(plan, state, name));
      const found = new Map<unknown, Chambers>();
      this.chambers = members.map(({ medium }, member) => {
        const own =
          found.get(medium) ??
          chambersOf(grid, Object.fromEntries(patches.map((patch) => [patch.name, ofMember(patch, member)])));
        found.set(medium, own);
        return own;
      });
    }
    const { chambers } = this;
    if (chambers.every(({ count }) => count === 0)) return;
    this.sums = channels.map((channel, i) => {
      let sum = this.sums.at(i) ?? 0;
      if (channel.isPointSource) for (let n = this.summedTo; n < step; n++) sum += emittedBy(channel, n, dt);
      return sum;
    });
    this.summedTo = step;

    const state = await this.inner.save(['rate', 'stiffness']);
    const [rates, stiffnesses] = ['rate', 'stiffness'].map((name) => wholePatch(plan, state, name));
    members.forEach(({ injections }, member) => {
      const pumps = injections.flatMap(({ cellWeights: { rate }, channel }) =>
        rate ? [{ cellWeights: rate, sum: this.sums[channel] }] : [],
      );
      balance(grid, chambers[member], ofMember(rates, member), ofMember(stiffnesses, member), pumps);
    });
    this.inner.restore({ step, patches: [rates] });
  }
}
