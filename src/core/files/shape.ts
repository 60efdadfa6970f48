import { product } from '../product';

/** Values in C order: the last index runs fastest. */
export interface Shaped {
  shape: number[];
  values: ArrayLike<number>;
}

export function showShape(shape: number[]): string {
  return `[${shape.join(', ')}]`;
}

export function indexAt(offset: number, shape: number[]): number[] {
  return shape.map((length, axis) => Math.floor(offset / product(shape.slice(axis + 1))) % length);
}
