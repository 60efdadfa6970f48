import type { Grid } from '../../../core/wave/grid/grid';
import type { Hyperslab } from '../method/hyperslab';
import type { GridBlock } from '../method/block';

/**
 * One axis of a hyperslab. Each element is divided into `parts`, and entry i lies `(first + i·stride) % period` parts
 * into the grid. A face belongs to the element above it, up to the `last` element. That element is the held cell
 * `element + offset`.
 */
export type DgSelection = Record<(typeof SELECTION_KEYS)[number], number>;

/** The keys are in the order of `Selection` in kernels/wave/dg/common.wgsl. */
export const SELECTION_KEYS = [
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

export function selectionsOf({ axes }: Grid, { lattice }: Hyperslab, { own, held }: GridBlock): DgSelection[] {
  return axes.map(({ nodes, low, before }, axis) => {
    const parts = Math.max(Math.round(1 / lattice.stride[axis]), 1);
    return {
      count: lattice.count[axis],
      first: lattice.first[axis] * parts,
      stride: Math.max(lattice.stride[axis], 1),
      parts,
      period: (low === 'periodic' ? nodes - 1 : nodes) * parts,
      last: nodes - 2,
      offset: before - held[axis][0],
      ownFrom: own[axis][0] - held[axis][0],
      ownCount: own[axis][1] - own[axis][0],
    };
  });
}
