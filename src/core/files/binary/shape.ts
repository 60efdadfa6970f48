import { product } from '../../product';
import type { NumberArray } from './numbers';

/** Values in C order: the last index runs fastest. */
export interface ShapedArray {
  shape: number[];
  values: NumberArray;
}

/** An array as its file holds it. */
export interface StoredArray extends ShapedArray {
  /** What the file says that its values are, for messages: 'int16' or 'an image'. */
  type?: string;
  /** For a scan, the rows that turn a voxel's indices, and then 1, into its x, y and z in metres. */
  affine?: number[][];
}

export function formatShape(shape: number[]): string {
  return `[${shape.join(', ')}]`;
}

export function indexAt(offset: number, shape: number[]): number[] {
  return shape.map((length, axis) => Math.floor(offset / product(shape.slice(axis + 1))) % length);
}

/** Reorders values from Fortran order, in which the first index runs fastest. */
export function toCOrder(values: NumberArray, given: number[]): NumberArray {
  const shape = given.filter((length) => length > 1);
  if (shape.length < 2) return values;
  const result = values.slice();
  const strides = shape.map((_, axis) => product(shape.slice(0, axis)));
  let next = 0;
  const walk = (axis: number, start: number): void => {
    const length = shape[axis];
    const stride = strides[axis];
    if (axis === shape.length - 1) for (let i = 0; i < length; i++) result[next++] = values[start + i * stride];
    else for (let i = 0; i < length; i++) walk(axis + 1, start + i * stride);
  };
  walk(0, 0);
  return result;
}
