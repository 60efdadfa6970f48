/** Fills the array `homogeneous`: for each cache line of the stiffness, its value if it has only one, and otherwise 0. */
import type { WavePlan } from '../../../../core/wave/plan';
import { LINE_VALUES, type FdLayout } from '../layout';
import type { FdPiece } from '../rasterise';

/**
 * Whether to use that array. The look-up delays a read, so it pays only if most reads are saved. A 1D grid reads its
 * medium only once.
 */
export const hasHomogeneousRegions = ({ grid, members }: WavePlan): boolean =>
  grid.axes.length > 1 && members.every(({ medium }) => medium.isPiecewiseConstant);

/** A cache line that lies across two pieces is left at 0. */
function homogeneousLinesOf({ buffer, offset, values }: FdPiece, origin: number): FdPiece {
  const first = Math.ceil(offset / LINE_VALUES);
  const found = new Float32Array(Math.max(Math.floor((offset + values.length) / LINE_VALUES) - first, 0));
  for (let line = 0, from = first * LINE_VALUES - offset; line < found.length; line++, from += LINE_VALUES) {
    const value = values[from];
    let at = from + LINE_VALUES - 1;
    while (at > from && values[at] === value) at--;
    if (at === from) found[line] = value;
  }
  return { buffer, offset: origin + first, values: found };
}

export function* withHomogeneousLines({ arrays }: FdLayout, medium: Iterable<FdPiece>): Generator<FdPiece> {
  for (const piece of medium) {
    yield piece;
    if ('homogeneous' in arrays && piece.offset < arrays.stiffness.length)
      yield homogeneousLinesOf(piece, arrays.homogeneous.origin);
  }
}
