import { product } from '../../product';
import type { Numbers } from './numbers';

/** Values in C order: the last index runs fastest. */
export interface Shaped {
  shape: number[];
  values: Numbers;
}

/** An array as its file holds it. */
export interface StoredArray extends Shaped {
  /** What the file says that its values are, for messages: 'int16' or 'an image'. */
  type?: string;
}

export function showShape(shape: number[]): string {
  return `[${shape.join(', ')}]`;
}

export function indexAt(offset: number, shape: number[]): number[] {
  return shape.map((length, axis) => Math.floor(offset / product(shape.slice(axis + 1))) % length);
}

/** `values` have the first index fastest. */
export function toCOrder(values: Numbers, given: number[]): Numbers {
  const shape = given.filter((length) => length > 1);
  if (shape.length < 2) return values;
  const result = values.slice();
  const strides = shape.map((_, axis) => product(shape.slice(0, axis)));
  let next = 0;
  const walk = (axis: number, start: number): void => {
    const [length, stride] = [shape[axis], strides[axis]];
    if (axis === shape.length - 1) for (let i = 0; i < length; i++) result[next++] = values[start + i * stride];
    else for (let i = 0; i < length; i++) walk(axis + 1, start + i * stride);
  };
  walk(0, 0);
  return result;
}
