/** Sorts spikes by point, time and lane, with a bucket sort that has about one bucket for each spike. */
import { Scratch } from '../../system/scratch';

/** Buckets up to this size are sorted by insertion. */
const SMALL_BUCKET = 32;

export interface SpikeList {
  points: Uint32Array;
  times: Float64Array;
  lanes: Uint32Array;
}

function listIn(scratch: Scratch, count: number): SpikeList {
  const buffer = scratch.take(16 * count);
  return {
    times: new Float64Array(buffer, 0, count),
    points: new Uint32Array(buffer, 8 * count, count),
    lanes: new Uint32Array(buffer, 12 * count, count),
  };
}

function sortByInsertion({ times, lanes }: SpikeList, from: number, to: number): void {
  for (let i = from + 1; i < to; i++) {
    const time = times[i];
    const lane = lanes[i];
    let k = i;
    for (; k > from && (times[k - 1] > time || (times[k - 1] === time && lanes[k - 1] > lane)); k--) {
      times[k] = times[k - 1];
      lanes[k] = lanes[k - 1];
    }
    times[k] = time;
    lanes[k] = lane;
  }
}

/** Cells that fire together crowd a bucket. If they fire at one time, only their lanes need sorting. */
function sortCrowded(list: SpikeList, from: number, to: number): void {
  const times = list.times.subarray(from, to);
  const lanes = list.lanes.subarray(from, to);
  if (times.every((time) => time === times[0])) {
    lanes.sort();
    return;
  }
  const order = Array.from(lanes.keys()).sort((a, b) => times[a] - times[b] || lanes[a] - lanes[b]);
  times.set(order.map((i) => times[i]));
  lanes.set(order.map((i) => lanes[i]));
}

/** Gives each spike its bucket, and counts the spikes of bucket b in `counts[b + 1]`. */
function countBuckets({ points, times }: SpikeList, each: number, buckets: Uint32Array, counts: Uint32Array): void {
  let earliest = Infinity;
  let latest = 0;
  for (let i = 0; i < buckets.length; i++) {
    if (times[i] < earliest) earliest = times[i];
    if (times[i] > latest) latest = times[i];
  }
  const scale = (each - 1) / (latest - earliest || 1);
  for (let i = 0; i < buckets.length; i++)
    counts[(buckets[i] = points[i] * each + (((times[i] - earliest) * scale) | 0)) + 1]++;
}

function scatter({ points, times, lanes }: SpikeList, buckets: Uint32Array, ends: Uint32Array, to: SpikeList): void {
  for (let bucket = 1; bucket < ends.length; bucket++) ends[bucket] += ends[bucket - 1];
  for (let i = 0; i < buckets.length; i++) {
    const place = ends[buckets[i]]++;
    to.points[place] = points[i];
    to.times[place] = times[i];
    to.lanes[place] = lanes[i];
  }
}

/** Sorts within the buckets of one point. One pass of insertion serves all small buckets, as no spike leaves its own. */
function sortBuckets(list: SpikeList, ends: Uint32Array, first: number, each: number): void {
  const start = first > 0 ? ends[first - 1] : 0;
  let from = start;
  for (let bucket = first; bucket < first + each; from = ends[bucket++])
    if (ends[bucket] - from > SMALL_BUCKET) sortCrowded(list, from, ends[bucket]);
  sortByInsertion(list, start, from);
}

export class SpikeSorter {
  private readonly given = new Scratch();
  private readonly ordered = new Scratch();
  private readonly tallies = new Scratch();

  /** Gives a list to fill, which is valid until the next call. */
  list(count: number): SpikeList {
    return listIn(this.given, count);
  }

  /** Gives the first `count` spikes of a list in order. The result is valid until the next call. */
  sorted(list: SpikeList, count: number, points: number): SpikeList {
    const sorted = listIn(this.ordered, count);
    if (count === 0) return sorted;
    const each = Math.ceil(count / points);
    const buffer = this.tallies.take(4 * (count + each * points + 1));
    const buckets = new Uint32Array(buffer, 0, count);
    const ends = new Uint32Array(buffer, 4 * count, each * points + 1).fill(0);
    countBuckets(list, each, buckets, ends);
    scatter(list, buckets, ends, sorted);
    for (let point = 0; point < points; point++) sortBuckets(sorted, ends, point * each, each);
    return sorted;
  }
}
