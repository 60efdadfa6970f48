import { samplesIn } from '../../../core/experiment/timing';
import { range } from '../../../core/wave/grid';
import { emit, type WavePlan } from '../../../core/wave/plan';
import { mapWeightAt, strideAt } from '../../../core/wave/scheme';
import { RECORD_BYTES, type GpuBackend } from '../../gpu/backend';
import { Staging } from '../../gpu/staging';
import { batchOf, capacityOf, excerptsOf, sameBuffers, sampleSlot, stateSheets } from '../batch';
import type { Excerpt, WaveBatch, WaveSolver, WaveState } from '../batch';
import type { Floats } from '../floats';
import { tapTablesOf } from '../tap-tables';
import { GpuBlock, type Common } from './block';
import { Recording } from './recording';
import { exchangesOf, splitPlan, type Exchange } from './split';

const MAX_STEPS = { dispatched: 2048, resident: 2 ** 18 };
/** Some software drivers end an invocation after 65,535 turns of its loops. */
const SOFTWARE_RESIDENT_STEPS = 256;
/** Uploads wait in main memory until the GPU takes them. */
const UPLOAD_BYTES = 2 ** 26;
const NO_STEP = { stride: 0, weight: 0, signalsAt: 0, samplesAt: -1 };

/** What follows from a plan's sources and probes. */
interface Wiring extends Common {
  maxSteps: number;
  positionOfPart: Int32Array;
}

/** Batch k + 1 runs while batch k is read. */
export class GpuSolver implements WaveSolver {
  readonly grain = 1;
  readonly stepsAlone = Infinity;
  private readonly staging: Staging[];
  private readonly exchanges: Exchange[];
  private readonly resident: boolean;
  private wiring: Wiring;
  private queue: Promise<unknown> = Promise.resolve();
  private batches = 0;

  static async create(backend: GpuBackend, plan: WavePlan, state?: WaveState): Promise<GpuSolver> {
    if (plan.precision !== 'f32') throw new Error('A GPU computes in f32 only. Use the CPU for f64.');
    const blocks = splitPlan(plan, backend.maxBytes, state?.blocks).map((block) =>
      GpuBlock.create(backend, block, plan),
    );
    const solver = new GpuSolver(backend, plan, await Promise.all(blocks), state?.step ?? 0);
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
    private readonly blocks: GpuBlock[],
    private step: number,
  ) {
    this.staging = [new Staging(backend), new Staging(backend)];
    this.exchanges = exchangesOf(blocks.map(({ block }) => block));
    this.resident = blocks[0].resident;
    this.wiring = this.wire();
  }

  get maxSteps(): number {
    return this.wiring.maxSteps;
  }

  /** Which pressure buffer is the present one. */
  private get parity(): number {
    return this.resident ? 0 : this.step & 1;
  }

  advance(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const { plan, backend } = this;
    const { signals, samples, positionOfPart } = this.wiring;
    const [start, end] = [this.step, this.step + steps];
    const emitted = new Float32Array(steps * plan.channels.length);
    emit(plan, start, end, emitted);
    if (emitted.length > 0) backend.device.queue.writeBuffer(signals, 0, emitted);

    const recording = this.recording(this.resident ? 1 : steps);
    if (start === 0)
      recording.each(0, recording.stepRecord({ ...NO_STEP, samplesAt: 0 }), (block, pass) => block.edges(pass, true));
    if (this.resident) this.recordWhole(recording, end);
    else this.recordSteps(recording, end);
    this.step = end;
    const sampled = samplesIn(plan, start, end).count * positionOfPart.length;
    const length = recording.excerpts(this.parity, withSnapshot ? excerptsOf(plan) : [], sampled);
    const staging = this.staging[this.batches++ & 1];
    staging.submit(recording.end(), [{ buffer: samples, offset: 0, bytes: 4 * Math.max(length, 1) }]);

    const batch = this.queue.then(async () => {
      const values = await this.collect(staging);
      return {
        ...batchOf(plan, positionOfPart, start, end, values),
        snapshot: withSnapshot ? values.subarray(sampled) : undefined,
      };
    });
    this.queue = batch;
    return batch;
  }

  update(plan: WavePlan): boolean {
    const driven = ({ channels }: WavePlan): boolean => this.resident && channels.length > 0;
    if (!sameBuffers(plan, this.plan) || driven(plan) !== driven(this.plan)) return false;
    const repaint = plan.mediaKey !== this.plan.mediaKey;
    this.plan = plan;
    this.unwire();
    this.wiring = this.wire();
    if (!repaint) return true;
    for (const block of this.blocks) Array.from(block.paintMedia(plan));
    this.settle();
    return true;
  }

  read(excerpt: Excerpt): Promise<Floats> {
    const recording = this.recording(0);
    const length = recording.excerpts(this.parity, [excerpt], 0);
    this.staging[0].submit(recording.end(), [{ buffer: this.wiring.samples, offset: 0, bytes: 4 * length }]);
    return this.collect(this.staging[0]);
  }

  restore({ blocks }: WaveState): void {
    this.blocks.forEach((block, i) => Array.from(block.restore(this.parity, blocks[i].lanes)));
  }

