import { longestOf } from '../../../core/experiment/scope';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { Staging, type Range } from '../../backend/gpu/staging';
import { Scratch } from '../../system/scratch';
import {
  maxStepsOf,
  sameLayout,
  samplingOf,
  snapshotLayout,
  totalLanes,
  type NeuronBatch,
  type NeuronSolver,
  type NeuronState,
  type StateArray,
} from '../batch';
import { stateVariables, structureOf } from '../program/state';
import { COUNTS_BYTES, NeuronBuffers } from './buffers';
import { encode, type BatchRequest } from './encode';

/** A batch has about this many dispatches, where a step takes several. */
const BATCH_PHASES = 8192;
/** The most steps and lane-steps of a first batch of quick kernels. An integrated GPU needs under a second for them. */
const QUICK_START = { steps: 2 ** 15, work: 5e8 };

/** An epoch kernel has compiled in which slots vary, and where each lies. */
const kernelKey = (zone: ZonePlan, { projections }: NeuronPlan): string => {
  const slots = zone.coupled || projections.length > 0 ? [...zone.slots.values()] : [];
  return [structureOf(zone), ...slots.map(({ values }) => longestOf([values]))].join();
};

/** Reads the `Events` of kernels/neuron/batch.wgsl. */
function eventsIn(bytes: ArrayBuffer, count: number, memory: Scratch): Float64Array {
  const length = 3 * count;
  const words = new Uint32Array(bytes, COUNTS_BYTES, length);
  const floats = new Float32Array(bytes, COUNTS_BYTES, length);
  const events = new Float64Array(memory.take(8 * length), 0, length);
  for (let i = 0; i < length; i += 3) {
    events[i] = words[i];
    events[i + 1] = words[i + 1];
    events[i + 2] = floats[i + 2];
  }
  return events;
}

/**
 * One dispatch takes a kernel through a whole batch, or in a network through an epoch. Batch k + 1 runs while batch k
 * is read back.
 */
