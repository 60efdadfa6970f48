/** A text table as an array, with one row for each first index. */
import { product } from '../../product';
import { countsUp } from '../table/header';
import { NumberReader } from '../table/numerals';
import type { Shaped } from './shape';
import { cellAt, cellsOf, numberColumns, readTable, tableText } from '../table';

const TRUTH = /^(?:true|false)$/i;

/** Leaves out a first row or column of coordinates beside a mask of 0 and 1. They rise, as 0 and 1 cannot for long. */
function withoutCoordinates({ shape, values }: Shaped): Shaped {
  if (shape.length < 2) return { shape, values };
  const [height, width] = shape;
  const rises = (count: number, stride: number): boolean =>
    count > 2 &&
    Array.from({ length: count - 1 }, (_, i) => (i + 1) * stride).every((i) => values[i] > values[i - stride]);
  const top = Number(rises(width, 1));
  const left = Number(rises(height, width));
  if (top + left === 0) return { shape, values };
  const inner = values.filter((_, i) => i >= top * width && i % width >= left);
  const isBinary = inner.every((value) => value === 0 || value === 1);
  return isBinary ? { shape: [height - top, width - left], values: inner } : { shape, values };
}

/** `shape` is what is expected, in the file's order of axes. A mask may have any other, and holds labels or True and False. */
export function readMatrix(bytes: Uint8Array, shape: number[], isMask: boolean): Shaped {
  const table = readTable(tableText(bytes, 'a table'), {
    knows: () => false,
    severalColumns: shape.length > 1 && shape.at(-1) === 2,
    // Only the count tells the numbers of columns from data, but no mask counts up along its edge.
    isNumbered: (first, next, rows) =>
      (first[0] === '0' && rows * first.length === product(shape)) ||
      (isMask && (first.length > 2 || TRUTH.test(next[0]))),
  });
  const all = numberColumns(table);
  const isIndexed = isMask && all.length > 1 && table.lines.length > 2 && countsUp(cellsOf(table, all[0]));
  const columns = isIndexed ? all.slice(1) : all;
  const height = table.lines.length;
  const values = new Float64Array(height * columns.length);
  const reader = new NumberReader();
  let next = 0;
  for (let row = 0; row < height; row++) {
    for (const column of columns) {
      const cell = cellAt(table, row, column);
      values[next++] =
        isMask && TRUTH.test(cell) ? Number(cell.length === 4) : reader.read(cell, table.lines[row], column.index + 1);
    }
  }
  reader.checkMarks(table.separator);
  const array = { shape: columns.length === 1 || height === 1 ? [values.length] : [height, columns.length], values };
  return isMask ? withoutCoordinates(array) : array;
}
