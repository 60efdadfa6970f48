/** The time loop that each CPU thread runs: it takes a job's blocks through one epoch after another. */
import type { Precision } from '../../../core/experiment/experiment';
import { NEVER } from '../../../core/mechanism/slots';
import type { Cluster } from '../../../core/neuron/network/clusters';
import type { Functions, KernelListener } from '../../backend/cpu/tasks';
import { VECTORS } from '../../compiler/wat';
import type { DelayRing } from '../delay-buffer';
import type { LaneBlock } from './blocks';
import { ClusterSolver, SOLVE_ARRAYS, type SolveArrays } from './cluster-solve';
import { SpikeDelivery, type DeliveryPlan } from './spike-delivery';

/** A ring has a word for each cell. Where a cell has many lanes, each step copies that word to the synapse's lane. */
export interface SynapseSites {
  /** The ring and `arrivals` are addressed in words from the start of memory. */
  ring: DelayRing;
  arrivals: number;
  /** The synapse's compartment at each point. */
  sites: Int32Array;
}

export interface PopulationLayout {
  size: number;
  compartments: number;
  clamped: boolean;
  exchange: number;
  exchangePitch: number;
  synapseSites: SynapseSites[];
}

/** All that a thread needs to run a solver's jobs. */
export interface NeuronDriverData {
  precision: Precision;
  epoch: number;
  jobs: LaneBlock[][];
  populations: PopulationLayout[];
  clusters: Cluster[];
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

function copyArrivals(
  words: Int32Array,
  { synapseSites, size, compartments }: PopulationLayout,
  firstLane: number,
  endLane: number,
  step: number,
): void {
  for (const { ring, arrivals, sites } of synapseSites) {
    const row = ring.at + (step % ring.rows) * ring.pitch;
    for (let cell = firstLane / compartments; cell < endLane / compartments; cell++) {
      words[arrivals + cell * compartments + sites[Math.floor(cell / size)]] = words[row + cell];
      words[row + cell] = 0;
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
  const { precision, populations, clusters } = data;
  const { lanes: width, bytes } = VECTORS[precision];
  const words = new Int32Array(memory.buffer);
  const delivery = new SpikeDelivery(data.network, words);
  populations.forEach(({ compartments }, population) =>
    listeners.push((lane, step, part) => delivery.send(population, Math.floor(lane / compartments), step, part)),
  );
  const exchangeOf = ({ exchange, exchangePitch }: PopulationLayout): SolveArrays => {
    const Floats = precision === 'f32' ? Float32Array : Float64Array;
    const arrays = SOLVE_ARRAYS.map((name, i) => [
      name,
      new Floats(memory.buffer, exchange + i * exchangePitch, exchangePitch / bytes),
    ]);
    return Object.fromEntries(arrays) as SolveArrays;
  };
  const solvers = clusters.map((cluster) => {
    const layouts = cluster.parts.map(({ population }) => populations[population]);
    return new ClusterSolver(
      cluster,
      layouts.map(exchangeOf),
      layouts.some(({ clamped }) => clamped),
    );
  });

  /** Makes the loop of kernels/neuron/cells.wat, with the solve in the middle of each step. */
  const coupled = (cluster: number, firstSystem: number, endSystem: number): BlockRunner => {
    const parts = clusters[cluster].parts.map(({ population, count }) => {
      const firstLane = firstSystem * count;
      const endLane = endSystem * count;
      const first = firstLane / width;
      const { stepFast, stepGuarded, finish, detect, observe, anyOutside } = kernels[population];
      const passes = { stepFast, stepGuarded, finish, detect, observe, anyOutside };
      return {
        passes,
        layout: populations[population],
        firstLane,
        endLane,
        first,
        count: Math.ceil(endLane / width) - first,
        outside: false,
      };
    });
    return ({ fresh, start, end, sample, row, sampleEvery, steps, rowBytes }) => {
      if (fresh)
        for (const part of parts) part.outside = part.passes.anyOutside(part.first, part.count, start, 0) !== 0;
      for (let step = start; ; step++) {
        if (step === sample) {
          for (const { passes, first, count } of parts) passes.observe(first, count, step, row);
          row += rowBytes;
          sample = Math.min(step + sampleEvery, steps);
        }
        if (step === end) return;
        for (const { passes, layout, firstLane, endLane, first, count, outside } of parts) {
          copyArrivals(words, layout, firstLane, endLane, step);
          (outside ? passes.stepGuarded : passes.stepFast)(first, count, step, 0);
        }
        for (let system = firstSystem; system < endSystem; system++) solvers[cluster].solve(system);
        for (const part of parts) {
          const { passes, first, count } = part;
          part.outside = passes.finish(first, count, step, 0) !== 0 && passes.detect(first, count, step, 0) !== 0;
        }
      }
    };
  };
  const runnerOf = (block: LaneBlock): BlockRunner => {
    const { first, count } = block;
    if ('cluster' in block) return coupled(block.cluster, first, first + count);
    const { advance, anyOutside } = kernels[block.population];
    let outside = 0;
    return ({ fresh, start, end, sample, row, sampleEvery, steps, rowBytes }) => {
      if (fresh) outside = Number(anyOutside(first, count, start, 0));
      outside = Number(advance(first, count, start, end, sample, sampleEvery, steps, row, rowBytes, outside));
    };
  };
  const jobs = data.jobs.map((blocks) => blocks.map(runnerOf));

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
      for (const runner of jobs[job]) runner(epoch);
      epoch.fresh = false;
    } while (epoch.end < to);
  };
  return kernels.map((functions) => ({ ...functions, run }));
}
