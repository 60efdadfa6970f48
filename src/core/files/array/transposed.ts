/**
 * Tells that a flat array was saved with x fastest. Read so, its neighbours along the slower axes lie other distances
 * apart than they do with the last axis fastest, and a medium is more alike between true neighbours.
 */
import type { Shaped } from '../binary/shape';
import { FileError } from '../error';
import type { ArrayLayout } from './layout';

/** Fewer values may look transposed by chance. */
const MIN_VALUES = 256;
/** A large array is looked at in full only if a sample of this many values is suspect. */
const SAMPLE = 100_000;

type ValueByIndex = (i: number) => number;

/** The mean square difference of values that lie `lag` apart, at every `step`-th place. */
function roughness(at: ValueByIndex, count: number, lag: number, step: number, start = lag): number {
  let sum = 0;
  let pairs = 0;
  for (let i = start; i < count; i += step, pairs++) sum += (at(i) - at(i - lag)) ** 2;
  return sum / pairs;
}

/** Values repeat after a `row`, and not after half of one. Cut into `usual` rows, they would make stripes. */
function makesStripes(values: ArrayLike<number>, row: number, usual: number, step: number): boolean {
  const [along, across, acrossUsual, halfway] = [1, row, usual, row >> 1].map((lag) =>
    roughness((i) => values[i], values.length, lag, step),
  );
  return acrossUsual > 4 * Math.max(across, along) && halfway > 2 * across;
}

/** Layers that are nearly flat make no stripes. They show by jumps at the ends of their rows, and at no usual row's but these. */
function jumpsAtEnds(values: ArrayLike<number>, row: number, usual: number, step: number): boolean {
  const { length } = values;
  const at: ValueByIndex = (i) => values[i];
  const along = roughness(at, length, 1, step);
  const [ends, usualEnds] = [row, usual].map((size) => roughness(at, length, 1, size, size));
  if (!(ends > 1.2 * usualEnds && ends > 4 * along) || (usualEnds - along) / usual > (1.2 * (ends - along)) / row)
    return false;
  // A speck at the end of one row is no such jump: whole rows differ, or many rows end in one.
  let jumps = 0;
  for (let i = row; i < length; i += row) if ((values[i] - values[i - 1]) ** 2 > 4 * along) jumps++;
  if (jumps < length / row / 3 && roughness(at, length, row, step) < ends / 2) return false;
  // What lies within the layers must be no smoother when read the usual way.
  const means = new Float64Array(length / row);
  for (let i = 0; i < length; i++) means[Math.floor(i / row)] += values[i] / row;
  const within: ValueByIndex = (i) => values[i] - means[Math.floor(i / row)];
  return roughness(within, length, usual, step) + 1e-9 * ends >= 0.8 * roughness(within, length, row, step);
}

/**
 * Where a `usual` row holds a whole number of rows, there are no stripes: the picture stands side by side with itself.
 * It then repeats after a `row` and no sooner, or its flat layers change as often within a usual row as between two.
 */
function repeatsWithinRows(values: ArrayLike<number>, row: number, usual: number, step: number): boolean {
  if (usual % row !== 0) return false;
  const at: ValueByIndex = (i) => values[i];
  const apart = (lag: number): number => roughness(at, values.length, lag, step);
  const across = apart(row);
  if ([2, 3, 5, 7].every((parts) => apart(Math.round(row / parts)) > 3 * across)) return true;
  const [ends, usualEnds] = [row, usual].map((size) => roughness(at, values.length, 1, size, size));
  const innerEnds = (ends * usual - usualEnds * row) / (usual - row);
  return apart(usual) > 1.5 * across && innerEnds > Math.max(4 * apart(1), across / 2) && innerEnds < 2 * across;
}

function looksTransposed({ shape, values }: Shaped): boolean {
  const axes = shape.filter((length) => length > 1);
  const [first, last] = [axes[0], axes[axes.length - 1]];
  if (values.length < MIN_VALUES || first === last || axes.some((length) => length < 4)) return false;
  // In 3D the planes are looked at as rows.
  const [row, usual] = [values.length / last, values.length / first];
  const isSuspect = (step: number): boolean =>
    makesStripes(values, row, usual, step) ||
    jumpsAtEnds(values, row, usual, step) ||
    repeatsWithinRows(values, row, usual, step) ||
    (axes.length > 2 && (makesStripes(values, first, last, step) || repeatsWithinRows(values, first, last, step)));
  // An odd step does not keep to a few columns of a grid with even sides.
  const step = Math.floor(values.length / SAMPLE) | 1;
  return isSuspect(step) && (step === 1 || isSuspect(1));
}

/** Refuses values that look transposed, unless the experiment says which axis is fastest. */
export function checkedOrder(array: Shaped, { fastest }: ArrayLayout): Shaped {
  if (fastest || !looksTransposed(array)) return array;
  throw new FileError(
    `Its values look as if x runs fastest, as MATLAB and Fortran save them. If so, set "fastest" to "x". If the last axis runs fastest, set it to "${'xyz'.charAt(array.shape.length - 1)}".`,
  );
}
