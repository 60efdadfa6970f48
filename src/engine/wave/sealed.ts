/**
 * In a scene that nothing leaves, the mean pressure has no restoring force, so any error in its rate is summed for
 * ever. But that rate is known: the medium is compressed by just what the point sources pump in. This puts it
 * right now and then in float32, and after every change.
 */
import { cellCount, range, type Grid } from '../../core/wave/grid';
import { emittedBy, type WavePlan } from '../../core/wave/plan';
import type { Excerpt, WaveBatch, WaveSolver } from './batch';
import type { Floats } from './floats';
import { wholePatch, type WaveState } from './state';

/** Rounding builds up more slowly in a large grid, where a correction costs more. */
const leastGap = ({ grid }: WavePlan): number => Math.max(Math.round(64 * Math.sqrt(cellCount(grid))), 4096);

/** The gaps grow with time, so that even the longest run has few. They depend on nothing but the grid. */
function correctionAfter(plan: WavePlan, step: number): number {
  if (plan.precision === 'f64') return Infinity;
  let next = 0;
  for (const least = leastGap(plan); next <= step;) next += Math.max(least, Math.floor(next / 64));
  return next;
}

/** For each axis, the volume of each cell. One on a rigid side is half a cell. */
const sharesOf = ({ axes }: Grid): number[][] =>
  axes.map(({ cells, low }) => range(cells).map((cell) => (low === 'rigid' && cell % (cells - 1) === 0 ? 0.5 : 1)));

/** Visits each cell that can move, with its volume over its stiffness. */
function eachCell(grid: Grid, stiffness: Floats, visit: (at: number, compliance: number) => void): void {
  const [planes, rows, cells] = [[1], [1], ...sharesOf(grid)].slice(-3);
  let at = 0;
  for (const plane of planes)
    for (const row of rows)
      for (let k = 0; k < cells.length; k++, at++)
        if (stiffness[at] > 0) visit(at, (plane * row * cells[k]) / stiffness[at]);
}

/** Shifts the rates of one lane alike, so that they compress the medium by `pumped`. */
function balance(grid: Grid, rate: Floats, stiffness: Floats, pumped: number): void {
  let [excess, total] = [-pumped, 0];
  eachCell(grid, stiffness, (at, compliance) => {
    excess += compliance * rate[at];
    total += compliance;
  });
  // The shift may be below a rate's last digit, so what rounding loses at one cell is handed to the next.
  let owed = 0;
  eachCell(grid, stiffness, (at, compliance) => {
    const wanted = rate[at] - excess / total + owed / compliance;
    rate[at] = wanted;
    owed = (wanted - rate[at]) * compliance;
  });
}

export class SealedSolver implements WaveSolver {
  private next: number;
  /** For each channel, the sum of what it emitted before `summedTo`. */
  private sums: number[] = [];
  private summedTo = 0;
  private last: Promise<unknown> = Promise.resolve();
  private started: Promise<unknown> = Promise.resolve();

  /** One that begins in mid-run follows a change, unless it is `resumed` from a checkpoint. */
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

  get stepsAlone(): number {
    return this.inner.stepsAlone;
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
    this.plan = plan;
    [this.sums, this.summedTo] = [[], 0];
    if (this.step > 0) this.next = this.step;
    return true;
  }

  read(excerpt: Excerpt): Promise<Floats> {
    return this.inner.read(excerpt);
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
    const { channels, lanes, dt, grid } = this.plan;
    this.sums = channels.map((channel, i) => {
      let sum = this.sums.at(i) ?? 0;
      if (channel.pushes) for (let n = this.summedTo; n < step; n++) sum += emittedBy(channel, n, dt);
      return sum;
    });
    this.summedTo = step;

    const state = await this.inner.save(['rate', 'stiffness']);
    const [rates, stiffnesses] = ['rate', 'stiffness'].map((name) => wholePatch(this.plan, state, name));
    lanes.forEach(({ drives }, lane) => {
      const [rate, stiffness] = [rates, stiffnesses].map(({ values }) =>
        values.subarray(lane * cellCount(grid), (lane + 1) * cellCount(grid)),
      );
      const pumped = drives.reduce((sum, { channel, volume }) => sum + volume * this.sums[channel], 0);
      balance(grid, rate, stiffness, pumped);
    });
    this.inner.restore({ step, patches: [rates] });
  }
}
