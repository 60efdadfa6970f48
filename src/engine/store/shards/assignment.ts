/** Which points of a sweep a shard runs. Every machine works this out alone, and comes to the same answer. */
import type { Loaded } from '../../../core/experiment/load';
import type { LaunchGroup, Workload } from '../../../core/experiment/launch-groups';
import { weightedWork } from '../../../core/experiment/model';

export const MAX_SHARDS = 1_000_000;

export interface Shard {
  /** From 1 to `count`. */
  index: number;
  count: number;
}

/** Gives each piece of work to the shard that has the least so far, and says which that is, from 0. */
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
 * Gives the index of each point's shard.
 *
 * The longest points are dealt first, so that the short ones even out the rest. Equal points go round in turn,
 * which also spreads what no estimate sees, such as the spikes at the strong end of an axis.
 */
export function assignShards({ experiment, launchGroups }: Workload, count: number): Uint32Array {
  const deal = leastLoaded(Math.min(count, experiment.points));
  const indices = new Uint32Array(experiment.points);
  for (const { points, resources } of longestFirst(launchGroups))
    for (const point of points) indices[point] = deal(weightedWork(resources)) + 1;
  return indices;
}

/** The points that a deal gives to the shard with this index. */
export function assignedTo(loaded: Loaded, deal: Uint32Array, index: number): Loaded {
  const launchGroups = longestFirst(loaded.launchGroups).map((shape) => ({
    ...shape,
    points: shape.points.filter((point) => deal[point] === index),
  }));
  return { ...loaded, launchGroups: launchGroups.filter(({ points }) => points.length > 0) };
}

export const pointsOfShard = (loaded: Loaded, { index, count }: Shard): Loaded =>
  assignedTo(loaded, assignShards(loaded, count), index);

/** Ascending numbers, with runs joined: 1-3, 7. */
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

/** For a sentence: 'shard 4', or 'shards 1-3, 7'. */
export function shardList(indices: number[]): string {
  const runs = ranges(indices);
  const more = runs.length > RANGES_SHOWN ? `, … (${indices.length} in all)` : '';
  return `shard${indices.length === 1 ? '' : 's'} ${runs.slice(0, RANGES_SHOWN).join(', ')}${more}`;
}
