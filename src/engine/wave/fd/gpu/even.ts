/** Fills the sheet `even`: for each cache line of the stiffness, its value if it has only one, and otherwise 0. */
import type { WavePlan } from '../../../../core/wave/plan';
import { LINE_VALUES, type Layout } from '../layout';
import type { Piece } from '../paint';

/** Looking a cache line up delays reading it, which pays only if most need not be read. In 1D none is read twice. */
export const hasEvenRegions = ({ grid, lanes }: WavePlan): boolean =>
  grid.axes.length > 1 && lanes.every(({ medium }) => medium.isPiecewiseConstant);

/** A line that lies across two pieces is left at 0. */
function surveyed({ buffer, offset, values }: Piece, origin: number): Piece {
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

export function* withEvenLines({ sheets }: Layout, medium: Iterable<Piece>): Generator<Piece> {
  for (const piece of medium) {
    yield piece;
    if ('even' in sheets && piece.offset < sheets.stiffness.length) yield surveyed(piece, sheets.even.origin);
  }
}
