/** Assigns a sweep's points to shards. Every machine works this out alone, and comes to the same answer. */
import type { Loaded } from '../../../core/experiment/load';
import type { LaunchGroup, Workload } from '../../../core/experiment/launch-groups';
import { weightedWork } from '../../../core/experiment/model';

export const MAX_SHARDS = 1_000_000;

export interface Shard {
  /** The shard's number, from 1 to `count`. */
  index: number;
  count: number;
}

/**
 * Returns a function that adds work to the shard with the least so far, and returns its index from 0. The shards form a
 * binary heap.
 */
function leastLoaded(count: number): (work: number) => number {
  const loads = new Float64Array(count);
  const heap = Uint32Array.from({ length: count }, (_, shard) => shard);
  const before = (a: number, b: number): boolean => loads[a] < loads[b] || (loads[a] === loads[b] && a < b);
  return (work) => {
    const shard = heap[0];
    loads[shard] += work;
    let at = 0;
    for (let child = 1; child < count; at = child, child = 2 * at + 1) {
      if (child + 1 < count && before(heap[child + 1], heap[child])) child++;
      if (before(shard, heap[child])) break;
      heap[at] = heap[child];
    }
    heap[at] = shard;
    return shard;
  };
}

const longestFirst = (launchGroups: LaunchGroup[]): LaunchGroup[] =>
  launchGroups.toSorted((a, b) => weightedWork(b.resources) - weightedWork(a.resources));

/**
 * Returns the number of each point's shard, by the longest-processing-time rule: the longest points go first, so that
 * the short ones even out the rest. Equal points go round-robin, which also spreads what no estimate sees, such as the
 * spikes at the strong end of an axis.
 */
export function assignShards({ experiment, launchGroups }: Workload, count: number): Uint32Array {
  const assign = leastLoaded(Math.min(count, experiment.points));
  const indices = new Uint32Array(experiment.points);
  for (const { points, resources } of longestFirst(launchGroups))
    for (const point of points) indices[point] = assign(weightedWork(resources)) + 1;
  return indices;
}

/** Keeps the points that an assignment gives to the shard with this number. */
export function assignedTo(loaded: Loaded, assignment: Uint32Array, index: number): Loaded {
  const launchGroups = longestFirst(loaded.launchGroups).map((group) => ({
    ...group,
    points: group.points.filter((point) => assignment[point] === index),
  }));
  return { ...loaded, launchGroups: launchGroups.filter(({ points }) => points.length > 0) };
}

export const pointsOfShard = (loaded: Loaded, { index, count }: Shard): Loaded =>
  assignedTo(loaded, assignShards(loaded, count), index);

/** Formats ascending numbers with consecutive ones joined: 1-3, 7. */
export function ranges(numbers: number[]): string[] {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (last?.[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([from, to]) => (from === to ? `${from}` : `${from}-${to}`));
}

const RANGES_SHOWN = 20;

/** Names shards for a sentence: 'shard 4', or 'shards 1-3, 7'. */
export function shardList(indices: number[]): string {
  const runs = ranges(indices);
  const more = runs.length > RANGES_SHOWN ? `, … (${indices.length} in all)` : '';
  return `shard${indices.length === 1 ? '' : 's'} ${runs.slice(0, RANGES_SHOWN).join(', ')}${more}`;
}
