import { floats, type Floats } from '../../../core/wave/math/floats';
import { emit, type WavePlan } from '../../../core/wave/plan';
import type { CpuBackend } from '../../backend/cpu/backend';
import type { Decomposition, HaloExchange } from '../decomposition/decomposition';
import { restoring, toSave, type WaveState } from '../decomposition/state';
import { copyAll, packing, reversed, totalLength, type Strip } from '../decomposition/strips';
import { excerptsOf, lengthOf, type Excerpt } from '../method/batch';
import type { CpuBlockSolver } from '../method/method';
import { methodOf, place, serves, type WaveRank } from './placement';
import type { WaveBatch, WaveSolver } from './solver';
import { batchOf, wire, type SampleWiring } from './wiring';

const MAX_BATCH_STEPS = 2 ** 20;

const sharedFloats = (length: number): Float64Array => new Float64Array(new SharedArrayBuffer(8 * length));

/** The blocks take turns, and all threads work on each. */
export class WaveCpuSolver implements WaveSolver {
  private wiring: SampleWiring & { signals: Float64Array; samples: Float64Array };
  private queue: Promise<unknown> = Promise.resolve();
  private step = 0;
  /** The blocks' copies of each other's cells are out of date. */
  private stale = true;

  static async create(backend: CpuBackend, plan: WavePlan, state?: WaveState, rank?: WaveRank): Promise<WaveCpuSolver> {
    const decomposition = await place<Floats, CpuBlockSolver>(backend, plan, rank, (block) =>
      methodOf(plan).cpu(backend, plan, block),
    );
    try {
      return new WaveCpuSolver(backend, plan, decomposition, rank, state);
    } catch (error) {
      for (const solver of decomposition.solvers) solver.dispose();
      throw error;
    }
  }

  private constructor(
    private readonly backend: CpuBackend,
    private plan: WavePlan,
    private readonly decomposition: Decomposition<Floats, CpuBlockSolver>,
    private readonly rank: WaveRank | undefined,
    state: WaveState | undefined,
  ) {
    this.step = state?.step ?? 0;
    if (state) this.restore(state);
    else for (const solver of decomposition.solvers) solver.rasteriseInitial(plan);
    this.rasteriseMedia();
    this.wiring = this.wire();
  }

  get grain(): number {
    const { depth, ticks, solvers } = this.decomposition;
    return Math.ceil((depth < Infinity ? depth : solvers[0].grain) / ticks);
  }

  get exchangeInterval(): number {
    return this.decomposition.depth / this.decomposition.ticks;
  }

  get maxSteps(): number {
    return this.wiring.capacity.steps;
  }

  private get tick(): number {
    return this.step * this.decomposition.ticks;
  }

  advance(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const batch = this.queue.then(() => this.run(steps, withSnapshot));
    this.queue = batch;
    return batch;
  }

  update(plan: WavePlan): boolean {
    if (!serves(this.backend, this.decomposition, this.rank, this.plan, plan)) return false;
    const newMedia = plan.mediaKey !== this.plan.mediaKey;
    this.plan = plan;
    if (newMedia) this.rasteriseMedia();
    this.wiring = this.wire();
    return true;
  }

  read(excerpt: Excerpt): Promise<Floats> {
    return Promise.resolve(this.gather([excerpt]));
  }

  restore(state: WaveState): void {
    for (const solver of this.decomposition.solvers) copyAll(restoring(solver, this.tick, state));
    this.stale = true;
  }

  save(only?: string[], piece?: number): Promise<WaveState> {
    const patches = toSave(this.decomposition.solvers, this.tick, only, piece).map(({ patch, strip }) => ({
      ...patch,
      values: this.pack([strip]),
    }));
    return Promise.resolve({ step: this.step, patches });
  }

  dispose(): void {
    const dispose = (): void => this.decomposition.solvers.forEach((solver) => solver.dispose());
    this.queue.then(dispose, dispose);
  }

  private rasteriseMedia(): void {
    for (const solver of this.decomposition.solvers) solver.rasteriseMedia(this.plan, this.tick);
    this.stale = true;
  }

  private wire(): WaveCpuSolver['wiring'] {
    const wiring = wire(this.plan, this.decomposition.solvers, MAX_BATCH_STEPS);
    const { capacity, positionOfPartial, firstPartials } = wiring;
    const [signals, samples] = [sharedFloats(capacity.signals), sharedFloats(capacity.samples)];
    this.decomposition.solvers.forEach((solver, i) =>
      solver.connect({ signals, samples, partials: positionOfPartial.length, firstPartial: firstPartials[i] }),
    );
    return { ...wiring, signals, samples };
  }

  private async run(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const { plan, decomposition } = this;
    const { signals, samples, positionOfPartial } = this.wiring;
    const [start, end] = [this.step, this.step + steps];
    emit(plan, start, end, signals);
    for (const { interval, exchange } of decomposition.intervals(start, end, this.stale)) {
      if (interval) for (const solver of decomposition.boundary) await solver.advance(interval);
      if (exchange) this.send(exchange);
      if (interval) for (const solver of decomposition.interior) await solver.advance(interval);
      if (exchange) await this.receive(exchange);
    }
    [this.step, this.stale] = [end, false];
    const batch = batchOf(plan, positionOfPartial, start, end, samples);
    return withSnapshot ? { ...batch, snapshot: this.gather(excerptsOf(plan)) } : batch;
  }

  private send({ outgoing }: HaloExchange<Floats>): void {
    for (const [peer, strips] of outgoing) {
      const values = this.backend.timeline.during('transfer', () => this.pack(strips));
      this.rank?.transport.send(peer, values);
    }
  }

  private async receive({ local, incoming }: HaloExchange<Floats>): Promise<void> {
    const { timeline } = this.backend;
    if (local.length > 0) timeline.during('transfer', () => copyAll(local));
    for (const [peer, strips] of incoming) {
      const values = await this.rank?.transport.receive(peer);
      if (values) timeline.during('transfer', () => copyAll(reversed(packing(strips, values))));
    }
  }

  private pack(strips: Strip<Floats>[]): Floats {
    const values = floats(this.plan, totalLength(strips));
    copyAll(packing(strips, values));
    return values;
  }

  private gather(excerpts: Excerpt[]): Floats {
    const into = floats(
      this.plan,
      excerpts.reduce((sum, excerpt) => sum + lengthOf(excerpt), 0),
    );
    let at = 0;
    for (const excerpt of excerpts) {
      const own = into.subarray(at, (at += lengthOf(excerpt)));
      for (const solver of this.decomposition.solvers) solver.excerpt(excerpt, this.tick, own);
    }
    return into;
  }
}
