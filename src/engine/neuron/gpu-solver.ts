import type { NeuronPlan } from '../../core/neuron/plan';
import type { BindingKind, GpuBackend, Program } from '../gpu/backend';
import { Staging } from '../gpu/staging';
import { firstLanesOf, maxStepsOf, sameLayout, sampleCapacity, samplingOf, snapshotLayout } from './batch';
import type { NeuronBatch, NeuronSolver, NeuronState, Row } from './batch';
import { packSlots, printGpuKernel } from './gpu-kernel';
import { stateRows, structureOf, type StateRow } from './program';

const ENTRIES = ['initialise', 'advance', 'snapshot'] as const;
const BINDINGS: BindingKind[] = ['uniform', 'read-only-storage', 'read-only-storage', 'storage', 'storage', 'storage'];
const COUNTS_BYTES = 8;
const EVENT_BYTES = 12;
const FIRST_EVENT_CAPACITY = 1024;

type CellsProgram = Program<(typeof ENTRIES)[number]>;

interface GroupBuffers {
  program: CellsProgram;
  rows: StateRow[];
  uniform: GPUBuffer;
  slots: GPUBuffer;
  /** A batch of parity p reads state p and writes the other, so it can be run again. */
  states: GPUBuffer[];
  bindings: GPUBindGroup[];
}

interface Submitted {
  start: number;
  end: number;
  withSnapshot: boolean;
  parity: number;
}

