import { pick } from '../../../core/experiment/scope';
import { NEVER } from '../../../core/mechanism/slots';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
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
import { DelayBuffer, type DelayRing } from '../delay-buffer';
import { incomingSynapses, structureOf } from '../program/state';
import { blocksOf, cellsIn, type LaneBlock, type BlockSchedule } from './blocks';
import { layOutCluster } from './cluster-memory';
import type { ArrivalCopies, NeuronDriverData, ZoneLayout } from './driver';
import { printHines } from './hines';
import { cpuLayout, printCpuKernel, SCRATCH_BYTES } from './kernel';
import { groupsOf, laneAt, laneMapsOf, positionOf, systemsPerGroup, type LaneMap } from './lane-map';
import { ZoneMemory } from './memory';
import { newSendBuffer } from './spike-delivery';

/** The kernels' addresses must stay positive as 32-bit integers. */
const MAX_BYTES = 2 ** 31 - 2 ** 16;
/** Waking another thread pays from this many lane-steps. */
const THREAD_WORK = 1e5;

/** A call of the driver's `run` has this many arguments, the first of which is its kernel. */
const CALL_WIDTH = 10;

const kernelKey = (zone: ZonePlan, { precision }: NeuronPlan): string =>
  [precision, structureOf(zone), cpuLayout(zone, precision).varying].join();

function concatenate(parts: Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((sum, { length }) => sum + length, 0));
  parts.reduce((offset, part) => (whole.set(part, offset), offset + part.length), 0);
  return whole;
}

/** Lists the lanes of a coupled zone that a projection ends on. `address` is that of the zone's arrivals, in words. */
function arrivalCopies(
  zone: ZonePlan,
  map: LaneMap,
  key: string,
  ports: number,
  ring: DelayRing,
  address: number,
): ArrivalCopies {
  const portOf = zone.slots.get(`${key}:port`)?.values ?? -1;
  const starts = sharedIntegers(groupsOf(map) + 1);
  const found: number[] = [];
  for (let lane = 0; lane < zone.lanes; lane++) {
    const port = pick(portOf, lane);
    if (port >= 0) found.push(Math.floor(lane / zone.compartments) * ports + port, address + positionOf(map, lane));
    starts[Math.floor(lane / (map.count * systemsPerGroup(map))) + 1] = found.length;
  }
  const pairs = sharedIntegers(found.length);
  pairs.set(found);
  return { ring, pairs, starts };
}

