import { samplesIn } from '../../../core/experiment/timing';
import { emit, type WavePlan } from '../../../core/wave/plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { Staging } from '../../backend/gpu/staging';
import { batchOf, excerptsOf, lengthOf, type Excerpt, type WaveBatch, type WaveSolver } from '../batch';
import type { Floats } from '../floats';
import type { GpuPart } from '../method';
import { methodOf } from '../methods';
import type { Mosaic } from '../mosaic';
import { toSave } from '../pieces';
import { place, serves, type WaveSeat } from '../placement';
import { restoring, type WaveState } from '../state';
import { wire, type Wiring } from '../wiring';
import { copyKernel } from './copier';
import { Ferry } from './ferry';
import { Recording } from './recording';

/** The ticks, or whole legs, that one batch records for all its blocks together. */
const MAX_TURNS = 2048;
/** Uploads wait in main memory until the GPU takes them. */
const UPLOAD_BYTES = 2 ** 26;
/** Memory that is not worth trying for. */
const SLIGHT_BYTES = 2 ** 26;

async function takeShortcuts(backend: GpuBackend, parts: GpuPart[]): Promise<void> {
  const shortcuts = parts.flatMap(({ shortcut }) => shortcut ?? []);
  const bytes = shortcuts.reduce((sum, shortcut) => sum + shortcut.bytes, 0);
  if (bytes <= SLIGHT_BYTES || (await backend.room(bytes)) >= bytes) for (const { take } of shortcuts) take();
}

/** Batch k + 1 runs while batch k is read. */
export class GpuSolver implements WaveSolver {
  private readonly staging: Staging[];
  private wiring: Wiring & { signals: GPUBuffer; samples: GPUBuffer; recording: Recording };
  /** The last batch has been submitted, and has been read. */
  private submitted: Promise<unknown> = Promise.resolve();
  private finished: Promise<unknown> = Promise.resolve();
  private batches = 0;
  /** The blocks' copies of each other's cells are out of date. */
  private stale = true;

