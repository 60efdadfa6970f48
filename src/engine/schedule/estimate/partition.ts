/** Partitions points among workers of different speeds so that the last of them finishes soonest. */

/** A number of points that all have one size. */
export interface PointCount<Size> {
  resources: Size;
  count: number;
}

export interface PartitionWorker<Size> {
  /** The seconds until the worker can begin. */
  freeIn: number;
  /** The time that the worker needs for these points, or Infinity if it cannot run them. */
  seconds(resources: Size, count: number): number;
}

export interface PointPartition {
  /** The makespan: the time until the last worker is done. Points that no worker can run are left out. */
  seconds: number;
  /** For each worker, its number of points from each group. */
  counts: number[][];
}

/** With at most this many groups, a partition is found in about a millisecond. */
export const MOST_GROUPS = 32;

const BISECTIONS = 24;

/**
 * A much slower device gains little by finishing on time, and makes all the others wait if it is late. So its times
 * are taken as up to twice as long. `speed` is its share of the fastest device's speed.
 */
const safetyFactor = (speed: number): number => 1 + (1 - speed) ** 8;

/** Finds the largest count up to `most` that passes, by bisection. */
function largest(most: number, passes: (count: number) => boolean): number {
  if (passes(most)) return most;
  if (!passes(1)) return 0;
  let low = 1;
  let high = most;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** Bisects on the makespan, and packs greedily at each trial value (MULTIFIT). Groups should come largest first. */
export function partition<Size>(workers: PartitionWorker<Size>[], groups: PointCount<Size>[]): PointPartition {
  const rows = groups
    .map((group, index) => {
      const alone = workers.map((worker) => worker.seconds(group.resources, group.count));
      const order = [...workers.keys()]
        .filter((i) => alone[i] < Infinity)
        .sort((a, b) => alone[a] - alone[b] || workers[a].freeIn - workers[b].freeIn);
      const fastest = alone[order[0]];
      return { ...group, index, order, fastest, factors: alone.map((seconds) => safetyFactor(fastest / seconds)) };
    })
    .filter(({ order }) => order.length > 0)
    .sort((a, b) => a.order.length - b.order.length);

  /** Fills the fastest workers first, each up to the limit. Returns nothing if points are left over. */
  const pack = (limit: number): number[][] | undefined => {
    const counts = workers.map(() => groups.map(() => 0));
    const loads = workers.map(({ freeIn }) => freeIn);
    for (const { resources, count, index, order, factors } of rows) {
      let left = count;
      for (const i of order) {
        const seconds = (part: number): number => factors[i] * workers[i].seconds(resources, part);
        const part = left > 0 ? largest(left, (tried) => loads[i] + seconds(tried) <= limit) : 0;
        if (part === 0) continue;
        counts[i][index] = part;
        loads[i] += seconds(part);
        left -= part;
      }
      if (left > 0) return undefined;
    }
    return counts;
  };

  const latest = Math.max(0, ...workers.map(({ freeIn }) => freeIn));
  let low = 0;
  let high = rows.length > 0 ? 1.01 * rows.reduce((sum, { fastest }) => sum + fastest, latest) : 0;
  let counts = pack(high) ?? [];
  for (let i = 0; i < BISECTIONS && high > 0; i++) {
    const middle = (low + high) / 2;
    const found = pack(middle);
    if (found) high = middle;
    else low = middle;
    counts = found ?? counts;
  }
  return { seconds: high, counts };
}
