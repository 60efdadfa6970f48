import { pick } from '../../../core/experiment/scope';
import { NEVER } from '../../../core/mechanism/slots';
import type { NeuronPlan, PopulationPlan } from '../../../core/neuron/plan';
import { probeSlot } from '../../../core/neuron/probes';
import type { CpuBackend, WorkerPool } from '../../backend/cpu/backend';
import { VECTORS } from '../../compiler/wat';
import { sharedIntegers } from '../../system/shared-arrays';
import {
  firstLanesOf,
  maxStepsOf,
  sameLayout,
  sampleCapacity,
  samplingOf,
  snapshotLayout,
  totalLanes,
  type NeuronBatch,
  type NeuronSolver,
  type NeuronState,
  type StateArray,
} from '../batch';
import { DelayBuffer } from '../delay-buffer';
import { structureOf } from '../program/state';
import { blocksOf, cellsIn, type LaneBlock, type BlockSchedule } from './blocks';
import type { PopulationLayout } from './driver';
import { cpuLayout, printCpuKernel, SCRATCH_BYTES } from './kernel';
import { PopulationMemory } from './memory';
import { newSendBuffer } from './spike-delivery';

/** The kernels' addresses must stay positive as 32-bit integers. */
const MAX_BYTES = 2 ** 31 - 2 ** 16;
/** Waking another thread pays from this many lane-steps. */
const THREAD_WORK = 1e5;

/** A call of the driver's `run` has this many arguments, the first of which is its kernel. */
const CALL_WIDTH = 10;

const kernelKey = (population: PopulationPlan, { precision }: NeuronPlan): string =>
  [precision, structureOf(population), cpuLayout(population, precision).varying].join();

function concatenate(parts: Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((offset, part) => (whole.set(part, offset), offset + part.length), 0);
  return whole;
}

/** Threads take jobs, each through a whole batch, or through one epoch where spikes pass between them. */
export class CpuSolver implements NeuronSolver {
  readonly grain = 1;
  readonly exchangeInterval = Infinity;
  private readonly populations: PopulationMemory[];
  private readonly samplesAddress: number;
  private readonly buffer: ArrayBufferLike;
  private readonly workers: WorkerPool;
  private readonly delayBuffer: DelayBuffer;
  private readonly rings: Int32Array;
  private readonly blocks: BlockSchedule;
  /** Says for each job whether any of its lanes is probed. */
  private probed: boolean[] = [];
  private step = 0;
  private queue: Promise<unknown> = Promise.resolve();

