/** The time loop that each CPU thread runs: it takes a job's blocks through one epoch after another. */
import type { Precision } from '../../../core/experiment/experiment';
import type { Cluster } from '../../../core/neuron/network/clusters';
import { NEVER } from '../../../core/mechanism/slots';
import { VECTORS } from '../../compiler/wat';
import type { Functions, KernelListener } from '../../backend/cpu/tasks';
import type { Ring } from '../delay-buffer';
import type { Block } from './blocks';
import { ClusterSolver, EXCHANGED, type Exchange } from './cluster-solve';
import { Courier, type Network } from './spike-delivery';

/** A ring has a word for each cell. Where a cell has many lanes, that word is carried to one of them. */
export interface Relay {
  /** In words from the start of memory, as is `inbox`. */
  ring: Ring;
  inbox: number;
  /** For each point. */
  sites: Int32Array;
}

export interface GroupPlace {
  size: number;
  compartments: number;
  clamped: boolean;
  exchange: number;
  exchangePitch: number;
  relays: Relay[];
}

/** All that a thread needs. */
export interface Circuit {
  precision: Precision;
  epoch: number;
  jobs: Block[][];
  populations: GroupPlace[];
  clusters: Cluster[];
  network: Network;
}

/** The steps of an epoch, and its samples: the step of the first, and the address of its row. */
interface Epoch {
  /** This thread did not take the block through the epoch before. */
  fresh: boolean;
  start: number;
  end: number;
  sample: number;
  row: number;
  sampleEvery: number;
  steps: number;
  rowBytes: number;
}

type Runner = (epoch: Epoch) => void;

/**
 * The first sample of an epoch that begins at `start`, and its row among those of the batch. `firstStep` is that of
 * the batch's first sample. A sample at `start` belongs to the epoch before, if there is one.
 */
function nextSample(timing: Epoch, batchStart: number, firstStep: number, start: number): [step: number, row: number] {
  if (start === batchStart || start < firstStep) return [firstStep, 0];
  const sample = Math.floor(start / timing.sampleEvery) + 1;
  return [Math.min(sample * timing.sampleEvery, timing.steps), sample - firstStep / timing.sampleEvery];
}

function relay(
  words: Int32Array,
  { relays, size, compartments }: GroupPlace,
  firstLane: number,
  endLane: number,
  step: number,
): void {
  for (const { ring, inbox, sites } of relays) {
    const row = ring.at + (step % ring.rows) * ring.pitch;
    for (let cell = firstLane / compartments; cell < endLane / compartments; cell++) {
      words[inbox + cell * compartments + sites[Math.floor(cell / size)]] = words[row + cell];
      words[row + cell] = 0;
    }
  }
}

/** Adds the entry `run`, which is called through the first kernel. */
export function neuronDriver(
  kernels: Functions[],
  memory: WebAssembly.Memory,
  circuit: Circuit,
  listeners: KernelListener[],
): Functions[] {
  const { precision, populations, clusters } = circuit;
  const { lanes: width, bytes } = VECTORS[precision];
  const words = new Int32Array(memory.buffer);
  const courier = new Courier(circuit.network, words);
  populations.forEach(({ compartments }, population) =>
    listeners.push((lane, step, part) => courier.send(population, Math.floor(lane / compartments), step, part)),
  );
  const exchangeOf = ({ exchange, exchangePitch }: GroupPlace): Exchange => {
    const Floats = precision === 'f32' ? Float32Array : Float64Array;
    const arrays = EXCHANGED.map((name, i) => [
      name,
      new Floats(memory.buffer, exchange + i * exchangePitch, exchangePitch / bytes),
    ]);
    return Object.fromEntries(arrays) as Exchange;
  };
  const solvers = clusters.map((cluster) => {
    const places = cluster.parts.map(({ population }) => populations[population]);
    return new ClusterSolver(
      cluster,
      places.map(exchangeOf),
      places.some(({ clamped }) => clamped),
    );
  });

  /** The loop of kernels/neuron/cells.wat, with the solve in the middle of each step. */
  const coupled = (cluster: number, firstUnit: number, endUnit: number): Runner => {
    const parts = clusters[cluster].parts.map(({ population, count }) => {
      const [firstLane, endLane] = [firstUnit * count, endUnit * count];
      const first = firstLane / width;
      const { stepFast, stepCareful, finish, review, observe, anyOutside } = kernels[population];
      const passes = { stepFast, stepCareful, finish, review, observe, anyOutside };
      return {
        passes,
        place: populations[population],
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
        for (const { passes, place, firstLane, endLane, first, count, outside } of parts) {
          relay(words, place, firstLane, endLane, step);
          (outside ? passes.stepCareful : passes.stepFast)(first, count, step, 0);
        }
        for (let unit = firstUnit; unit < endUnit; unit++) solvers[cluster].solve(unit);
        for (const part of parts) {
          const { passes, first, count } = part;
          part.outside = passes.finish(first, count, step, 0) !== 0 && passes.review(first, count, step, 0) !== 0;
        }
      }
    };
  };
  const runnerOf = (block: Block): Runner => {
    const { first, count } = block;
    if ('cluster' in block) return coupled(block.cluster, first, first + count);
    const { advance, anyOutside } = kernels[block.population];
    let outside = 0;
    return ({ fresh, start, end, sample, row, sampleEvery, steps, rowBytes }) => {
      if (fresh) outside = Number(anyOutside(first, count, start, 0));
      outside = Number(advance(first, count, start, end, sample, sampleEvery, steps, row, rowBytes, outside));
    };
  };
  const jobs = circuit.jobs.map((blocks) => blocks.map(runnerOf));

  const run: Functions[string] = (job, from, to, batchStart, firstStep, sampleEvery, steps, samples, rowBytes) => {
    const epoch = { fresh: true, start: from, end: from, sample: NEVER, row: samples, sampleEvery, steps, rowBytes };
    if (circuit.network.outboxes.length > 0) {
      const turn = Math.ceil((from - batchStart) / circuit.epoch);
      courier.beginEpoch(job, turn);
      // A batch ends with an epoch of no steps, which only delivers.
      if (turn > 0 && from === to) return;
    }
    do {
      const [sample, row] = nextSample(epoch, batchStart, firstStep, (epoch.start = epoch.end));
      epoch.end = Math.min(epoch.start + circuit.epoch, to);
      epoch.sample = sample;
      epoch.row = samples + row * rowBytes;
      for (const runner of jobs[job]) runner(epoch);
      epoch.fresh = false;
    } while (epoch.end < to);
  };
  return kernels.map((functions) => ({ ...functions, run }));
}
