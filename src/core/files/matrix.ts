/** A text table as an array, with one row for each first index. */
import { product } from '../product';
import { FileError } from './error';
import { type Shaped } from './shape';
import { readTable, startsWithColumnNumbers } from './table';

export function readMatrix(bytes: Uint8Array, givenShape: number[] | undefined, gridShape: number[]): Shaped {
  const wanted = givenShape ?? gridShape;
  const table = readTable(bytes, { expectPairs: wanted.length > 1 && wanted.at(-1) === 2 });
  const { names, width } = table;
  if (names?.[0] === '') {
    throw new FileError('The first column has no heading, so it may hold row labels. Remove it, or give it a heading.');
  }
  // Only the count tells the header 0,1,2,… that pandas writes from a row of data.
  const numbered = startsWithColumnNumbers(table) && table.values.length - width === product(wanted);
  const values = table.values.subarray(numbered ? width : 0);
  const height = values.length / width;
  const own = width === 1 || height === 1 ? [values.length] : [height, width];
  // Pouring rows and columns into other rows and columns would scramble a transposed table.
  const flat = givenShape ? own.length === 1 || givenShape.length !== 2 : gridShape.length === 3;
  return { shape: flat && values.length === product(wanted) ? wanted : own, values };
}
