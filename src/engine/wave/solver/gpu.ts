import { samplesIn } from '../../../core/experiment/timing';
import type { Floats } from '../../../core/wave/math/floats';
import { emit, type WavePlan } from '../../../core/wave/plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { Staging, type Range } from '../../backend/gpu/staging';
import type { Decomposition } from '../decomposition/decomposition';
import { restoring, toSave, type WaveState } from '../decomposition/state';
import { CommandList } from '../method/commands';
import { hyperslabsOf, lengthOf, type Hyperslab } from '../method/hyperslab';
import type { GpuBlockSolver } from '../method/method';
import { BATCH_VALUES, batchLayoutOf, type BatchLayout } from './batch-layout';
import { copyKernel } from './copier';
import { HaloExchanger } from './halo-exchanger';
import { canReuse, methodOf, place, type WaveRank } from './placement';
import { Sampler, samplerKernel, type SamplerKernel } from './sampler';
import type { WaveBatch, WaveSolver } from './solver';

/** The most substeps, or whole intervals, that one batch records for all its blocks together. */
const MAX_RECORDS = 2048;
/** The most partial sums in one batch. They stay on the GPU. */
const MOST_PARTIALS = 2 ** 23;
/** Uploads wait in main memory until the GPU takes them. */
const UPLOAD_BYTES = 2 ** 26;
/** A fast path that needs no more bytes than this is taken without a check of the free memory. */
const SMALL_BYTES = 2 ** 26;

async function takeFastPaths(backend: GpuBackend, solvers: GpuBlockSolver[]): Promise<void> {
  const fastPaths = solvers.flatMap(({ fastPath }) => fastPath ?? []);
  const bytes = fastPaths.reduce((sum, fastPath) => sum + fastPath.bytes, 0);
  if (bytes <= SMALL_BYTES || (await backend.availableBytes(bytes)) >= bytes) for (const { take } of fastPaths) take();
}

/** The wave solver of a GPU. Batch k + 1 runs while batch k is read. */
export class WaveGpuSolver implements WaveSolver {
  private readonly staging: Staging[];
  private buffers: BatchLayout & { signals: GPUBuffer; samples: GPUBuffer; commands: CommandList; sampler: Sampler };
  /** These settle when the last batch has been submitted, and when it has been read. */
  private submitted: Promise<unknown> = Promise.resolve();
  private finished: Promise<unknown> = Promise.resolve();
  private batches = 0;
  /** Whether the blocks' halos are out of date. */
  private stale = true;

  static async create(backend: GpuBackend, plan: WavePlan, state?: WaveState, rank?: WaveRank): Promise<WaveGpuSolver> {
    if (plan.precision !== 'f32') throw new Error('A GPU computes in f32 only. Use the CPU for f64.');
    const [kernel, sampling, decomposition] = await Promise.all([
      copyKernel(backend),
      samplerKernel(backend),
      place<GPUBuffer, GpuBlockSolver>(backend, plan, rank, (block) => methodOf(plan).gpu(backend, plan, block)),
    ]);
    await takeFastPaths(backend, decomposition.solvers);
    const solver = new WaveGpuSolver(
      backend,
      plan,
      decomposition,
      new HaloExchanger(backend, kernel, rank?.transport),
      sampling,
      rank,
      state?.step ?? 0,
    );
    try {
      await solver.initialise(state);
    } catch (error) {
      solver.dispose();
      throw error;
    }
    return solver;
  }

  private constructor(
    private readonly backend: GpuBackend,
    private plan: WavePlan,
    private readonly decomposition: Decomposition<GPUBuffer, GpuBlockSolver>,
    private readonly exchanger: HaloExchanger,
    private readonly sampling: SamplerKernel,
    private readonly rank: WaveRank | undefined,
    private step: number,
  ) {
    this.staging = [new Staging(backend), new Staging(backend)];
    this.buffers = this.allocateBatch();
  }

  get grain(): number {
    return Math.ceil(this.decomposition.solvers[0].grain / this.decomposition.substeps);
  }

  get exchangeInterval(): number {
    return this.decomposition.depth / this.decomposition.substeps;
  }

  get maxSteps(): number {
    const { capacity, sampler } = this.buffers;
    return Math.min(capacity.steps, Math.ceil((BATCH_VALUES / sampler.readValues) * this.plan.sampleEvery));
  }

  private get substep(): number {
    return this.step * this.decomposition.substeps;
  }

  advance(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const { plan, step: start, stale } = this;
    const { positionOfPartial, commands, sampler } = this.buffers;
    const end = start + steps;
    this.step = end;
    this.stale = false;
    const sampled = samplesIn(plan, start, end).count * positionOfPartial.length;
    const staging = this.staging[this.batches++ & 1];
    const pictures = withSnapshot ? hyperslabsOf(plan) : [];
    const submitted = this.submitted.then(async () => {
      await this.recordSteps(start, end, stale);
      const ranges = sampler.record(commands, start, end);
      this.submit(staging, pictures, end, sampled, ranges);
      return ranges.reduce((sum, { bytes }) => sum + bytes / 4, 0);
    });
    this.submitted = submitted;
    const batch = Promise.all([submitted, this.finished]).then(async ([length]) => {
      const values = await staging.readFloats();
      this.backend.check();
      return {
        ...sampler.batchOf(start, end, values.subarray(0, length)),
        snapshot: withSnapshot ? values.slice(length) : undefined,
      };
    });
    this.finished = batch;
    return batch;
  }

  update(plan: WavePlan): boolean {
    if (!canReuse(this.backend, this.decomposition, this.rank, this.plan, plan)) return false;
    const newMedia = plan.mediaKey !== this.plan.mediaKey;
    this.plan = plan;
    this.releaseBatch();
    this.buffers = this.allocateBatch();
    if (!newMedia) return true;
    for (const solver of this.decomposition.solvers) Array.from(solver.rasteriseMedia(plan));
    this.clearSolids();
    return true;
  }

