/** A text table as an array, with one row for each first index. */
import { plural } from '../../format';
import { product } from '../../product';
import { formatShape, type ShapedArray } from '../binary/shape';
import { FileError } from '../error';
import { LIMITS } from '../limits';
import { countsUp } from '../table/header';
import { NumberReader } from '../table/numerals';
import { cellAt, cellsOf, numberColumns, readTable, tableText } from '../table';
import type { ArrayFormat, ArrayRequest } from './layout';
import { checkedOrder } from './transposed';

const TRUTH = /^(?:true|false)$/i;

/**
 * Drops a first row or column of coordinates from a mask of 0 and 1. Three rising values cannot be part of such a mask.
 */
function withoutCoordinates({ shape, values }: ShapedArray): ShapedArray {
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

/** `shape` is the expected shape, in the file's order of axes. A mask may have any shape. */
function readMatrix(bytes: Uint8Array, shape: number[], isMask: boolean): ShapedArray {
  const table = readTable(tableText(bytes, 'a table'), {
    knows: () => false,
    severalColumns: shape.length > 1 && shape.at(-1) === 2,
    // A first row of 0, 1, 2, … is a header if the rest has the expected size, or if this is a mask, whose values never
    // count up.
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

function readText(bytes: Uint8Array, { layout, gridShape, isMask }: ArrayRequest): ShapedArray {
  const wanted = layout.shape ?? gridShape;
  const inFileOrder = (shape: number[]): number[] => (layout.fastest === 'x' ? shape.toReversed() : shape);
  const { shape, values } = readMatrix(bytes, inFileOrder(wanted), isMask);
  // Only a flat list is reshaped, since reshaping a transposed 2D table would scramble it.
  const isFlat = wanted.length === 3 || (layout.shape !== undefined && (shape.length === 1 || wanted.length === 1));
  if (isFlat && values.length === product(wanted)) return checkedOrder({ shape: wanted, values }, layout);
  if (
    !layout.fastest &&
    shape[0] !== shape[1] &&
    formatShape(shape.toReversed()) === formatShape(wanted) &&
    shape.length > 1
  ) {
    throw new FileError(
      `It has ${plural(shape[0], 'row')} of ${plural(shape[1], 'value')}, where a row for each x would make ${plural(shape[1], 'row')}. If each row runs along x, set "fastest" to "x".${isMask ? ' To stretch it as it is, set it to "y".' : ''}`,
    );
  }
  return { shape: inFileOrder(shape), values };
}

export const TEXT_TABLE: ArrayFormat = {
  extensions: ['csv', 'tsv', 'txt'],
  limit: LIMITS.table,
  read: (bytes, request) => ({ ...readText(bytes, request), type: 'text' }),
};