/** Threads take jobs, each through a whole batch, or through one epoch where spikes pass between them. */
export class CpuSolver implements NeuronSolver {
  readonly grain = 1;
  readonly exchangeInterval = Infinity;
  private readonly zones: ZoneMemory[];
  private readonly maps: LaneMap[];
  /** The number from which each zone's kernel counts the places in its vectors, in the events that it logs. */
  private readonly firstPositions: number[];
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
    const { precision } = plan;
    const modules = await Promise.all([
      ...plan.zones.map((zone) => backend.compile(kernelKey(zone, plan), () => printCpuKernel(zone, precision))),
      ...(plan.clusters.length > 0 ? [backend.compile(`hines ${precision}`, () => printHines(precision))] : []),
    ]);
    const solver = new CpuSolver(backend, plan, modules, state);
    await solver.workers.run(
      'initialise',
      Int32Array.from(solver.zones.flatMap(({ vectors }, i) => [i, 0, vectors, 0, 0])),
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
    const maps = (this.maps = laneMapsOf(plan, backend.threads));
    this.zones = plan.zones.map((zone, i) => new ZoneMemory(zone, plan.precision, maps[i], reserve));
    this.samplesAddress = reserve(sampleCapacity(plan) * VECTORS[plan.precision].bytes);
    const scratch = reserve(backend.threads * SCRATCH_BYTES);
    this.delayBuffer = new DelayBuffer(plan, state?.pending);
    const rings = reserve(4 * this.delayBuffer.ringWords);
    const incoming = plan.zones.map((zone, i) =>
      this.delayBuffer.incoming(zone).map(({ projection, ring }) => ({
        ring: { ...ring, at: rings / 4 + ring.at },
        arrivals: reserve(zone.coupled ? 4 * this.zones[i].vectors * maps[i].width : 0) / 4,
        ports: projection.ports,
      })),
    );
    this.blocks = blocksOf(plan, maps, backend.threads);
    const clusters = plan.clusters.map((cluster) => layOutCluster(plan, cluster, maps, reserve));
    const jobs = this.blocks.jobs.map((blocks) =>
      blocks.map((block) => ({
        ...block,
        exchange: 'cluster' in block ? reserve(clusters[block.cluster].layout.bytes) : 0,
      })),
    );
    const memory = backend.allocate(size, MAX_BYTES);
    this.buffer = memory.buffer;
    const words = new Int32Array(this.buffer).fill(0, rings / 4, size / 4);
    this.rings = words.subarray(rings / 4);
    for (const { write } of clusters) write(this.buffer);

    const layouts = plan.zones.map((zone, i): ZoneLayout => {
      const { population, compartments, coupled, connections } = zone;
      const entries = incoming[i].map(({ ring, arrivals }) =>
        coupled ? [4 * arrivals, 1, 0] : [4 * ring.at, ring.rows, 4 * ring.pitch],
      );
      words.set(entries.flat(), this.zones[i].addresses.arrivals / 4);
      const copies = (coupled ? incoming[i] : []).map(({ ring, arrivals, ports }, k) =>
        arrivalCopies(zone, maps[i], incomingSynapses(zone)[k].key, ports, ring, arrivals),
      );
      return { population, compartments, map: maps[i], isConnections: connections !== undefined, arrivals: copies };
    });
    let positions = 0;
    const kernels = modules.map((module, i) => {
      const zone = this.zones.at(i);
      const lanes = !zone ? 0 : plan.zones[i].coupled ? zone.vectors * maps[i].width : plan.zones[i].lanes;
      return { module, addresses: { ...zone?.addresses, scratch }, lanes, firstLane: (positions += lanes) - lanes };
    });
    this.firstPositions = kernels.map(({ firstLane }) => firstLane);
    const { precision, epoch } = plan;
    const owned = this.blocks.synchronised ? jobs.map((blocks) => cellsIn(plan, maps, blocks)) : [];
    const network = {
      projections: plan.projections.map((projection, i) => ({
        ...projection,
        ring: { ...this.delayBuffer.rings[i], at: rings / 4 + this.delayBuffer.rings[i].at },
      })),
      sizes: plan.populations.map((population) => population.size),
      zoneSizes: plan.zones.map((zone) => zone.size),
      owned,
      sendBuffers: owned.map((ranges) => {
        const cells = ranges.reduce((sum, [from, to]) => sum + to - from, 0);
        return [newSendBuffer(cells, epoch), newSendBuffer(cells, epoch)];
      }),
    };
    const data: NeuronDriverData = {
      precision,
      epoch,
      clusters: clusters.map(({ layout }) => layout),
      zones: layouts,
      jobs,
      network,
    };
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
    const zones = this.zones.map((memory, i) => {
      const variables = memory.layout.state.filter(({ name }) => only?.includes(name) ?? true);
      const { lanes } = this.plan.zones[i];
      return new Map<string, StateArray>(
        variables.map(({ name, type }) => [
          name,
          memory.readVariable(this.buffer, name, type === 'int' ? new Int32Array(lanes) : new Float64Array(lanes)),
        ]),
      );
    });
    return Promise.resolve({
      step: this.step,
      zones,
      pending: only ? new Map() : this.delayBuffer.pending(this.rings, this.step),
    });
  }

  dispose(): void {
    const dismiss = (): void => this.workers.release(true);
    this.queue.then(dismiss, dismiss);
  }

  private restore({ step, zones, pending }: NeuronState): void {
    this.step = step;
    this.delayBuffer.restore(this.rings, step, pending);
    this.zones.forEach((memory, i) => {
      for (const { name } of memory.layout.state) {
        const values = zones[i].get(name);
        if (values) memory.writeVariable(this.buffer, name, values);
      }
    });
  }

  private load(): void {
    const { zones, precision } = this.plan;
    const width = VECTORS[precision].lanes;
    zones.forEach((zone, i) => this.zones[i].writeValues(this.buffer, zone));
    const isProbed = (block: LaneBlock): boolean => {
      if ('cluster' in block) {
        const { parts, attachments } = this.plan.clusters[block.cluster];
        return [...parts, ...attachments].some(({ zone }) => zones[zone].probeSets.length > 0);
      }
      const { probeSets, slots, lanes } = zones[block.zone];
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
      events: plan.clusters.length > 0 ? this.byLane(events) : events,
      snapshot: withSnapshot ? this.backend.timeline.during('transfer', () => this.snapshot()) : undefined,
    };
  }

  /** Turns the places in events into lanes, and drops the events of places that only pad a vector. */
  private byLane(events: Float64Array): Float64Array {
    const firstLanes = firstLanesOf(this.plan);
    let kept = 0;
    for (let at = 0; at < events.length; at += 3) {
      const zone = this.firstPositions.findLastIndex((first) => first <= events[at]);
      const lane = laneAt(this.maps[zone], events[at] - this.firstPositions[zone]);
      if (lane < 0) continue;
      events[kept++] = firstLanes[zone] + lane;
      events[kept++] = events[at + 1];
      events[kept++] = events[at + 2];
    }
    return events.subarray(0, kept);
  }

  private snapshot(): Float32Array {
    const { parts, length } = snapshotLayout(this.plan);
    const snapshot = new Float32Array(length);
    parts.forEach(({ variables, stride, lanes, offset }, i) =>
      variables.forEach((name, k) => {
        const into = snapshot.subarray(offset + k * lanes, offset + (k + 1) * lanes);
        this.zones[i].readVariable(this.buffer, name, into, stride);
      }),
    );
    return snapshot;
  }
}
