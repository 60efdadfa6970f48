/** Shares waiting points among devices so that the last of them finishes soonest. */
import type { ResourceEstimate } from '../../../core/experiment/model';

/** Points of one shape. */
export interface Lot {
  resources: ResourceEstimate;
  count: number;
}

export interface Taker {
  /** Seconds until it can begin. */
  freeIn: number;
  /** Infinity for points that it cannot run. */
  seconds(resources: ResourceEstimate, count: number): number;
}

export interface Plan {
  /** Until the last lot is done. Lots that nobody can run are left out. */
  seconds: number;
  /** For each taker, its part of each lot. */
  counts: number[][];
}

/** The lots that one plan should have at most, to be made in about a millisecond. */
export const MOST_LOTS = 32;
const HALVINGS = 24;

/**
 * A much slower device gains little by finishing on time, and costs all the others their wait if it is late.
 * So its times are taken as up to twice as long, and those of a device near the fastest as they are.
 */
const caution = (speed: number): number => 1 + (1 - speed) ** 8;

/** The largest count up to `most` that passes. */
function largest(most: number, passes: (count: number) => boolean): number {
  if (passes(most)) return most;
  if (!passes(1)) return 0;
  let [low, high] = [1, most];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** Lots should come largest first. */
export function plan(takers: Taker[], lots: Lot[]): Plan {
  const rows = lots
    .map((lot, index) => {
      const alone = takers.map((taker) => taker.seconds(lot.resources, lot.count));
      const order = [...takers.keys()]
        .filter((i) => alone[i] < Infinity)
        .sort((a, b) => alone[a] - alone[b] || takers[a].freeIn - takers[b].freeIn);
      return {
        ...lot,
        index,
        order,
        fastest: alone[order[0]],
        factors: alone.map((s) => caution(alone[order[0]] / s)),
      };
    })
    .filter(({ order }) => order.length > 0)
    .sort((a, b) => a.order.length - b.order.length);

  /** Fills the fastest takers first, each up to the limit. */
  const within = (limit: number): number[][] | undefined => {
    const counts = takers.map(() => lots.map(() => 0));
    const loads = takers.map(({ freeIn }) => freeIn);
    for (const { resources, count, index, order, factors } of rows) {
      let left = count;
      for (const i of order) {
        const seconds = (part: number): number => factors[i] * takers[i].seconds(resources, part);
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

  const latest = Math.max(0, ...takers.map(({ freeIn }) => freeIn));
  let [low, high] = [0, rows.length > 0 ? 1.01 * rows.reduce((sum, { fastest }) => sum + fastest, latest) : 0];
  let counts = within(high) ?? [];
  for (let i = 0; i < HALVINGS && high > 0; i++) {
    const middle = (low + high) / 2;
    const found = within(middle);
    if (found) [high, counts] = [middle, found];
    else low = middle;
  }
  return { seconds: high, counts };
}
