/** The time loop that each CPU thread runs: it takes a job's blocks through one epoch after another. */
import type { Precision } from '../../../core/experiment/experiment';
import { NEVER } from '../../../core/mechanism/slots';
import type { Functions, KernelListener } from '../../backend/cpu/tasks';
import { VECTORS } from '../../compiler/wat';
import type { DelayRing } from '../delay-buffer';
import type { LaneBlock } from './blocks';
import type { ClusterLayout } from './cluster-memory';
import { ClusterSolver } from './cluster-solve';
import { laneAt, systemsPerGroup, vectorsPerGroup, type LaneMap } from './lane-map';
import { SpikeDelivery, type DeliveryPlan } from './spike-delivery';

/** The kernel of a coupled zone reads a word for each lane, so each step copies those that it needs from a ring. */
export interface ArrivalCopies {
  /** The ring is addressed in words from the start of memory. */
  ring: DelayRing;
  /** Pairs of a word in the ring's row and the address in words that it goes to. */
  pairs: Int32Array;
  /** Where the pairs of each group of systems start, and then where those of the last end. */
  starts: Int32Array;
}

export interface ZoneLayout {
  population: number;
  compartments: number;
  map: LaneMap;
  isConnections: boolean;
  arrivals: ArrivalCopies[];
}

/** A block of a cluster has the address of its exchanged values. */
export type PlacedBlock = LaneBlock & { exchange: number };

/** All that a thread needs to run a solver's jobs. The kernel after those of the zones is kernels/neuron/hines.wat. */
export interface NeuronDriverData {
  precision: Precision;
  epoch: number;
  jobs: PlacedBlock[][];
  zones: ZoneLayout[];
  clusters: ClusterLayout[];
  network: DeliveryPlan;
}

/** The steps of an epoch, with the step of its first sample and the address of that sample's row. */
interface EpochSteps {
  /** This thread did not run the block's previous epoch. */
  fresh: boolean;
  start: number;
  end: number;
  sample: number;
  row: number;
  sampleEvery: number;
  steps: number;
  rowBytes: number;
}

type BlockRunner = (epoch: EpochSteps) => void;

/**
 * Gives the first sample of an epoch that begins at `start`, and its row among those of the batch. `firstStep` is the
 * step of the batch's first sample. A sample at `start` belongs to the previous epoch, if there is one.
 */
function nextSample(
  timing: EpochSteps,
  batchStart: number,
  firstStep: number,
  start: number,
): [step: number, row: number] {
  if (start === batchStart || start < firstStep) return [firstStep, 0];
  const sample = Math.floor(start / timing.sampleEvery) + 1;
  return [Math.min(sample * timing.sampleEvery, timing.steps), sample - firstStep / timing.sampleEvery];
}

function copyArrivals(words: Int32Array, copies: ArrivalCopies[], group: number, step: number): void {
  for (const { ring, pairs, starts } of copies) {
    const row = ring.at + (step % ring.rows) * ring.pitch;
    for (let at = starts[group]; at < starts[group + 1]; at += 2) {
      const spikes = words[row + pairs[at]];
      if (spikes === 0) continue;
      words[pairs[at + 1]] = spikes;
      words[row + pairs[at]] = 0;
    }
  }
}

