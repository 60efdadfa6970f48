/**
 * Time skewing by split (trapezoid) tiling. The outer dimension is cut into slices, each of which reads only its two
 * neighbours, and the slices form a ring. A band of slices takes several steps while it is in cache, with one slice
 * fewer at each end in every step. Then the wedges between the bands catch up.
 */
import { product } from '../../../../core/product';
import { range, roundUp } from '../../../../core/range';
import { VECTOR } from '../../../../core/wave/math/floats';
import type { DriverCalls } from '../../method/cpu-block';
import type { ExchangeInterval } from '../../method/method';
import type { FdLayout } from '../layout';

/** A slice of this many cells is enough work to hide the cost of the calls around it. */
const SLICE_CELLS = 4096;
/** A band of fewer cells than this is not worth a thread. */
const BAND_CELLS = 12_000;
const OWN_CACHE_BYTES = 2 ** 20;
const SHARED_CACHE_BYTES = 2 ** 22;
const MAX_DEPTH = 16;

export const WHOLE = 0;
export const BAND = 1;
const WEDGE = 2;

export interface Tiling {
  /** The outer cell at which each slice begins, and at which the last ends. */
  slices: number[];
  /** The slice at which each band begins, and at which the last ends. */
  bands: number[];
  /** The steps that a band takes at a time. */
  depth: number;
  threads: number;
}

export function tilingOf(
  { dims, outer, lengths, scheme }: FdLayout,
  word: number,
  members: number,
  allThreads: number,
): Tiling {
  const { count } = dims[outer];
  const cells = product(dims.map((dim) => dim.count));
  const width = roundUp(Math.max(scheme.order / 2, (SLICE_CELLS * count) / cells), outer === 2 ? VECTOR : 2);
  const slices = Math.max(Math.floor(count / width), 1);
  const sliceBytes = (word * (2 * lengths.pressure + lengths.state + lengths.medium)) / slices;
  const cached = Math.max(OWN_CACHE_BYTES / sliceBytes, Math.min(SHARED_CACHE_BYTES / sliceBytes, MAX_DEPTH / 2), 1);

  const threads = Math.max(Math.min(allThreads, Math.floor((cells * members) / BAND_CELLS)), 1);
  // More bands than threads balance the load, as long as each band stays much longer than its wedge.
  const spare = Math.min(Math.max(Math.floor(slices / (16 * cached * threads)), 1), 4);
  const wanted = threads === 1 || members >= 4 * threads ? 1 : Math.min(threads * spare, Math.ceil(cells / BAND_CELLS));
  // Slices that are too large for skewing have no wedges. Each is then a band, which evens out their unequal costs.
  const bands = wanted > 1 && cached < 2 ? slices : Math.max(Math.min(wanted, Math.floor(slices / 2)), 1);
  return {
    slices: [...range(slices, 0, width), count],
    bands: range(bands + 1).map((band) => Math.round((band * slices) / bands)),
    depth: Math.floor(Math.min(cached, MAX_DEPTH, Math.floor(slices / bands) / 2 + 1)),
    threads: Math.min(threads, bands * members),
  };
}

const CALL_WIDTH = 7;

/** The driver's calls for an interval, and how many must have ended before each. */
export function callsOf(
  { bands, depth }: Tiling,
  members: number,
  { start, from: first, to: end }: ExchangeInterval,
): DriverCalls {
  if (bands.length === 2)
    return {
      width: CALL_WIDTH,
      calls: Int32Array.from(range(members).flatMap((member) => [0, WHOLE, member, 0, start, first, end])),
    };
  const calls: number[] = [];
  const after: number[] = [];
  for (let from = first; from < end; from += depth) {
    const to = Math.min(from + depth, end);
    for (const part of to - from > 1 ? [BAND, WEDGE] : [BAND]) {
      const ended = after.length;
      for (let member = 0; member < members; member++) {
        for (let band = 0; band < bands.length - 1; band++) {
          calls.push(0, part, member, band, start, from, to);
          after.push(ended);
        }
      }
    }
  }
  return { width: CALL_WIDTH, calls: Int32Array.from(calls), after: Int32Array.from(after) };
}