/** One dispatch a population takes it through a whole batch. Batch k + 1 runs while batch k is read. */
export class GpuSolver implements NeuronSolver {
  readonly grain = 1;
  readonly stepsAlone = Infinity;
  private readonly groups: GroupBuffers[];
  private readonly staging: Staging[];
  private readonly samples: GPUBuffer;
  private readonly snapshot: ReturnType<typeof snapshotLayout>;
  private events: GPUBuffer;
  private eventCapacity = FIRST_EVENT_CAPACITY;
  private readonly underWay: Submitted[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private step = 0;
  private parity = 0;

  static async create(backend: GpuBackend, plan: NeuronPlan, state?: NeuronState): Promise<GpuSolver> {
    if (plan.precision !== 'f32') throw new Error('A GPU computes in f32 only. Use the CPU for f64.');
    const programs = await Promise.all(
      plan.groups.map((group) =>
        backend.compile(structureOf(group), () => printGpuKernel(group), BINDINGS, [...ENTRIES]),
      ),
    );
    const solver = new GpuSolver(backend, plan, programs);
    solver.initialise(state);
    await backend.device.queue.onSubmittedWorkDone();
    backend.check();
    return solver;
  }

  private constructor(
    private readonly backend: GpuBackend,
    private plan: NeuronPlan,
    programs: CellsProgram[],
  ) {
    this.snapshot = snapshotLayout(plan);
    this.samples = backend.storage(4 * (sampleCapacity(plan) + this.snapshot.length), 'The samples of the probes');
    this.events = backend.storage(COUNTS_BYTES + EVENT_BYTES * this.eventCapacity, 'The spikes');
    this.staging = [new Staging(backend.device), new Staging(backend.device)];
    this.groups = plan.groups.map((group, i) => {
      const rows = stateRows(group);
      const states = [0, 1].map(() => backend.storage(4 * rows.length * group.lanes, `The state of ${group.name}`));
      return {
        program: programs[i],
        rows,
        states,
        uniform: backend.uniform(64),
        slots: backend.storage(0, ''),
        bindings: [],
      };
    });
    this.load();
  }

  get maxSteps(): number {
    return maxStepsOf(this.plan);
  }

  advance(steps: number, withSnapshot: boolean): Promise<NeuronBatch> {
    const submitted = { start: this.step, end: (this.step += steps), withSnapshot, parity: this.parity };
    this.parity ^= 1;
    this.submit(submitted);
    this.underWay.push(submitted);
    const batch = this.queue.then(() => this.collect(submitted));
    this.queue = batch;
    return batch;
  }

  update(plan: NeuronPlan): boolean {
    if (!sameLayout(plan, this.plan, structureOf)) return false;
    this.plan = plan;
    this.load();
    return true;
  }

  async save(only?: string): Promise<NeuronState> {
    const groups: NeuronState['groups'] = [];
    for (const [i, { rows, states }] of this.groups.entries()) {
      const bytes = 4 * this.plan.groups[i].lanes;
      const saved = new Map<string, Row>();
      for (const [row, { name, type }] of rows.entries()) {
        if ((only ?? name) !== name) continue;
        const range = { buffer: states[this.parity], offset: row * bytes, bytes };
        this.staging[0].submit(this.backend.device.createCommandEncoder(), [range]);
        const data = await this.staging[0].read();
        saved.set(name, type === 'int' ? new Int32Array(data) : new Float32Array(data));
      }
      groups.push(saved);
    }
    this.backend.check();
    return { step: this.step, groups };
  }

  dispose(): void {
    const owned = [
      ...this.staging,
      this.samples,
      ...this.groups.flatMap(({ uniform, slots, states }) => [uniform, slots, ...states]),
    ];
    const destroy = (): void => [...owned, this.events].forEach((resource) => resource.destroy());
    this.queue.then(destroy, destroy);
  }

  private load(): void {
    this.groups.forEach((buffers, i) => {
      const words = packSlots(this.plan.groups[i]);
      if (buffers.slots.size < words.byteLength) {
        buffers.slots.destroy();
        buffers.slots = this.backend.storage(words.byteLength, `The values of ${this.plan.groups[i].name}`);
      }
      this.backend.device.queue.writeBuffer(buffers.slots, 0, words);
    });
    this.bind();
  }

  private bind(): void {
    for (const group of this.groups) {
      const { program, uniform, slots, states } = group;
      group.bindings = [0, 1].map((p) =>
        this.backend.bind(program.layout, [uniform, slots, states[p], states[1 - p], this.events, this.samples]),
      );
    }
  }

  private initialise(state?: NeuronState): void {
    const { queue } = this.backend.device;
    queue.submit([this.encode('initialise', { start: 0, end: 0, withSnapshot: false, parity: 1 }).finish()]);
    if (!state) return;
    this.step = state.step;
    this.groups.forEach(({ rows, states }, i) => {
      rows.forEach(({ name, type }, row) => {
        const saved = state.groups[i].get(name);
        if (saved)
          queue.writeBuffer(
            states[0],
            4 * row * saved.length,
            type === 'int' ? new Int32Array(saved) : new Float32Array(saved),
          );
      });
    });
  }

  private encode(entry: 'initialise' | 'advance', { start, end, withSnapshot, parity }: Submitted): GPUCommandEncoder {
    const { backend, plan } = this;
    const { firstStep, sampleCount } = samplingOf(plan, start, end);
    const encoder = backend.device.createCommandEncoder();
    encoder.clearBuffer(this.events, 4 * parity, 4);
    const pass = encoder.beginComputePass();
    const firstLanes = firstLanesOf(plan);
    this.groups.forEach(({ program, uniform, bindings }, i) => {
      const { lanes } = plan.groups[i];
      const { offset, stride, cells, rows } = this.snapshot.parts[i];
      const timing = [start, end, firstStep, plan.sampleEvery, plan.steps, plan.sampleWidth];
      const snapshot = [sampleCount * plan.sampleWidth + offset, stride, cells, rows.length];
      backend.device.queue.writeBuffer(
        uniform,
        0,
        Int32Array.of(...timing, lanes, firstLanes[i], this.eventCapacity, parity, ...snapshot),
      );
      pass.setBindGroup(0, bindings[parity]);
      backend.dispatch(pass, program.pipelines[entry], lanes);
      if (withSnapshot) backend.dispatch(pass, program.pipelines.snapshot, cells);
    });
    pass.end();
    return encoder;
  }

  private submit(request: Submitted): void {
    const { sampleCount } = samplingOf(this.plan, request.start, request.end);
    const values = sampleCount * this.plan.sampleWidth + (request.withSnapshot ? this.snapshot.length : 0);
    this.staging[request.parity].submit(this.encode('advance', request), [
      { buffer: this.events, offset: 0, bytes: this.events.size },
      { buffer: this.samples, offset: 0, bytes: 4 * values },
    ]);
  }

  /** Runs every batch under way again, with room for `count` events. */
  private recover(count: number): void {
    const most = Math.floor((this.backend.maxBytes - COUNTS_BYTES) / EVENT_BYTES);
    this.eventCapacity = Math.max(count, Math.min(2 * count, most));
    this.events.destroy();
    this.events = this.backend.storage(COUNTS_BYTES + EVENT_BYTES * this.eventCapacity, 'The spikes of one moment');
    this.bind();
    for (const submitted of this.underWay) this.submit(submitted);
  }

  private async collect(submitted: Submitted): Promise<NeuronBatch> {
    const { start, end, withSnapshot, parity } = submitted;
    const bytes = await this.staging[parity].read();
    this.backend.check();
    const words = new Uint32Array(bytes);
    const count = words[parity];
    if (count > this.eventCapacity) {
      this.recover(count);
      return this.collect(submitted);
    }
    this.underWay.shift();

    const floats = new Float32Array(bytes);
    const events = new Float64Array(3 * count);
    for (let i = 0, at = COUNTS_BYTES / 4; i < events.length; i++, at++)
      events[i] = i % 3 === 2 ? floats[at] : words[at];
    const { firstSample, sampleCount } = samplingOf(this.plan, start, end);
    const values = floats.subarray(this.events.size / 4);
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