  async save(only?: string[]): Promise<WaveState> {
    const blocks: WaveState['blocks'] = [];
    for (const part of this.blocks) {
      const { layout, firstLane } = part.block;
      const lanes = range(part.block.lanes).map(() => new Map<string, Floats>());
      for (const [name, sheet] of stateSheets(layout, only)) {
        const { buffer, start, step } = part.locate(sheet, this.parity);
        const ranges = lanes.map((_, lane) => ({ buffer, offset: 4 * (start + lane * step), bytes: 4 * sheet.length }));
        this.staging[0].submit(this.backend.device.createCommandEncoder(), ranges);
        const values = await this.collect(this.staging[0]);
        lanes.forEach((sheets, lane) =>
          sheets.set(name, values.subarray(lane * sheet.length, (lane + 1) * sheet.length)),
        );
      }
      const { first, count } = layout.spans[layout.outer];
      blocks.push({ cut: [first, first + count], firstLane, lanes });
    }
    return { step: this.step, blocks };
  }

  dispose(): void {
    const destroy = (): void => {
      this.unwire();
      for (const owned of [...this.staging, ...this.blocks]) owned.destroy();
    };
    this.queue.then(destroy, destroy);
  }

  private async initialise(state: WaveState | undefined): Promise<void> {
    const { plan, backend } = this;
    let waiting = 0;
    for (const [i, block] of this.blocks.entries()) {
      for (const uploads of [
        block.paintMedia(plan),
        state ? block.restore(this.parity, state.blocks[i].lanes) : block.paintInitial(plan),
      ]) {
        for (const bytes of uploads) {
          if ((waiting += bytes) < UPLOAD_BYTES) continue;
          waiting = 0;
          backend.device.queue.submit([]);
          await backend.device.queue.onSubmittedWorkDone();
        }
      }
    }
    this.settle();
    await backend.device.queue.onSubmittedWorkDone();
    backend.check();
  }

  private wire(): Wiring {
    const { plan, backend, blocks } = this;
    const { drives, probes, positionOfPart } = tapTablesOf(
      plan,
      blocks.map(({ block }) => block),
    );
    const most = !this.resident
      ? MAX_STEPS.dispatched
      : backend.software
        ? SOFTWARE_RESIDENT_STEPS
        : MAX_STEPS.resident;
    const capacity = capacityOf(plan, positionOfPart.length, Math.min(most, plan.steps));
    const common = {
      records: backend.uniform(RECORD_BYTES * this.recordsFor(MAX_STEPS.dispatched)),
      signals: backend.storage(4 * capacity.signals, 'The signals'),
      samples: backend.storage(
        4 * Math.max(capacity.samples + capacity.pictures, capacity.excerpt),
        'The samples of the probes',
      ),
    };
    blocks.forEach((block, i) => block.connect(common, drives[i], probes[i]));
    return { ...common, maxSteps: capacity.steps, positionOfPart };
  }

  private unwire(): void {
    const { records, signals, samples } = this.wiring;
    for (const buffer of [records, signals, samples]) buffer.destroy();
  }

  private recordsFor(steps: number): number {
    return 1 + steps + this.blocks.length * Math.max(this.plan.pictures.length, 1);
  }

  private recording(steps: number): Recording {
    return new Recording(this.backend.device, this.wiring.records, this.blocks, this.recordsFor(steps));
  }

  /** Brings the pressure in line with a new medium. */
  private settle(): void {
    const recording = this.recording(0);
    recording.each(this.parity, recording.stepRecord(NO_STEP), (block, pass) => {
      block.still(pass);
      block.edges(pass, false);
    });
    recording.exchange(this.parity, this.exchanges);
    this.backend.device.queue.submit([recording.end().finish()]);
  }

  private recordWhole(recording: Recording, end: number): void {
    const { channels, sampleEvery, steps, window } = this.plan;
    const parts = this.wiring.positionOfPart.length;
    const record = recording.record([
      this.step,
      end,
      channels.length,
      parts,
      parts > 0 ? sampleEvery : steps,
      steps,
      ...window,
    ]);
    recording.each(0, record, (block, pass) => block.advance(pass));
  }

  private recordSteps(recording: Recording, end: number): void {
    const { plan, step: start } = this;
    const firstSample = samplesIn(plan, start, end).first;
    for (let step = start; step < end; step++) {
      const slot = sampleSlot(plan, firstSample, step + 1);
      const record = recording.stepRecord({
        stride: strideAt(step),
        weight: mapWeightAt(plan.window, step),
        signalsAt: (step - start) * plan.channels.length,
        samplesAt: slot < 0 ? -1 : slot * this.wiring.positionOfPart.length,
      });
      recording.each(~step & 1, record, (block, pass) => {
        block.advance(pass);
        block.edges(pass, slot >= 0);
      });
      recording.exchange(~step & 1, this.exchanges);
    }
  }

  private async collect(staging: Staging): Promise<Float32Array> {
    const values = new Float32Array(await staging.read());
    this.backend.check();
    return values;
  }
}
