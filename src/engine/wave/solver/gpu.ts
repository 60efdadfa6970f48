import { samplesIn } from '../../../core/experiment/timing';
import type { Floats } from '../../../core/wave/math/floats';
import { emit, type WavePlan } from '../../../core/wave/plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { Staging } from '../../backend/gpu/staging';
import type { Decomposition } from '../decomposition/decomposition';
import { restoring, toSave, type WaveState } from '../decomposition/state';
import { excerptsOf, lengthOf, type Excerpt } from '../method/batch';
import { CommandList } from '../method/commands';
import type { GpuBlockSolver } from '../method/method';
import { copyKernel } from './copier';
import { HaloExchanger } from './halo-exchanger';
import { methodOf, place, serves, type WaveRank } from './placement';
import type { WaveBatch, WaveSolver } from './solver';
import { batchOf, wire, type SampleWiring } from './wiring';

/** The ticks, or whole legs, that one batch records for all its blocks together. */
const MAX_TURNS = 2048;
/** Uploads wait in main memory until the GPU takes them. */
const UPLOAD_BYTES = 2 ** 26;
/** Memory that is not worth trying for. */
const SMALL_BYTES = 2 ** 26;

async function takeFastPaths(backend: GpuBackend, solvers: GpuBlockSolver[]): Promise<void> {
  const fastPaths = solvers.flatMap(({ fastPath }) => fastPath ?? []);
  const bytes = fastPaths.reduce((sum, fastPath) => sum + fastPath.bytes, 0);
  if (bytes <= SMALL_BYTES || (await backend.availableBytes(bytes)) >= bytes) for (const { take } of fastPaths) take();
}

/** Batch k + 1 runs while batch k is read. */
export class WaveGpuSolver implements WaveSolver {
  private readonly staging: Staging[];
  private wiring: SampleWiring & { signals: GPUBuffer; samples: GPUBuffer; commands: CommandList };
  /** The last batch has been submitted, and has been read. */
  private submitted: Promise<unknown> = Promise.resolve();
  private finished: Promise<unknown> = Promise.resolve();
  private batches = 0;
  /** The blocks' copies of each other's cells are out of date. */
  private stale = true;

