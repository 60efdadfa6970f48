import { product } from '../../product';

/** The strides of a dense array with these extents, with the last axis fastest. */
export const denseStrides = (counts: readonly number[]): number[] => counts.map((_, i) => product(counts.slice(i + 1)));
