/** The part of the grid that a field keeps. */
import { refuse } from '../../problem';
import { range } from '../../range';
import { EPSILON, nodeCountsOf, type Grid } from '../grid/grid';
import type { WaveScope } from '../schema/experiment';
import type { FieldMap } from '../schema/outputs';

/** Along each axis, `count` places a spacing apart from `first` on. Only a slice may lie between two nodes. */
export interface FieldBox {
  first: number[];
  count: number[];
}

/** Along an axis on which `within` holds no node, the box is a slice through its middle. */
export function fieldBoxOf(scope: WaveScope, { within }: FieldMap, grid: Grid): FieldBox {
  const nodes = nodeCountsOf(grid);
  if (!within) return { first: nodes.map(() => 0), count: nodes };
  const spans = nodes.map((all, axis) => {
    const [least, most] = [within.min, within.max].map((corner) => scope.shared(corner[axis]) / grid.spacing);
    if (most < least - EPSILON) refuse(within.max[axis].path, 'This is less than "min".');
    if (most < -EPSILON || least > all - 1 + EPSILON) refuse(within.min[axis].path, 'The box lies outside the grid.');
    const first = Math.max(Math.ceil(least - EPSILON), 0);
    const count = Math.min(Math.floor(most + EPSILON), all - 1) - first + 1;
    return count > 0 ? { first, count } : { first: (least + most) / 2, count: 1 };
  });
  return { first: spans.map(({ first }) => first), count: spans.map(({ count }) => count) };
}

/** Gives the weights of Lagrange's polynomial through the nodes from 0 to `count` − 1, at a place among them. */
export const lagrangeWeights = (count: number, place: number): number[] =>
  range(count).map((node, _, all) =>
    all.reduce((weight, other) => (other === node ? weight : (weight * (place - other)) / (node - other)), 1),
  );
