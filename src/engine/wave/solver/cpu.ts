import { floats, type Floats } from '../../../core/wave/math/floats';
import { emit, type WavePlan } from '../../../core/wave/plan';
import type { CpuBackend } from '../../backend/cpu/backend';
import { sharedFloats } from '../../system/shared-arrays';
import type { Decomposition, HaloExchange } from '../decomposition/decomposition';
import { restoring, toSave, type WaveState } from '../decomposition/state';
import { copyAll, packing, reversed, totalLength, type StridedView } from '../decomposition/strided-views';
import { hyperslabsOf, lengthOf, type Hyperslab } from '../method/hyperslab';
import type { CpuBlockSolver } from '../method/method';
import { batchLayoutOf, batchOf, type BatchLayout } from './batch-layout';
import { canReuse, methodOf, place, type WaveRank } from './placement';
import type { WaveBatch, WaveSolver } from './solver';

const MAX_BATCH_STEPS = 2 ** 20;

/** The wave solver of the CPU. Its blocks step one after another, and all threads work on each. */
export class WaveCpuSolver implements WaveSolver {
  private buffers: BatchLayout & { signals: Float64Array; samples: Float64Array };
  private queue: Promise<unknown> = Promise.resolve();
  private step = 0;
  /** Whether the blocks' halos are out of date. */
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
    this.buffers = this.allocateBatch();
  }

  get grain(): number {
    const { depth, substeps, solvers } = this.decomposition;
    return Math.ceil((depth < Infinity ? depth : solvers[0].grain) / substeps);
  }

  get exchangeInterval(): number {
    return this.decomposition.depth / this.decomposition.substeps;
  }

  get maxSteps(): number {
    return this.buffers.capacity.steps;
  }

  private get substep(): number {
    return this.step * this.decomposition.substeps;
  }

  advance(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const batch = this.queue.then(() => this.run(steps, withSnapshot));
    this.queue = batch;
    return batch;
  }

  update(plan: WavePlan): boolean {
    if (!canReuse(this.backend, this.decomposition, this.rank, this.plan, plan)) return false;
    const newMedia = plan.mediaKey !== this.plan.mediaKey;
    this.plan = plan;
    if (newMedia) this.rasteriseMedia();
    this.buffers = this.allocateBatch();
    return true;
  }

  setWindow(window: [number, number]): void {
    this.update({ ...this.plan, window });
  }

  read(hyperslab: Hyperslab): Promise<Floats> {
    return Promise.resolve(this.gather([hyperslab]));
  }

  restore(state: WaveState): void {
    for (const solver of this.decomposition.solvers) {
      copyAll(restoring(solver, this.substep, state));
      solver.markRestored?.();
    }
    this.stale = true;
  }

  save(only?: string[], piece?: number): Promise<WaveState> {
    const patches = toSave(this.decomposition.solvers, this.substep, only, piece).map(({ patch, view }) => ({
      ...patch,
      values: this.pack([view]),
    }));
    return Promise.resolve({ step: this.step, patches });
  }

  dispose(): void {
    const dispose = (): void => this.decomposition.solvers.forEach((solver) => solver.dispose());
    this.queue.then(dispose, dispose);
  }

  private rasteriseMedia(): void {
    for (const solver of this.decomposition.solvers) solver.rasteriseMedia(this.plan, this.substep);
    this.stale = true;
  }

  private allocateBatch(): WaveCpuSolver['buffers'] {
    const layout = batchLayoutOf(this.plan, this.decomposition.solvers, MAX_BATCH_STEPS);
    const { capacity, positionOfPartial, firstPartials } = layout;
    const signals = sharedFloats(capacity.signals);
    const samples = sharedFloats(capacity.samples);
    this.decomposition.solvers.forEach((solver, i) =>
      solver.bindBatch({ signals, samples, partials: positionOfPartial.length, firstPartial: firstPartials[i] }),
    );
    return { ...layout, signals, samples };
  }

  private async run(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const { plan, decomposition } = this;
    const { signals, samples, positionOfPartial } = this.buffers;
    const start = this.step;
    const end = this.step + steps;
    emit(plan, start, end, signals);
    for (const { interval, exchange } of decomposition.intervals(start, end, this.stale)) {
      if (interval) for (const solver of decomposition.boundary) await solver.advance(interval);
      if (exchange) this.send(exchange);
      if (interval) for (const solver of decomposition.interior) await solver.advance(interval);
      if (exchange) await this.receive(exchange);
    }
    this.step = end;
    this.stale = false;
    const batch = batchOf(plan, positionOfPartial, start, end, samples);
    return withSnapshot ? { ...batch, snapshot: this.gather(hyperslabsOf(plan)) } : batch;
  }

  private send({ outgoing }: HaloExchange<Floats>): void {
    for (const [peer, views] of outgoing) {
      const values = this.backend.timeline.during('transfer', () => this.pack(views));
      this.rank?.transport.send(peer, values);
    }
  }

  private async receive({ local, incoming }: HaloExchange<Floats>): Promise<void> {
    const { timeline } = this.backend;
    if (local.length > 0) timeline.during('transfer', () => copyAll(local));
    for (const [peer, views] of incoming) {
      const values = await this.rank?.transport.receive(peer);
      if (values) timeline.during('transfer', () => copyAll(reversed(packing(views, values))));
    }
  }

  private pack(views: StridedView<Floats>[]): Floats {
    const values = floats(this.plan, totalLength(views));
    copyAll(packing(views, values));
    return values;
  }

  private gather(hyperslabs: Hyperslab[]): Floats {
    const into = floats(
      this.plan,
      hyperslabs.reduce((sum, hyperslab) => sum + lengthOf(hyperslab), 0),
    );
    let at = 0;
    for (const hyperslab of hyperslabs) {
      const own = into.subarray(at, (at += lengthOf(hyperslab)));
      for (const solver of this.decomposition.solvers) solver.hyperslab(hyperslab, this.substep, own);
    }
    return into;
  }
}