  static async create(backend: GpuBackend, plan: WavePlan, state?: WaveState, rank?: WaveRank): Promise<WaveGpuSolver> {
    if (plan.precision !== 'f32') throw new Error('A GPU computes in f32 only. Use the CPU for f64.');
    const [kernel, decomposition] = await Promise.all([
      copyKernel(backend),
      place<GPUBuffer, GpuBlockSolver>(backend, plan, rank, (block) => methodOf(plan).gpu(backend, plan, block)),
    ]);
    await takeFastPaths(backend, decomposition.solvers);
    const solver = new WaveGpuSolver(
      backend,
      plan,
      decomposition,
      new HaloExchanger(backend, kernel, rank?.transport),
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
    private readonly rank: WaveRank | undefined,
    private step: number,
  ) {
    this.staging = [new Staging(backend), new Staging(backend)];
    this.wiring = this.wire();
  }

  get grain(): number {
    return Math.ceil(this.decomposition.solvers[0].grain / this.decomposition.ticks);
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
    const { plan, step: start, stale } = this;
    const { positionOfPartial } = this.wiring;
    const end = start + steps;
    [this.step, this.stale] = [end, false];
    const sampled = samplesIn(plan, start, end).count * positionOfPartial.length;
    const staging = this.staging[this.batches++ & 1];
    this.submitted = this.submitted.then(async () => {
      await this.recordSteps(start, end, stale);
      this.submit(staging, withSnapshot ? excerptsOf(plan) : [], end, sampled);
    });
    const batch = Promise.all([this.submitted, this.finished]).then(async () => {
      const values = await this.collect(staging);
      return {
        ...batchOf(plan, positionOfPartial, start, end, values),
        snapshot: withSnapshot ? values.subarray(sampled) : undefined,
      };
    });
    this.finished = batch;
    return batch;
  }

  update(plan: WavePlan): boolean {
    if (!serves(this.backend, this.decomposition, this.rank, this.plan, plan)) return false;
    const newMedia = plan.mediaKey !== this.plan.mediaKey;
    this.plan = plan;
    this.unwire();
    this.wiring = this.wire();
    if (!newMedia) return true;
    for (const solver of this.decomposition.solvers) Array.from(solver.rasteriseMedia(plan));
    this.settle();
    return true;
  }

  read(excerpt: Excerpt): Promise<Floats> {
    const { commands, samples } = this.wiring;
    if (this.rank) commands.encoder.clearBuffer(samples);
    this.submit(this.staging[0], [excerpt], this.step, 0);
    return this.collect(this.staging[0]);
  }

  restore(state: WaveState): void {
    for (const solver of this.decomposition.solvers)
      for (const copy of restoring(solver, this.tick, state)) this.exchanger.write(this.wiring.commands, copy);
    this.settle();
  }

  async save(only?: string[], piece?: number): Promise<WaveState> {
    const state: WaveState = { step: this.step, patches: [] };
    for (const { patch, strip } of toSave(this.decomposition.solvers, this.tick, only, piece))
      state.patches.push({ ...patch, values: await this.exchanger.read(this.wiring.commands, strip) });
    this.backend.check();
    return state;
  }

  dispose(): void {
    const destroy = (): void => {
      this.unwire();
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
    if (state) this.restore(state);
    else this.settle();
    await backend.device.queue.onSubmittedWorkDone();
    backend.check();
  }

  private wire(): WaveGpuSolver['wiring'] {
    const { plan, backend } = this;
    const { solvers, ticks, depth } = this.decomposition;
    const turns = Math.max(Math.floor(MAX_TURNS / solvers.length), ticks);
    const bounds = solvers.map(({ maxBatchSteps }) =>
      Math.min(maxBatchSteps ?? turns / ticks, (turns * depth) / ticks),
    );
    const wiring = wire(plan, solvers, Math.min(...bounds));
    const { capacity, positionOfPartial, firstPartials } = wiring;
    const commands = new CommandList(backend, 2 * MAX_TURNS);
    const signals = backend.storage(4 * capacity.signals, 'The signals');
    const length = Math.max(capacity.samples + capacity.pictures, capacity.excerpt);
    const samples = backend.storage(4 * length, 'The samples of the probes');
    solvers.forEach((solver, i) =>
      solver.connect(
        { signals, samples, partials: positionOfPartial.length, firstPartial: firstPartials[i] },
        commands.records,
      ),
    );
    return { ...wiring, signals, samples, commands };
  }

  private unwire(): void {
    const { commands, signals, samples } = this.wiring;
    for (const owned of [commands, signals, samples]) owned.destroy();
  }

  private settle(): void {
    const { commands } = this.wiring;
    for (const solver of this.decomposition.solvers) solver.settle(commands, this.tick);
    this.backend.submit(commands.end());
    this.stale = true;
  }

  private async recordSteps(start: number, end: number, stale: boolean): Promise<void> {
    const { plan, decomposition, exchanger } = this;
    const { commands, signals } = this.wiring;
    const emitted = new Float32Array((end - start) * decomposition.ticks * plan.channels.length);
    emit(plan, start, end, emitted);
    if (emitted.length > 0) this.backend.device.queue.writeBuffer(signals, 0, emitted);
    for (const { interval, exchange } of decomposition.intervals(start, end, stale)) {
      if (interval) for (const solver of decomposition.boundary) solver.advance(commands, interval);
      if (exchange) exchanger.send(commands, exchange);
      if (interval) for (const solver of decomposition.interior) solver.advance(commands, interval);
      if (exchange && exchanger.copyLocal(commands, exchange)) await exchanger.receive(commands, exchange);
    }
  }

  /** Submits what is recorded, and has the first `at` samples read back, with some excerpts after them. */
  private submit(staging: Staging, excerpts: Excerpt[], step: number, at: number): void {
    const { commands, samples } = this.wiring;
    for (const excerpt of excerpts) {
      for (const solver of this.decomposition.solvers)
        solver.excerpt(commands, excerpt, step * this.decomposition.ticks, at);
      at += lengthOf(excerpt);
    }
    staging.submit(commands.end(), [{ buffer: samples, offset: 0, bytes: 4 * Math.max(at, 1) }]);
  }

  private async collect(staging: Staging): Promise<Float32Array> {
    const values = new Float32Array(await staging.read());
    this.backend.check();
    return values;
  }
}
