/** Divides a launch into blocks of lanes for threads. Results do not depend on the division. */
import type { NeuronPlan } from '../../../core/neuron/plan';
import { VECTORS } from '../../compiler/wat';
import { totalLanes } from '../batch';

/** A block has enough vectors to hide latency, and few enough for the first-level cache. */
const BLOCK_VECTORS = { least: 8, most: 64 };
/** Below this many lane-steps for each thread in an epoch, a barrier after each epoch costs more than threads gain. */
const EPOCH_WORK = 1000;

/** A block is a range of vectors of an uncoupled population, or a range of systems of a cluster. */
export type LaneBlock = { first: number; count: number } & ({ population: number } | { cluster: number });

export interface BlockSchedule {
  /** One thread takes the blocks of a job in turn. */
  jobs: LaneBlock[][];
  /** Spikes pass between jobs, so all must end an epoch before any starts the next. */
  synchronised: boolean;
}

/** Gives the fewest systems that fill whole vectors, where a system has these lanes in each population. */
const aligned = (lanes: number[], width: number): number =>
  [1, 2].find((systems) => lanes.every((count) => (systems * count) % width === 0)) ?? width;

function cut(from: number, to: number, size: number): { first: number; count: number }[] {
  return Array.from({ length: Math.ceil((to - from) / size) }, (_, i) => ({
    first: from + i * size,
    count: Math.min(size, to - from - i * size),
  }));
}

export function blocksOf(plan: NeuronPlan, threads: number): BlockSchedule {
  const { populations, clusters, projections, points, epoch } = plan;
  const width = VECTORS[plan.precision].lanes;
  const lanes = totalLanes(plan);
  const share = Math.ceil(lanes / width / (threads > 1 ? 4 * threads : 1));
  const vectors = Math.min(Math.max(share, BLOCK_VECTORS.least), BLOCK_VECTORS.most);
  const filling = (each: number[]): number => {
    const least = aligned(each, width);
    return least * Math.max(Math.floor((vectors * width) / (least * each.reduce((a, b) => a + b))), 1);
  };
  const ofPoints = (from: number, to: number): LaneBlock[] => [
    ...populations.flatMap(({ coupled, lanes: count }, population) => {
      const [first, end] = [from, to].map((point) => Math.ceil((point * (count / points)) / width));
      return coupled ? [] : cut(first, end, vectors).map((range) => ({ ...range, population }));
    }),
    ...clusters.flatMap(({ systems, parts }, cluster) => {
      const size = filling(parts.map(({ count }) => count));
      return cut(from * (systems / points), to * (systems / points), size).map((range) => ({ ...range, cluster }));
    }),
  ];
  const all = ofPoints(0, points);
  if (projections.length === 0) return { jobs: all.map((block) => [block]), synchronised: false };

  const ranges = cut(0, points, filling(populations.map((population) => population.lanes / points)));
  const worthwhile = Math.floor((lanes * epoch) / EPOCH_WORK);
  if (ranges.length >= Math.min(threads, worthwhile))
    return { jobs: ranges.map(({ first, count }) => ofPoints(first, first + count)), synchronised: false };
  // Several jobs for each thread balance the load, but they pay only if each is long.
  const jobs = Math.min(worthwhile >= 16 * threads ? 4 * threads : threads, worthwhile);
  const shares = cut(0, all.length, Math.ceil(all.length / jobs));
  return { jobs: shares.map(({ first, count }) => all.slice(first, first + count)), synchronised: shares.length > 1 };
}

/** Gives each population's range of cells in some consecutive blocks. Cells are numbered across all points. */
export function cellsIn({ populations, clusters, precision }: NeuronPlan, blocks: LaneBlock[]): number[][] {
  const ranges = populations.map(() => [0, 0]);
  for (const block of blocks) {
    const parts =
      'population' in block
        ? [{ population: block.population, count: VECTORS[precision].lanes }]
        : clusters[block.cluster].parts;
    for (const { population, count } of parts) {
      const { lanes, compartments } = populations[population];
      const [from, to] = [block.first, block.first + block.count].map((i) => Math.min(i * count, lanes) / compartments);
      ranges[population] = [ranges[population][1] > 0 ? ranges[population][0] : from, to];
    }
  }
  return ranges;
}