/** Adds the entry `run`, which is called through the first kernel. */
export function neuronDriver(
  kernels: Functions[],
  memory: WebAssembly.Memory,
  data: NeuronDriverData,
  listeners: KernelListener[],
): Functions[] {
  const { precision, zones, clusters } = data;
  const { bytes } = VECTORS[precision];
  const words = new Int32Array(memory.buffer);
  const floats = new (precision === 'f32' ? Float32Array : Float64Array)(memory.buffer);
  const delivery = new SpikeDelivery(data.network, words);
  for (const { population, compartments, map } of zones) {
    listeners.push((position, step, part) => {
      const lane = laneAt(map, position);
      if (lane >= 0) delivery.send(population, Math.floor(lane / compartments), step, part);
    });
  }
  const solvers = clusters.map(({ solve }) =>
    'cluster' in solve ? new ClusterSolver(solve.cluster, floats, solve.indices) : undefined,
  );

  /** Makes the loop of kernels/neuron/cells.wat for one group of systems, with the solve in the middle of each step. */
  const coupled = (cluster: number, group: number, exchange: number): BlockRunner => {
    const { solve: tables, zones: own } = clusters[cluster];
    const parts = own.map(({ zone, offset, pitch }) => {
      const { stepFast, stepGuarded, finish, detect, observe, anyOutside } = kernels[zone];
      const { map, arrivals, isConnections } = zones[zone];
      const count = vectorsPerGroup(map);
      const first = group * count;
      const at = (exchange + offset - first * pitch) | 0;
      return {
        stepFast,
        stepGuarded,
        finish,
        detect,
        observe,
        anyOutside,
        arrivals,
        isConnections,
        first,
        count,
        at,
        outside: false,
      };
    });
    const [compartments, connections] = [false, true].map((wanted) =>
      parts.filter(({ isConnections }) => isConnections === wanted),
    );
    const { map } = zones[own[0].zone];
    const firstSystem = group * systemsPerGroup(map);
    const systems = Math.min(systemsPerGroup(map), map.systems - firstSystem);
    const solver = solvers[cluster];
    const solve = (): void => {
      if ('order' in tables) {
        const { order, end, root, axial, axialPitch } = tables;
        const { solveOne, solveVector } = kernels[zones.length];
        (map.interleaved ? solveVector : solveOne)(exchange, order, end, axial + group * axialPitch, root);
      }
      for (let i = 0; solver && i < systems; i++) solver.solve(firstSystem + i, exchange / bytes + i);
    };
    return ({ fresh, start, end, sample, row, sampleEvery, steps, rowBytes }) => {
      if (fresh)
        for (const part of compartments) part.outside = part.anyOutside(part.first, part.count, start, 0) !== 0;
      for (let step = start; ; step++) {
        if (step === sample) {
          for (const { observe, first, count } of parts) observe(first, count, step, row);
          row += rowBytes;
          sample = Math.min(step + sampleEvery, steps);
        }
        if (step === end) return;
        for (const part of parts) {
          copyArrivals(words, part.arrivals, group, step);
          (part.outside ? part.stepGuarded : part.stepFast)(part.first, part.count, step, part.at);
        }
        solve();
        for (const part of compartments) {
          const { finish, detect, first, count, at } = part;
          part.outside = finish(first, count, step, at) !== 0 && detect(first, count, step, 0) !== 0;
        }
        if (connections.length === 0) continue;
        for (let i = 0; solver && i < systems; i++) solver.follow(firstSystem + i, exchange / bytes + i);
        for (const { finish, first, count, at } of connections) finish(first, count, step, at);
      }
    };
  };
  const runnersOf = (block: PlacedBlock): BlockRunner | BlockRunner[] => {
    const { first, count } = block;
    if ('cluster' in block)
      return Array.from({ length: count }, (_, i) => coupled(block.cluster, first + i, block.exchange));
    const { advance, anyOutside } = kernels[block.zone];
    let outside = 0;
    return ({ fresh, start, end, sample, row, sampleEvery, steps, rowBytes }) => {
      if (fresh) outside = Number(anyOutside(first, count, start, 0));
      outside = Number(advance(first, count, start, end, sample, sampleEvery, steps, row, rowBytes, outside));
    };
  };
  // A thread makes the runners of a job when it first takes it.
  const jobs: (BlockRunner[] | undefined)[] = [];

  const run: Functions[string] = (job, from, to, batchStart, firstStep, sampleEvery, steps, samples, rowBytes) => {
    const epoch = { fresh: true, start: from, end: from, sample: NEVER, row: samples, sampleEvery, steps, rowBytes };
    if (data.network.sendBuffers.length > 0) {
      const index = Math.ceil((from - batchStart) / data.epoch);
      delivery.beginEpoch(job, index);
      // A batch ends with an epoch of no steps, which only delivers.
      if (index > 0 && from === to) return;
    }
    do {
      const [sample, row] = nextSample(epoch, batchStart, firstStep, (epoch.start = epoch.end));
      epoch.end = Math.min(epoch.start + data.epoch, to);
      epoch.sample = sample;
      epoch.row = samples + row * rowBytes;
      for (const runner of (jobs[job] ??= data.jobs[job].flatMap(runnersOf))) runner(epoch);
      epoch.fresh = false;
    } while (epoch.end < to);
  };
  return kernels.map((functions) => ({ ...functions, run }));
}
