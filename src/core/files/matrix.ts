/** A text table as an array, with one row for each first index. */
import { product } from '../product';
import { counts } from './header';
import { NumberReader } from './numerals';
import type { Shaped } from './shape';
import { cellAt, cellsOf, numberColumns, readTable, tableText } from './table';

const TRUTH = /^(?:true|false)$/i;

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
  const isIndexed = isMask && all.length > 1 && table.lines.length > 2 && counts(cellsOf(table, all[0]));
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
  return { shape: columns.length === 1 || height === 1 ? [values.length] : [height, columns.length], values };
}
