/** What a quantity that may vary in space offers, whether it is a constant, a formula or a file. */
import type { Quantity } from '../../schema/fields';
import type { Vector } from '../math/vectors';
import type { GridLine } from './grid';

/** Returns one value for the whole line, or an array with one for each node. The array is valid until the next call. */
export type Along = (line: GridLine) => number | Float64Array;

export interface SpatialProfile {
  quantity: Omit<Quantity, 'source'>;
  along: Along;
  /** The value at any place within the grid. A file is interpolated linearly. */
  at: (place: Vector) => number;
  /** The least and the greatest value, where they are known without a search. */
  bounds?: [number, number];
  /** The axes along which it varies. */
  axes: number[];
  /** Splits a formula, if it can, into a factor that varies only along an axis and one that does not. Neither is checked. */
  factors?: (axis: number) => SpatialProfile['at'][] | undefined;
}

export const isZero = ({ bounds }: SpatialProfile): boolean => bounds?.every((bound) => bound === 0) ?? false;

/** Returns a function that gives arrays of any length from one reused buffer. */
export function scratch(): (length: number) => Float64Array {
  let buffer = new Float64Array(0);
  return (length) => {
    if (buffer.length < length) buffer = new Float64Array(length);
    return buffer.length === length ? buffer : buffer.subarray(0, length);
  };
}
