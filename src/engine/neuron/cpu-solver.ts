import { pick } from '../../core/experiment/scope';
import type { Group, NeuronPlan } from '../../core/neuron/plan';
import { NEVER } from '../../core/neuron/slots';
import { VECTORS } from '../compiler/wat';
import type { CpuBackend, Crew } from '../cpu/backend';
import { firstLanesOf, maxStepsOf, sameLayout, sampleCapacity, samplingOf, snapshotLayout, totalLanes } from './batch';
import type { NeuronBatch, NeuronSolver, NeuronState, Row } from './batch';
import { cpuLayout, printCpuKernel } from './cpu-kernel';
import { GroupMemory } from './cpu-memory';
import { structureOf } from './program';

/** The kernels' addresses must stay positive as 32-bit integers. */
const MAX_BYTES = 2 ** 31 - 2 ** 16;
/** Vectors in a block: enough to hide latency, few enough for the first-level cache. */
const BLOCK_VECTORS = { least: 8, most: 64 };
/** Cell-steps that make waking another thread worth while. */
const THREAD_WORK = 1e5;

interface Block {
  group: number;
  first: number;
  count: number;
  tapped: boolean;
}

const kernelKey = (group: Group, { precision }: NeuronPlan): string =>
  [precision, structureOf(group), cpuLayout(group, precision).varying].join();

function concatenate(parts: Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((offset, part) => (whole.set(part, offset), offset + part.length), 0);
  return whole;
}

/** Threads take blocks of cells, and each block runs through a whole batch. Cells never share arithmetic. */
export class CpuSolver implements NeuronSolver {
  readonly grain = 1;
  readonly stepsAlone = Infinity;
  private readonly groups: GroupMemory[];
  private readonly samplesAddress: number;
  private readonly buffer: ArrayBufferLike;
  private readonly crew: Crew;
  private blocks: Block[] = [];
  private step = 0;
  private queue: Promise<unknown> = Promise.resolve();

  static async create(backend: CpuBackend, plan: NeuronPlan, state?: NeuronState): Promise<CpuSolver> {
    backend.warm(Math.min(totalLanes(plan) / 32, (totalLanes(plan) * plan.steps) / 2e7));
    const modules = await Promise.all(
      plan.groups.map((group) => backend.compile(kernelKey(group, plan), () => printCpuKernel(group, plan.precision))),
    );
    const solver = new CpuSolver(backend, plan, modules);
    await solver.crew.run(
      'initialise',
      Int32Array.from(solver.groups.flatMap(({ vectors }, i) => [i, 0, vectors, 0, 0])),
      5,
      1,
    );
    if (state) solver.restore(state);
    return solver;
  }

  private constructor(
    private readonly backend: CpuBackend,
    private plan: NeuronPlan,
    modules: WebAssembly.Module[],
  ) {
    let size = 0;
    const reserve = (bytes: number): number => {
      const address = size;
      size += 64 * Math.ceil(bytes / 64);
      return address;
    };
    this.groups = plan.groups.map((group) => new GroupMemory(group, plan.precision, reserve));
    this.samplesAddress = reserve(sampleCapacity(plan) * VECTORS[plan.precision].bytes);
    const memory = backend.allocate(size, MAX_BYTES);
    this.buffer = memory.buffer;
    const firstLanes = firstLanesOf(plan);
    const kernels = plan.groups.map(({ lanes }, i) => ({
      module: modules[i],
      addresses: this.groups[i].addresses,
      lanes,
      firstLane: firstLanes[i],
    }));
    this.crew = backend.crew({ memory, kernels });
    this.load();
  }

  get maxSteps(): number {
    return maxStepsOf(this.plan);
  }

  advance(steps: number, withSnapshot: boolean): Promise<NeuronBatch> {
    const start = this.step;
    const end = (this.step += steps);
    const batch = this.queue.then(() => this.run(start, end, withSnapshot));
    this.queue = batch;
    return batch;
  }

