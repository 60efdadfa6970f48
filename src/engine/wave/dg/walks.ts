import type { Grid } from '../../../core/wave/grid/grid';
import type { Excerpt } from '../method/batch';
import type { GridBlock } from '../method/block';

/**
 * One axis of an excerpt. Entry i lies `(first + i·stride) % period` parts into the grid, and an element has `parts`
 * of them. A face belongs to the element above it, up to the `last`. That element is held cell `element + offset`.
 */
export type DgWalk = Record<(typeof WALK_KEYS)[number], number>;

/** In the order of `DgWalk` in kernels/wave/dg/common.wgsl. */
export const WALK_KEYS = [
  'count',
  'first',
  'stride',
  'parts',
  'period',
  'last',
  'offset',
  'ownFrom',
  'ownCount',
] as const;

export function walksOf({ axes }: Grid, { lattice }: Excerpt, { own, held }: GridBlock): DgWalk[] {
  return axes.map(({ points, low, before }, axis) => {
    const parts = Math.max(Math.round(1 / lattice.stride[axis]), 1);
    return {
      count: lattice.count[axis],
      first: lattice.first[axis] * parts,
      stride: Math.max(lattice.stride[axis], 1),
      parts,
      period: (low === 'periodic' ? points - 1 : points) * parts,
      last: points - 2,
      offset: before - held[axis][0],
      ownFrom: own[axis][0] - held[axis][0],
      ownCount: own[axis][1] - own[axis][0],
    };
  });
}