  setWindow(window: [number, number]): void {
    this.update({ ...this.plan, window });
  }

  read(hyperslab: Hyperslab): Promise<Floats> {
    const { commands, samples } = this.buffers;
    if (this.rank) commands.encoder.clearBuffer(samples);
    const staging = this.staging[this.batches++ & 1];
    this.submit(staging, [hyperslab], this.step, 0);
    return this.collect(staging);
  }

  restore(state: WaveState): void {
    for (const solver of this.decomposition.solvers) {
      for (const copy of restoring(solver, this.substep, state)) this.exchanger.write(this.buffers.commands, copy);
      solver.markRestored?.();
    }
    this.clearSolids();
  }

  async save(only?: string[], piece?: number): Promise<WaveState> {
    const state: WaveState = { step: this.step, patches: [] };
    for (const { patch, view } of toSave(this.decomposition.solvers, this.substep, only, piece))
      state.patches.push({ ...patch, values: await this.exchanger.read(this.buffers.commands, view) });
    this.backend.check();
    return state;
  }

  dispose(): void {
    const destroy = (): void => {
      this.releaseBatch();
      for (const owned of [...this.staging, this.exchanger]) owned.destroy();
      for (const solver of this.decomposition.solvers) solver.dispose();
    };
    void Promise.allSettled([this.submitted, this.finished]).then(destroy);
  }

  private async initialise(state: WaveState | undefined): Promise<void> {
    const { plan, backend } = this;
    let waiting = 0;
    for (const solver of this.decomposition.solvers) {
      for (const uploads of [solver.rasteriseMedia(plan), state ? [] : solver.rasteriseInitial(plan)]) {
        for (const bytes of uploads) {
          if ((waiting += bytes) < UPLOAD_BYTES) continue;
          waiting = 0;
          backend.device.queue.submit([]);
          await backend.device.queue.onSubmittedWorkDone();
        }
      }
    }
    for (const solver of this.decomposition.solvers) await solver.studyMedia?.();
    if (state) this.restore(state);
    else this.clearSolids();
    await backend.device.queue.onSubmittedWorkDone();
    backend.check();
  }

  private allocateBatch(): WaveGpuSolver['buffers'] {
    const { plan, backend } = this;
    const { solvers, substeps, depth } = this.decomposition;
    const records = Math.max(Math.floor(MAX_RECORDS / solvers.length), substeps);
    const bounds = solvers.map(({ maxBatchSteps }) =>
      Math.min(maxBatchSteps ?? records / substeps, (records * depth) / substeps),
    );
    const layout = batchLayoutOf(plan, solvers, Math.min(...bounds), MOST_PARTIALS);
    const { capacity, positionOfPartial, firstPartials } = layout;
    const commands = new CommandList(backend, 2 * MAX_RECORDS);
    const signals = backend.storage(4 * capacity.signals, 'The signals');
    const length = Math.max(capacity.samples + capacity.pictures, capacity.hyperslab);
    const samples = backend.storage(4 * length, 'The samples of the probes');
    solvers.forEach((solver, i) =>
      solver.bindBatch(
        { signals, samples, partials: positionOfPartial.length, firstPartial: firstPartials[i] },
        commands.records,
      ),
    );
    const sampler = new Sampler(backend, this.sampling, plan, layout, { partials: samples, commands }, !!this.rank);
    return { ...layout, signals, samples, commands, sampler };
  }

  private releaseBatch(): void {
    const { commands, signals, samples, sampler } = this.buffers;
    for (const owned of [commands, signals, samples, sampler]) owned.destroy();
  }

  private clearSolids(): void {
    const { commands } = this.buffers;
    for (const solver of this.decomposition.solvers) solver.clearSolids(commands, this.substep);
    this.backend.submit(commands.end());
    this.stale = true;
  }

  private async recordSteps(start: number, end: number, stale: boolean): Promise<void> {
    const { plan, decomposition, exchanger } = this;
    const { commands, signals } = this.buffers;
    const emitted = new Float32Array((end - start) * decomposition.substeps * plan.channels.length);
    emit(plan, start, end, emitted);
    if (emitted.length > 0) this.backend.device.queue.writeBuffer(signals, 0, emitted);
    for (const { interval, exchange } of decomposition.intervals(start, end, stale)) {
      if (interval) for (const solver of decomposition.boundary) solver.advance(commands, interval);
      if (exchange) exchanger.send(commands, exchange);
      if (interval) for (const solver of decomposition.interior) solver.advance(commands, interval);
      if (exchange && exchanger.copyLocal(commands, exchange)) await exchanger.receive(commands, exchange);
    }
  }

  /** Submits what is recorded, and has `ranges` read back with some hyperslabs, which follow the first `from` samples. */
  private submit(staging: Staging, hyperslabs: Hyperslab[], step: number, from: number, ranges: Range[] = []): void {
    const { commands, samples } = this.buffers;
    let at = from;
    for (const hyperslab of hyperslabs) {
      for (const solver of this.decomposition.solvers)
        solver.hyperslab(commands, hyperslab, step * this.decomposition.substeps, at);
      at += lengthOf(hyperslab);
    }
    // Something is always read, since that is how the end of a batch is known.
    const pictures = { buffer: samples, offset: 4 * from, bytes: 4 * Math.max(at - from, 1) };
    staging.submit(commands.end(), [...ranges, pictures]);
  }

  private async collect(staging: Staging): Promise<Float32Array> {
    const values = new Float32Array(await staging.read());
    this.backend.check();
    return values;
  }
}
