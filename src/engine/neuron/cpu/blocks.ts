/** Divides a launch into blocks of lanes for threads. Results do not depend on the division. */
import type { NeuronPlan } from '../../../core/neuron/plan';
import { VECTORS } from '../../compiler/wat';
import { totalLanes } from '../batch';
import { systemsPerGroup, vectorsPerGroup, type LaneMap } from './lane-map';

/** A block has enough vectors to hide latency, and few enough for the first-level cache. */
const BLOCK_VECTORS = { least: 8, most: 64 };
/** Below this many lane-steps for each thread in an epoch, a barrier after each epoch costs more than threads gain. */
const EPOCH_WORK = 1000;

/** A block is a range of vectors of an uncoupled zone, or a range of a cluster's groups of systems. */
export type LaneBlock = { first: number; count: number } & ({ zone: number } | { cluster: number });

export interface BlockSchedule {
  /** One thread takes the blocks of a job in turn. */
  jobs: LaneBlock[][];
  /** Spikes pass between jobs, so all must end an epoch before any starts the next. */
  synchronised: boolean;
}

function cut(from: number, to: number, size: number): { first: number; count: number }[] {
  return Array.from({ length: Math.ceil((to - from) / size) }, (_, i) => ({
    first: from + i * size,
    count: Math.min(size, to - from - i * size),
  }));
}

export function blocksOf(plan: NeuronPlan, maps: LaneMap[], threads: number): BlockSchedule {
  const { zones, clusters, projections, points, epoch } = plan;
  const width = VECTORS[plan.precision].lanes;
  const lanes = totalLanes(plan);
  const share = Math.ceil(lanes / width / (threads > 1 ? 4 * threads : 1));
  const vectors = Math.min(Math.max(share, BLOCK_VECTORS.least), BLOCK_VECTORS.most);
  const ofPoints = (from: number, to: number): LaneBlock[] => [
    ...zones.flatMap(({ coupled, lanes: count }, zone) => {
      const [first, end] = [from, to].map((point) => Math.ceil((point * (count / points)) / width));
      return coupled ? [] : cut(first, end, vectors).map((range) => ({ ...range, zone }));
    }),
    ...clusters.flatMap(({ systems, parts, attachments }, cluster) => {
      const [first, end] = [from, to].map((point) =>
        Math.ceil((point * (systems / points)) / systemsPerGroup(maps[parts[0].zone])),
      );
      const each = [...parts, ...attachments].reduce((sum, { zone }) => sum + vectorsPerGroup(maps[zone]), 0);
      return cut(first, end, Math.max(Math.floor(vectors / each), 1)).map((range) => ({ ...range, cluster }));
    }),
  ];
  const all = ofPoints(0, points);
  if (projections.length === 0) return { jobs: all.map((block) => [block]), synchronised: false };

  // A range of points must end where a vector does.
  const sharing = zones.flatMap((zone, i) =>
    !zone.coupled ? zone.lanes / points : maps[i].interleaved ? maps[i].systems / points : [],
  );
  const least = [1, 2].find((count) => sharing.every((each) => (count * each) % width === 0)) ?? width;
  const ranges = cut(0, points, least * Math.max(Math.floor((vectors * width) / ((least * lanes) / points)), 1));
  const worthwhile = Math.floor((lanes * epoch) / EPOCH_WORK);
  if (ranges.length >= Math.min(threads, worthwhile))
    return { jobs: ranges.map(({ first, count }) => ofPoints(first, first + count)), synchronised: false };
  // Several jobs for each thread balance the load, but they pay only if each is long.
  const jobs = Math.min(worthwhile >= 16 * threads ? 4 * threads : threads, worthwhile);
  const shares = cut(0, all.length, Math.ceil(all.length / jobs));
  return { jobs: shares.map(({ first, count }) => all.slice(first, first + count)), synchronised: shares.length > 1 };
}

/** Gives each zone's range of cells in some consecutive blocks. Cells are numbered across all points. */
export function cellsIn({ zones, clusters }: NeuronPlan, maps: LaneMap[], blocks: LaneBlock[]): number[][] {
  const ranges = zones.map(() => [0, 0]);
  for (const block of blocks) {
    const parts =
      'zone' in block
        ? [{ zone: block.zone, count: maps[block.zone].width }]
        : [...clusters[block.cluster].parts, ...clusters[block.cluster].attachments];
    for (const { zone, count } of parts) {
      const { lanes, compartments } = zones[zone];
      const each = count * systemsPerGroup(maps[zone]);
      const [from, to] = [block.first, block.first + block.count].map((i) => Math.min(i * each, lanes) / compartments);
      ranges[zone] = [ranges[zone][1] > 0 ? ranges[zone][0] : from, to];
    }
  }
  return ranges;
}