export class GpuSolver implements NeuronSolver {
  readonly grain = 1;
  readonly exchangeInterval = Infinity;
  private readonly staging: Staging[];
  private readonly stateStaging: Staging;
  private readonly eventMemory = [new Scratch(), new Scratch()];
  private readonly snapshot: ReturnType<typeof snapshotLayout>;
  private readonly underWay: BatchRequest[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private step = 0;
  private parity = 0;

  static async create(backend: GpuBackend, plan: NeuronPlan, state?: NeuronState): Promise<GpuSolver> {
    if (plan.precision !== 'f32') throw new Error('A GPU computes in f32 only. Use the CPU for f64.');
    const solver = new GpuSolver(backend, plan, await NeuronBuffers.create(backend, plan, state?.pending));
    solver.initialise(state);
    await backend.device.queue.onSubmittedWorkDone();
    backend.check();
    return solver;
  }

  private constructor(
    private readonly backend: GpuBackend,
    private plan: NeuronPlan,
    private readonly buffers: NeuronBuffers,
  ) {
    this.snapshot = snapshotLayout(plan);
    this.staging = [new Staging(backend), new Staging(backend)];
    this.stateStaging = new Staging(backend);
  }

  get maxSteps(): number {
    const phases = Math.max(...this.buffers.kernels.map((kernel) => kernel.phases));
    return Math.min(maxStepsOf(this.plan), phases > 1 ? Math.ceil(BATCH_PHASES / phases) : Infinity);
  }

  get firstSteps(): number | undefined {
    if (!this.buffers.kernels.every(({ isQuick }) => isQuick)) return undefined;
    return Math.min(QUICK_START.steps, Math.ceil(QUICK_START.work / totalLanes(this.plan)));
  }

  advance(steps: number, withSnapshot: boolean): Promise<NeuronBatch> {
    const request = { start: this.step, end: (this.step += steps), withSnapshot, parity: this.parity };
    this.parity ^= 1;
    this.submit(request);
    this.underWay.push(request);
    // The buffer for the measures takes milliseconds to make, which pass unnoticed while the GPU is busy.
    if (this.underWay.length > 1) this.stateStaging.reserve(4 * Math.max(...this.plan.zones.map(({ lanes }) => lanes)));
    const batch = this.queue.then(() => this.collect(request));
    this.queue = batch;
    return batch;
  }

  update(plan: NeuronPlan): boolean {
    if (!sameLayout(plan, this.plan, kernelKey)) return false;
    this.plan = plan;
    this.buffers.load(plan);
    return true;
  }

  async save(only?: string[]): Promise<NeuronState> {
    const { delayBuffer, rings } = this.buffers;
    const read = (range: Range): Promise<ArrayBuffer> => {
      this.stateStaging.submit(this.backend.device.createCommandEncoder(), [range]);
      return this.stateStaging.read();
    };
    const zones = this.plan.zones.map(() => new Map<string, StateArray>());
    for (const { zone, name, type, range } of this.variables()) {
      if (only?.includes(name) === false) continue;
      zones[zone].set(name, new (type === 'int' ? Int32Array : Float32Array)(await read(range)));
    }
    const ringRange = { buffer: rings[this.parity], offset: 0, bytes: 4 * delayBuffer.ringWords };
    const pending =
      only || ringRange.bytes === 0
        ? new Map<string, Float64Array>()
        : delayBuffer.pending(new Int32Array(await read(ringRange)), this.step);
    this.backend.check();
    return { step: this.step, zones, pending };
  }

  dispose(): void {
    const destroy = (): void =>
      [...this.staging, this.stateStaging, this.buffers].forEach((resource) => resource.destroy());
    this.queue.then(destroy, destroy);
  }

  /** Says where each variable of the present state lies. */
  private variables() {
    return this.buffers.kernels.flatMap(({ parts, states }) =>
      parts.flatMap(({ zone, stateAt }) => {
        const bytes = 4 * this.plan.zones[zone].lanes;
        return stateVariables(this.plan.zones[zone]).map((variable, i) => ({
          ...variable,
          zone,
          range: { buffer: states[this.parity], offset: 4 * stateAt + i * bytes, bytes },
        }));
      }),
    );
  }

  private initialise(state?: NeuronState): void {
    const { queue } = this.backend.device;
    const request = { start: 0, end: 0, withSnapshot: false, parity: 1 };
    this.backend.submit(encode(this.backend, this.plan, this.buffers, 'initialise', request));
    if (!state) return;
    this.step = state.step;
    for (const { zone, name, type, range } of this.variables()) {
      const saved = state.zones[zone].get(name);
      if (saved)
        queue.writeBuffer(range.buffer, range.offset, type === 'int' ? new Int32Array(saved) : new Float32Array(saved));
    }
    const words = new Int32Array(this.buffers.delayBuffer.ringWords);
    this.buffers.delayBuffer.restore(words, state.step, state.pending);
    queue.writeBuffer(this.buffers.rings[0], 0, words);
  }

  private submit(request: BatchRequest): void {
    const { events, samples } = this.buffers;
    const { sampleCount } = samplingOf(this.plan, request.start, request.end);
    const values = sampleCount * this.plan.sampleWidth + (request.withSnapshot ? this.snapshot.length : 0);
    this.staging[request.parity].submit(encode(this.backend, this.plan, this.buffers, 'advance', request), [
      { buffer: events, offset: 0, bytes: events.size },
      { buffer: samples, offset: 0, bytes: 4 * values },
    ]);
  }

  private async collect(request: BatchRequest): Promise<NeuronBatch> {
    const { start, end, withSnapshot, parity } = request;
    const { buffers } = this;
    const { firstSample, sampleCount } = samplingOf(this.plan, start, end);
    const { count, events, values } = await this.staging[parity].use((bytes) => {
      const logged = new Uint32Array(bytes)[parity];
      const fits = logged <= buffers.eventCapacity;
      return {
        count: logged,
        events: eventsIn(bytes, fits ? logged : 0, this.eventMemory[parity]),
        values: new Float32Array(bytes.slice(buffers.events.size)),
      };
    });
    this.backend.check();
    if (count > buffers.eventCapacity) {
      buffers.growEvents(count);
      for (const again of this.underWay) this.submit(again);
      return this.collect(request);
    }
    this.underWay.shift();
    const length = sampleCount * this.plan.sampleWidth;
    return {
      end,
      firstSample,
      sampleCount,
      events,
      samples: values.subarray(0, length),
      snapshot: withSnapshot ? values.subarray(length) : undefined,
    };
  }
}