  update(plan: NeuronPlan): boolean {
    if (!sameLayout(plan, this.plan, kernelKey)) return false;
    this.plan = plan;
    this.load();
    return true;
  }

  save(only?: string): Promise<NeuronState> {
    const groups = this.groups.map((memory, i) => {
      const rows = memory.layout.state.filter(({ name }) => (only ?? name) === name);
      const { lanes } = this.plan.groups[i];
      return new Map<string, Row>(
        rows.map(({ name, type }) => [
          name,
          memory.readRow(this.buffer, name, type === 'int' ? new Int32Array(lanes) : new Float64Array(lanes)),
        ]),
      );
    });
    return Promise.resolve({ step: this.step, groups });
  }

  dispose(): void {
    const dismiss = (): void => this.crew.dismiss(true);
    this.queue.then(dismiss, dismiss);
  }

  private restore({ step, groups }: NeuronState): void {
    this.step = step;
    this.groups.forEach((memory, i) => {
      for (const { name } of memory.layout.state) {
        const row = groups[i].get(name);
        if (row) memory.writeRow(this.buffer, name, row);
      }
    });
  }

  private load(): void {
    const { groups, precision } = this.plan;
    const width = VECTORS[precision].lanes;
    const share = Math.ceil(totalLanes(this.plan) / width / (this.backend.threads > 1 ? 4 * this.backend.threads : 1));
    const size = Math.min(Math.max(share, BLOCK_VECTORS.least), BLOCK_VECTORS.most);
    this.blocks = groups.flatMap((plan, group) => {
      const memory = this.groups[group];
      memory.writeValues(this.buffer, plan);
      const blocks = Array.from({ length: Math.ceil(memory.vectors / size) }, (_, i) => ({
        group,
        first: i * size,
        count: Math.min(size, memory.vectors - i * size),
        tapped: false,
      }));
      plan.taps.forEach((_, tap) => {
        const numbers = plan.slots.get(`tap.${tap}`)?.values ?? -1;
        for (let lane = 0; lane < plan.lanes; lane++)
          if (pick(numbers, lane) >= 0) blocks[Math.floor(lane / (size * width))].tapped = true;
      });
      return blocks;
    });
  }

  private async run(start: number, end: number, withSnapshot: boolean): Promise<NeuronBatch> {
    const { plan, blocks, samplesAddress } = this;
    const { firstSample, sampleCount, firstStep } = samplingOf(plan, start, end);
    const rowBytes = plan.sampleWidth * VECTORS[plan.precision].bytes;
    const width = 10;
    const calls = new Int32Array(new SharedArrayBuffer(4 * width * blocks.length));
    blocks.forEach(({ group, first, count, tapped }, i) => {
      calls.set(
        [
          group,
          first,
          count,
          start,
          end,
          tapped ? firstStep : NEVER,
          plan.sampleEvery,
          plan.steps,
          samplesAddress,
          rowBytes,
        ],
        i * width,
      );
    });
    const threads = Math.max(1, Math.min(blocks.length, Math.floor((totalLanes(plan) * (end - start)) / THREAD_WORK)));
    const events = concatenate(await this.crew.run('advance', calls, width, threads));
    const length = sampleCount * plan.sampleWidth;
    const samples =
      plan.precision === 'f32'
        ? new Float32Array(this.buffer, samplesAddress, length)
        : new Float64Array(this.buffer, samplesAddress, length);
    return {
      end,
      firstSample,
      sampleCount,
      samples: samples.slice(),
      events,
      snapshot: withSnapshot ? this.snapshot() : undefined,
    };
  }

  private snapshot(): Float32Array {
    const { parts, length } = snapshotLayout(this.plan);
    const snapshot = new Float32Array(length);
    parts.forEach(({ rows, stride, cells, offset }, i) => {
      rows.forEach((name, row) =>
        this.groups[i].readRow(
          this.buffer,
          name,
          snapshot.subarray(offset + row * cells, offset + (row + 1) * cells),
          stride,
        ),
      );
    });
    return snapshot;
  }
}