  static async create(backend: CpuBackend, plan: NeuronPlan, state?: NeuronState): Promise<CpuSolver> {
    backend.warm(Math.min(totalLanes(plan) / 32, (totalLanes(plan) * plan.steps) / 2e7));
    const modules = await Promise.all(
      plan.populations.map((population) =>
        backend.compile(kernelKey(population, plan), () => printCpuKernel(population, plan.precision)),
      ),
    );
    const solver = new CpuSolver(backend, plan, modules, state);
    await solver.workers.run(
      'initialise',
      Int32Array.from(solver.populations.flatMap(({ vectors }, i) => [i, 0, vectors, 0, 0])),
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
    state?: NeuronState,
  ) {
    let size = 0;
    const reserve = (bytes: number): number => {
      const address = size;
      size += 64 * Math.ceil(bytes / 64);
      return address;
    };
    this.populations = plan.populations.map((population) => new PopulationMemory(population, plan.precision, reserve));
    this.samplesAddress = reserve(sampleCapacity(plan) * VECTORS[plan.precision].bytes);
    const scratch = reserve(backend.threads * SCRATCH_BYTES);
    this.delayBuffer = new DelayBuffer(plan, state?.pending);
    const rings = reserve(4 * this.delayBuffer.ringWords);
    const incoming = plan.populations.map((population) =>
      this.delayBuffer.incoming(population).map(({ projection, ring }) => ({
        ring: { ...ring, at: rings / 4 + ring.at },
        arrivals: reserve(population.compartments > 1 ? 4 * population.lanes + 16 : 0) / 4,
        sites: projection.sites,
      })),
    );
    const memory = backend.allocate(size, MAX_BYTES);
    this.buffer = memory.buffer;
    const words = new Int32Array(this.buffer).fill(0, rings / 4, size / 4);
    this.rings = words.subarray(rings / 4);
    this.blocks = blocksOf(plan, backend.threads);

    const layouts = plan.populations.map(({ size, compartments, clamped }, i): PopulationLayout => {
      const { arrivals: address, exchange, exchangePitch } = this.populations[i].addresses;
      const entries = incoming[i].map(({ ring, arrivals }) =>
        compartments > 1 ? [4 * arrivals, 1, 0] : [4 * ring.at, ring.rows, 4 * ring.pitch],
      );
      words.set(entries.flat(), address / 4);
      return {
        size,
        compartments,
        clamped,
        exchange,
        exchangePitch,
        synapseSites: compartments > 1 ? incoming[i] : [],
      };
    });
    const firstLanes = firstLanesOf(plan);
    const kernels = plan.populations.map(({ lanes }, i) => ({
      module: modules[i],
      addresses: { ...this.populations[i].addresses, scratch },
      lanes,
      firstLane: firstLanes[i],
    }));
    const { precision, epoch, clusters } = plan;
    const { jobs, synchronised } = this.blocks;
    const owned = synchronised ? jobs.map((blocks) => cellsIn(plan, blocks)) : [];
    const network = {
      projections: plan.projections.map((projection, i) => ({
        ...projection,
        ring: { ...this.delayBuffer.rings[i], at: rings / 4 + this.delayBuffer.rings[i].at },
      })),
      sizes: plan.populations.map((population) => population.size),
      owned,
      sendBuffers: owned.map((ranges) => {
        const cells = ranges.reduce((sum, [from, to]) => sum + to - from, 0);
        return [newSendBuffer(cells, epoch), newSendBuffer(cells, epoch)];
      }),
    };
    const data = { precision, epoch, clusters, populations: layouts, jobs, network };
    this.workers = backend.workerPool({ memory, kernels, driver: { name: 'neuron', data } });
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

  save(only?: string[]): Promise<NeuronState> {
    const populations = this.populations.map((memory, i) => {
      const variables = memory.layout.state.filter(({ name }) => only?.includes(name) ?? true);
      const { lanes } = this.plan.populations[i];
      return new Map<string, StateArray>(
        variables.map(({ name, type }) => [
          name,
          memory.readVariable(this.buffer, name, type === 'int' ? new Int32Array(lanes) : new Float64Array(lanes)),
        ]),
      );
    });
    return Promise.resolve({
      step: this.step,
      populations,
      pending: only ? new Map() : this.delayBuffer.pending(this.rings, this.step),
    });
  }

  dispose(): void {
    const dismiss = (): void => this.workers.release(true);
    this.queue.then(dismiss, dismiss);
  }

  private restore({ step, populations, pending }: NeuronState): void {
    this.step = step;
    this.delayBuffer.restore(this.rings, step, pending);
    this.populations.forEach((memory, i) => {
      for (const { name } of memory.layout.state) {
        const values = populations[i].get(name);
        if (values) memory.writeVariable(this.buffer, name, values);
      }
    });
  }

  private load(): void {
    const { populations, precision } = this.plan;
    const width = VECTORS[precision].lanes;
    populations.forEach((population, i) => this.populations[i].writeValues(this.buffer, population));
    const isProbed = (block: LaneBlock): boolean => {
      if ('cluster' in block)
        return this.plan.clusters[block.cluster].parts.some(
          ({ population }) => populations[population].probeSets.length > 0,
        );
      const { probeSets, slots, lanes } = populations[block.population];
      const end = Math.min((block.first + block.count) * width, lanes);
      return probeSets.some((_, set) => {
        const numbers = slots.get(probeSlot(set))?.values ?? -1;
        for (let lane = block.first * width; lane < end; lane++) if (pick(numbers, lane) >= 0) return true;
        return false;
      });
    };
    this.probed = this.blocks.jobs.map((blocks) => blocks.some(isProbed));
  }

  private async run(start: number, end: number, withSnapshot: boolean): Promise<NeuronBatch> {
    const { plan, probed, samplesAddress } = this;
    const { synchronised } = this.blocks;
    const { firstSample, sampleCount, firstStep } = samplingOf(plan, start, end);
    const rowBytes = plan.sampleWidth * VECTORS[plan.precision].bytes;
    const span = synchronised ? plan.epoch : Math.max(end - start, 1);
    const count = probed.length * (synchronised ? Math.ceil((end - start) / span) + 1 : 1);
    const [calls, after] = [CALL_WIDTH, 1].map((width) => sharedIntegers(width * count));
    for (let i = 0; i < count; i++) {
      const job = i % probed.length;
      const from = Math.min(start + Math.floor(i / probed.length) * span, end);
      const sampling = [start, probed[job] ? firstStep : NEVER, plan.sampleEvery, plan.steps, samplesAddress, rowBytes];
      calls.set([0, job, from, Math.min(from + span, end), ...sampling], i * CALL_WIDTH);
      after[i] = i - job;
    }
    const worthwhile = Math.min(probed.length, Math.floor((totalLanes(plan) * (end - start)) / THREAD_WORK));
    const events = concatenate(
      await this.workers.run('run', calls, CALL_WIDTH, Math.max(worthwhile, 1), synchronised ? after : undefined),
    );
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
      snapshot: withSnapshot ? this.backend.timeline.during('transfer', () => this.snapshot()) : undefined,
    };
  }

  private snapshot(): Float32Array {
    const { parts, length } = snapshotLayout(this.plan);
    const snapshot = new Float32Array(length);
    parts.forEach(({ variables, stride, lanes, offset }, i) =>
      variables.forEach((name, k) => {
        const into = snapshot.subarray(offset + k * lanes, offset + (k + 1) * lanes);
        this.populations[i].readVariable(this.buffer, name, into, stride);
      }),
    );
    return snapshot;
  }
}
