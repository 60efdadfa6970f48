/** An array of numbers from a file of any supported format. */
import { plural } from '../../format';
import { product } from '../../product';
import { FileError } from '../error';
import { formatOf } from '../formats';
import { checkSize, LIMITS } from '../limits';
import { readMatrix } from './text';
import { readNpy } from './npy';
import { readPng } from './png';
import { readRaw, type RawType } from './raw';
import { indexAt, showShape, toCOrder, type Shaped } from './shape';
import { looksTransposed } from './transposed';

export { RAW_TYPES } from './raw';

/** In C order. `values` may share the memory of the bytes that it was read from. */
export interface DataArray {
  shape: number[];
  values: ArrayLike<number>;
  least: number;
  most: number;
}

export interface ArrayLayout {
  shape?: number[];
  type?: RawType;
  fastest?: 'x' | 'y' | 'z';
}

function readText(bytes: Uint8Array, given: ArrayLayout, gridShape: number[], isMask: boolean): Shaped {
  const wanted = given.shape ?? gridShape;
  const inFileOrder = (shape: number[]): number[] => (given.fastest === 'x' ? shape.toReversed() : shape);
  const { shape, values } = readMatrix(bytes, inFileOrder(wanted), isMask);
  // Pouring rows and columns into other rows and columns would scramble a transposed table.
  const isFlat = wanted.length === 3 || (given.shape !== undefined && (shape.length === 1 || wanted.length === 1));
  if (isFlat && values.length === product(wanted)) return checkedOrder({ shape: wanted, values }, given);
  if (
    !given.fastest &&
    shape[0] !== shape[1] &&
    showShape(shape.toReversed()) === showShape(wanted) &&
    shape.length > 1
  ) {
    throw new FileError(
      `It has ${plural(shape[0], 'row')} of ${plural(shape[1], 'value')}, where a row for each x would make ${plural(shape[1], 'row')}. If each row runs along x, set "fastest" to "x".${isMask ? ' To stretch it as it is, set it to "y".' : ''}`,
    );
  }
  return { shape: inFileOrder(shape), values };
}

/** For values whose file does not say where its rows end. */
function checkedOrder(array: Shaped, { fastest }: ArrayLayout): Shaped {
  if (fastest || !looksTransposed(array)) return array;
  throw new FileError(
    `Its values look as if x runs fastest, as MATLAB and Fortran save them. If so, set "fastest" to "x". If the last axis runs fastest, set it to "${'xyz'.charAt(array.shape.length - 1)}".`,
  );
}

/** A label image has the grey levels 0, 1 and perhaps a few more. As a picture it would be black all over. */
function withLabels({ shape, values }: Shaped): Shaped {
  const { least, most } = rangeOf({ shape, values });
  return least > 0.97 && least < 1 && most === 1
    ? { shape, values: values.map((value) => Number(value < 1)) }
    : { shape, values };
}

function readAny(
  name: string,
  bytes: Uint8Array,
  given: ArrayLayout,
  gridShape: number[],
  isMask: boolean,
): Shaped & { type?: string } {
  const format = formatOf(name, bytes, given.type !== undefined);
  if (given.fastest && (format === 'npy' || format === 'png'))
    throw new FileError(
      `A .${format} file says itself how its values are ordered. Remove "fastest": it is for raw and text files.`,
    );
  switch (format) {
    case 'npy':
      return readNpy(bytes);
    case 'png':
      return { ...(isMask ? withLabels(readPng(bytes)) : readPng(bytes)), type: 'an image' };
    case 'text':
      return { ...readText(bytes, given, gridShape, isMask), type: 'text' };
    case 'raw':
      return checkedOrder(readRaw(bytes, given.shape ?? gridShape, given.type ?? 'float32'), given);
  }
}

function rangeOf({ shape, values }: Shaped): { least: number; most: number } {
  let least = Infinity;
  let most = -Infinity;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (!Number.isFinite(value)) {
      const what = Number.isNaN(value) ? 'NaN' : 'infinite';
      throw new FileError(`The value at index ${showShape(indexAt(i, shape))} is ${what}. Replace it with a number.`);
    }
    if (value < least) least = value;
    if (value > most) most = value;
  }
  return { least, most };
}

/** Only raw files take their shape from the grid. Whether the others fit it is for the caller to check. */
export function readArray(
  name: string,
  bytes: Uint8Array,
  given: ArrayLayout,
  gridShape: number[],
  isMask = false,
): DataArray {
  checkSize(bytes.length, LIMITS.array);
  const { shape, values: stored, type } = readAny(name, bytes, given, gridShape, isMask);
  if (given.type && type && given.type !== type) {
    throw new FileError(`The file holds ${type}, but "type" says ${given.type}. Remove "type": it is for raw files.`);
  }
  if (given.shape && showShape(given.shape) !== showShape(shape)) {
    throw new FileError(
      `The file has shape ${showShape(shape)} (${plural(stored.length, 'value')}), but "shape" says ${showShape(given.shape)}. Remove "shape", or correct it.`,
    );
  }
  const last = 'xyz'.charAt(shape.length - 1);
  if (given.fastest && given.fastest !== 'x' && given.fastest !== last)
    throw new FileError(`"fastest" is "${given.fastest}", but only x or the last axis can be, and that is ${last}.`);
  const values = given.fastest === 'x' ? toCOrder(stored, shape) : stored;
  return { shape, values, ...rangeOf({ shape, values }) };
}

export const readMask = (name: string, bytes: Uint8Array, given: ArrayLayout, gridShape: number[]): DataArray =>
  readArray(name, bytes, given, gridShape, true);