  static async create(backend: GpuBackend, plan: WavePlan, state?: WaveState, seat?: WaveSeat): Promise<GpuSolver> {
    if (plan.precision !== 'f32') throw new Error('A GPU computes in f32 only. Use the CPU for f64.');
    const [kernel, mosaic] = await Promise.all([
      copyKernel(backend),
      place<GPUBuffer, GpuPart>(backend, plan, seat, (block) => methodOf(plan).gpu(backend, plan, block)),
    ]);
    await takeShortcuts(backend, mosaic.parts);
    const solver = new GpuSolver(
      backend,
      plan,
      mosaic,
      new Ferry(backend, kernel, seat?.transport),
      seat,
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
    private readonly mosaic: Mosaic<GPUBuffer, GpuPart>,
    private readonly ferry: Ferry,
    private readonly seat: WaveSeat | undefined,
    private step: number,
  ) {
    this.staging = [new Staging(backend), new Staging(backend)];
    this.wiring = this.wire();
  }

  get grain(): number {
    return Math.ceil(this.mosaic.parts[0].grain / this.mosaic.ticks);
  }

  get stepsAlone(): number {
    return this.mosaic.depth / this.mosaic.ticks;
  }

  get maxSteps(): number {
    return this.wiring.capacity.steps;
  }

  private get tick(): number {
    return this.step * this.mosaic.ticks;
  }

  advance(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const { plan, step: start, stale } = this;
    const { positionOfPart } = this.wiring;
    const end = start + steps;
    [this.step, this.stale] = [end, false];
    const sampled = samplesIn(plan, start, end).count * positionOfPart.length;
    const staging = this.staging[this.batches++ & 1];
    this.submitted = this.submitted.then(async () => {
      await this.recordSteps(start, end, stale);
      this.submit(staging, withSnapshot ? excerptsOf(plan) : [], end, sampled);
    });
    const batch = Promise.all([this.submitted, this.finished]).then(async () => {
      const values = await this.collect(staging);
      return {
        ...batchOf(plan, positionOfPart, start, end, values),
        snapshot: withSnapshot ? values.subarray(sampled) : undefined,
      };
    });
    this.finished = batch;
    return batch;
  }

  update(plan: WavePlan): boolean {
    if (!serves(this.backend, this.mosaic, this.seat, this.plan, plan)) return false;
    const repaint = plan.mediaKey !== this.plan.mediaKey;
    this.plan = plan;
    this.unwire();
    this.wiring = this.wire();
    if (!repaint) return true;
    for (const part of this.mosaic.parts) Array.from(part.paintMedia(plan));
    this.settle();
    return true;
  }

  read(excerpt: Excerpt): Promise<Floats> {
    const { recording, samples } = this.wiring;
    if (this.seat) recording.commands.clearBuffer(samples);
    this.submit(this.staging[0], [excerpt], this.step, 0);
    return this.collect(this.staging[0]);
  }

  restore(state: WaveState): void {
    for (const part of this.mosaic.parts)
      for (const copy of restoring(part, this.tick, state)) this.ferry.write(this.wiring.recording, copy);
    this.settle();
  }

  async save(only?: string[], piece?: number): Promise<WaveState> {
    const state: WaveState = { step: this.step, patches: [] };
    for (const { patch, strip } of toSave(this.mosaic.parts, this.tick, only, piece))
      state.patches.push({ ...patch, values: await this.ferry.read(this.wiring.recording, strip) });
    this.backend.check();
    return state;
  }

  dispose(): void {
    const destroy = (): void => {
      this.unwire();
      for (const owned of [...this.staging, this.ferry]) owned.destroy();
      for (const part of this.mosaic.parts) part.dispose();
    };
    void Promise.allSettled([this.submitted, this.finished]).then(destroy);
  }

  private async initialise(state: WaveState | undefined): Promise<void> {
    const { plan, backend } = this;
    let waiting = 0;
    for (const part of this.mosaic.parts) {
      for (const uploads of [part.paintMedia(plan), state ? [] : part.paintInitial(plan)]) {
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

  private wire(): GpuSolver['wiring'] {
    const { plan, backend } = this;
    const { parts, ticks, depth } = this.mosaic;
    const turns = Math.max(Math.floor(MAX_TURNS / parts.length), ticks);
    const bounds = parts.map(({ legSteps }) => Math.min(legSteps ?? turns / ticks, (turns * depth) / ticks));
    const wiring = wire(plan, parts, Math.min(...bounds));
    const { capacity, positionOfPart, firstParts } = wiring;
    const recording = new Recording(backend, 2 * MAX_TURNS);
    const signals = backend.storage(4 * capacity.signals, 'The signals');
    const length = Math.max(capacity.samples + capacity.pictures, capacity.excerpt);
    const samples = backend.storage(4 * length, 'The samples of the probes');
    parts.forEach((part, i) =>
      part.connect({ signals, samples, parts: positionOfPart.length, firstPart: firstParts[i] }, recording.records),
    );
    return { ...wiring, signals, samples, recording };
  }

  private unwire(): void {
    const { recording, signals, samples } = this.wiring;
    for (const owned of [recording, signals, samples]) owned.destroy();
  }

  private settle(): void {
    const { recording } = this.wiring;
    for (const part of this.mosaic.parts) part.settle(recording, this.tick);
    this.backend.submit(recording.end());
    this.stale = true;
  }

  private async recordSteps(start: number, end: number, stale: boolean): Promise<void> {
    const { plan, mosaic, ferry } = this;
    const { recording, signals } = this.wiring;
    const emitted = new Float32Array((end - start) * mosaic.ticks * plan.channels.length);
    emit(plan, start, end, emitted);
    if (emitted.length > 0) this.backend.device.queue.writeBuffer(signals, 0, emitted);
    for (const { leg, exchange } of mosaic.legs(start, end, stale)) {
      if (leg) for (const part of mosaic.rim) part.advance(recording, leg);
      if (exchange) ferry.depart(recording, exchange);
      if (leg) for (const part of mosaic.core) part.advance(recording, leg);
      if (exchange && ferry.cross(recording, exchange)) await ferry.arrive(recording, exchange);
    }
  }

  /** Submits what is recorded, and has the first `at` samples read back, with some excerpts after them. */
  private submit(staging: Staging, excerpts: Excerpt[], step: number, at: number): void {
    const { recording, samples } = this.wiring;
    for (const excerpt of excerpts) {
      for (const part of this.mosaic.parts) part.excerpt(recording, excerpt, step * this.mosaic.ticks, at);
      at += lengthOf(excerpt);
    }
    staging.submit(recording.end(), [{ buffer: samples, offset: 0, bytes: 4 * Math.max(at, 1) }]);
  }

  private async collect(staging: Staging): Promise<Float32Array> {
    const values = new Float32Array(await staging.read());
    this.backend.check();
    return values;
  }
}
