/**
 * Detects a flat array that was saved with x fastest (Fortran order). A medium is most alike between true neighbours,
 * so each test compares the roughness at the lag of a row in that order, `xRow`, with that at the lag of a row in C
 * order, `cRow`.
 */
import type { ShapedArray } from '../binary/shape';
import { FileError } from '../error';
import type { ArrayLayout } from './layout';

/** Fewer values may look transposed by chance. */
const MIN_VALUES = 256;
/** A large array is examined in full only if a sample of this many values looks transposed. */
const SAMPLE = 100_000;

type ValueByIndex = (i: number) => number;

/** The mean square difference of values that lie `lag` apart, at every `step`-th place. */
function roughness(at: ValueByIndex, count: number, lag: number, step: number, start = lag): number {
  let sum = 0;
  let pairs = 0;
  for (let i = start; i < count; i += step, pairs++) sum += (at(i) - at(i - lag)) ** 2;
  return sum / pairs;
}

/** Whether values repeat after `xRow` but not after half of it, so that rows of `cRow` would show stripes. */
function makesStripes(values: ArrayLike<number>, xRow: number, cRow: number, step: number): boolean {
  const [along, across, acrossC, halfway] = [1, xRow, cRow, xRow >> 1].map((lag) =>
    roughness((i) => values[i], values.length, lag, step),
  );
  return acrossC > 4 * Math.max(across, along) && halfway > 2 * across;
}

/**
 * Nearly flat layers make no stripes. They show instead as jumps at every `xRow`, with no extra jumps at every `cRow`.
 */
function jumpsAtEnds(values: ArrayLike<number>, xRow: number, cRow: number, step: number): boolean {
  const { length } = values;
  const at: ValueByIndex = (i) => values[i];
  const along = roughness(at, length, 1, step);
  const [ends, cEnds] = [xRow, cRow].map((size) => roughness(at, length, 1, size, size));
  if (!(ends > 1.2 * cEnds && ends > 4 * along) || (cEnds - along) / cRow > (1.2 * (ends - along)) / xRow) return false;
  // One odd value at the end of a row does not count: whole rows must differ, or many rows must end in a jump.
  let jumps = 0;
  for (let i = xRow; i < length; i += xRow) if ((values[i] - values[i - 1]) ** 2 > 4 * along) jumps++;
  if (jumps < length / xRow / 3 && roughness(at, length, xRow, step) < ends / 2) return false;
  // With each layer's mean taken out, the values must be no smoother in C order.
  const means = new Float64Array(length / xRow);
  for (let i = 0; i < length; i++) means[Math.floor(i / xRow)] += values[i] / xRow;
  const within: ValueByIndex = (i) => values[i] - means[Math.floor(i / xRow)];
  return roughness(within, length, cRow, step) + 1e-9 * ends >= 0.8 * roughness(within, length, xRow, step);
}

/**
 * Where `cRow` is a multiple of `xRow` there are no stripes, and the picture appears several times side by side. It
 * then repeats after `xRow` and no sooner, or its flat layers change as much within a `cRow` as between two.
 */
function repeatsWithinRows(values: ArrayLike<number>, xRow: number, cRow: number, step: number): boolean {
  if (cRow % xRow !== 0) return false;
  const at: ValueByIndex = (i) => values[i];
  const apart = (lag: number): number => roughness(at, values.length, lag, step);
  const across = apart(xRow);
  if ([2, 3, 5, 7].every((parts) => apart(Math.round(xRow / parts)) > 3 * across)) return true;
  const [ends, cEnds] = [xRow, cRow].map((size) => roughness(at, values.length, 1, size, size));
  const innerEnds = (ends * cRow - cEnds * xRow) / (cRow - xRow);
  return apart(cRow) > 1.5 * across && innerEnds > Math.max(4 * apart(1), across / 2) && innerEnds < 2 * across;
}

function looksTransposed({ shape, values }: ShapedArray): boolean {
  const axes = shape.filter((length) => length > 1);
  const first = axes[0];
  const last = axes[axes.length - 1];
  if (values.length < MIN_VALUES || first === last || axes.some((length) => length < 4)) return false;
  // In 3D each plane counts as a row.
  const xRow = values.length / last;
  const cRow = values.length / first;
  const isSuspect = (step: number): boolean =>
    makesStripes(values, xRow, cRow, step) ||
    jumpsAtEnds(values, xRow, cRow, step) ||
    repeatsWithinRows(values, xRow, cRow, step) ||
    (axes.length > 2 && (makesStripes(values, first, last, step) || repeatsWithinRows(values, first, last, step)));
  // The step is odd, so that the sample visits every column of a grid with even sides.
  const step = Math.floor(values.length / SAMPLE) | 1;
  return isSuspect(step) && (step === 1 || isSuspect(1));
}

/** Refuses values that look transposed, unless the experiment says which axis is fastest. */
export function checkedOrder(array: ShapedArray, { fastest }: ArrayLayout): ShapedArray {
  if (fastest || !looksTransposed(array)) return array;
  throw new FileError(
    `Its values look as if x runs fastest, as MATLAB and Fortran save them. If so, set "fastest" to "x". If the last axis runs fastest, set it to "${'xyz'.charAt(array.shape.length - 1)}".`,
  );
}
