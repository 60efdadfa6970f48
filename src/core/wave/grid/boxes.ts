/** Boxes of a grid's cells. On a periodic axis a box may pass either end, and goes on at the other. */
import { product } from '../../product';
import { eachCombination, range } from '../../range';
import type { Grid, GridAxis } from './grid';

/** A half-open range of cells. */
export type CellRange = [from: number, to: number];
/** A range of cells for each axis. */
export type CellBox = CellRange[];

export const wholeBox = ({ axes }: Grid): CellBox => axes.map(({ cells }) => [0, cells]);
export const sizesOf = (box: CellBox): number[] => box.map(([from, to]) => to - from);
export const volumeOf = (box: CellBox): number => product(sizesOf(box));

/** The multiples of a periodic axis's length by which the grid's cells must be shifted to reach a range. */
export function shiftsOf({ low, cells }: GridAxis, [from, to]: CellRange): number[] {
  if (low !== 'periodic') return [0];
  const first = Math.floor(from / cells);
  return range(Math.ceil(to / cells) - first, first * cells, cells);
}

/**
 * The parts of `box` that are periodic images of cells of `within`, which passes no end. Each part lies `shift` beyond
 * those cells.
 */
export function overlapsOf({ axes }: Grid, box: CellBox, within: CellBox): { box: CellBox; shift: number[] }[] {
  const found: { box: CellBox; shift: number[] }[] = [];
  eachCombination(
    axes.map((axis, a) => shiftsOf(axis, box[a])),
    (shift) => {
      const common = box.map(([from, to], a): CellRange => {
        return [Math.max(from, within[a][0] + shift[a]), Math.min(to, within[a][1] + shift[a])];
      });
      if (common.every(([from, to]) => from < to)) found.push({ box: common, shift: [...shift] });
    },
  );
  return found;
}
