/** An array of numbers from a file of any supported format. */
import { plural } from '../format';
import { FileError } from './error';
import { formatOf } from './formats';
import { checkSize, LIMITS } from './limits';
import { readMatrix } from './matrix';
import { readNpy } from './npy';
import { readPng } from './png';
import { readRaw, type RawType } from './raw';
import { indexAt, showShape, type Shaped } from './shape';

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

function readAny(name: string, bytes: Uint8Array, given: ArrayLayout, gridShape: number[]): Shaped & { type?: string } {
  switch (formatOf(name, bytes, given.type !== undefined)) {
    case 'npy':
      return readNpy(bytes);
    case 'png':
      return { ...readPng(bytes), type: 'an image' };
    case 'text':
      return { ...readMatrix(bytes, given.shape, gridShape), type: 'text' };
    case 'raw':
      return readRaw(bytes, given.shape ?? gridShape, given.type ?? 'float32');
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
export function readArray(name: string, bytes: Uint8Array, given: ArrayLayout, gridShape: number[]): DataArray {
  checkSize(bytes.length, LIMITS.array);
  const { shape, values, type } = readAny(name, bytes, given, gridShape);
  if (given.type && type && given.type !== type) {
    throw new FileError(`The file holds ${type}, but "type" says ${given.type}. Remove "type": it is for raw files.`);
  }
  if (given.shape && showShape(given.shape) !== showShape(shape)) {
    throw new FileError(
      `The file has shape ${showShape(shape)} (${plural(values.length, 'value')}), but "shape" says ${showShape(given.shape)}. Remove "shape", or correct it.`,
    );
  }
  return { shape, values, ...rangeOf({ shape, values }) };
}

export const readMask = readArray;
