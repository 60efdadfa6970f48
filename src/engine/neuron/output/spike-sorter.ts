/**
 * Sorts spikes by point, time and lane, with a bucket sort that has about one bucket for each spike. Each long loop ends
 * its function: V8 compiles such a loop while it first runs, and would leave the compiled code at whatever follows it.
 */
import { Scratch } from '../../system/scratch';

/** Buckets up to this size are sorted by insertion. */
const SMALL_BUCKET = 32;

export interface SpikeList {
  times: Float64Array;
  lanes: Uint32Array;
}

export interface UnsortedSpikes extends SpikeList {
  /** The sorter writes over these. */
  points: Uint32Array;
  /** No time lies outside these two. */
  span: Float64Array;
}

export interface SortedSpikes extends SpikeList {
  /** The place after the last spike of each point. */
  ends: Uint32Array;
}

const listIn = (buffer: ArrayBuffer, count: number): SpikeList => ({
  times: new Float64Array(buffer, 0, count),
  lanes: new Uint32Array(buffer, 8 * count, count),
});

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

/** Replaces each spike's point by its bucket, and counts the spikes of each bucket. */
function countBuckets({ points, times, span }: UnsortedSpikes, count: number, each: number, counts: Uint32Array): void {
  const earliest = span[0];
  const scale = (each - 1) / (span[1] - earliest || 1);
  for (let i = 0; i < count; i++)
    counts[(points[i] = Math.imul(points[i], each) + (((times[i] - earliest) * scale) | 0))]++;
}

/** Replaces each bucket's count by its first place, and lists the first place and the count of those that are crowded. */
function placeBuckets(counts: Uint32Array, crowded: number[][]): void {
  for (let bucket = 0, place = 0; bucket < counts.length; bucket++) {
    const count = counts[bucket];
    if (count > SMALL_BUCKET) crowded.push([place, count]);
    counts[bucket] = place;
    place += count;
  }
}

function scatter(from: UnsortedSpikes, places: Uint32Array, { times, lanes }: SpikeList): void {
  const { points: buckets, times: givenTimes, lanes: givenLanes } = from;
  for (let i = 0; i < times.length; i++) {
    const place = places[buckets[i]]++;
    times[place] = givenTimes[i];
    lanes[place] = givenLanes[i];
  }
}

export class SpikeSorter {
  private readonly given = new Scratch();
  private readonly ordered = new Scratch();
  private readonly tallies = new Scratch();

  /** Gives a list to fill, which is valid until the next call. */
  list(count: number): UnsortedSpikes {
    const buffer = this.given.take(16 * count);
    const points = new Uint32Array(buffer, 12 * count, count);
    return { ...listIn(buffer, count), points, span: Float64Array.of(Infinity, 0) };
  }

  /** Gives the first `count` spikes of a list in order. The result is valid until the next call. */
  sorted(list: UnsortedSpikes, count: number, points: number): SortedSpikes {
    const sorted = listIn(this.ordered.take(12 * count), count);
    if (count === 0) return { ...sorted, ends: new Uint32Array(0) };
    const each = Math.ceil(count / points);
    const places = new Uint32Array(this.tallies.take(4 * each * points), 0, each * points).fill(0);
    const crowded: number[][] = [];
    countBuckets(list, count, each, places);
    placeBuckets(places, crowded);
    scatter(list, places, sorted);
    for (const [first, length] of crowded) sortCrowded(sorted, first, first + length);
    // One pass of insertion serves all the small buckets of a point, as no spike leaves its own.
    for (let point = 0, from = 0; point < points; point++) {
      places[point] = places[(point + 1) * each - 1];
      sortByInsertion(sorted, from, (from = places[point]));
    }
    return { ...sorted, ends: places.subarray(0, points) };
  }
}
