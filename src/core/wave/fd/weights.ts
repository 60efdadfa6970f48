/** How places between grid nodes are read and driven. Lengths here are in spacings. */
import { fold, type Grid } from '../grid/grid';
import type { CellWeights } from '../grid/weights';
import type { Vector } from '../math/vectors';
import type { Coefficients } from './coefficients';
import { interpolation, type Neighbour } from './interpolation';

/** The cell that stands for a node, which may lie beyond the grid, and the factor on its weight. */
export function cellOf({ axes }: Grid, node: Vector, driven: boolean): { cell: number; factor: number } {
  let index = 0;
  let factor = 1;
  axes.forEach((axis, i) => {
    const { cell, sign } = fold(axis, node[i] + axis.before);
    // A node on a rigid side is half a cell, so a source moves it twice as far.
    const half = (cell === 0 && axis.low === 'rigid') || (cell === axis.cells - 1 && axis.high === 'rigid');
    index = index * axis.cells + cell;
    factor *= sign * (driven && half ? 2 : 1);
  });
  return { cell: index, factor };
}

function weightsOf(grid: Grid, neighbours: Neighbour[], driven: boolean, scale: (node: Vector) => number): CellWeights {
  const cellWeights: CellWeights = { cells: [], weights: [] };
  for (const { node, weight } of neighbours) {
    const { cell, factor } = cellOf(grid, node, driven);
    if (factor === 0) continue;
    cellWeights.cells.push(cell);
    cellWeights.weights.push(factor * weight * scale(node));
  }
  return cellWeights;
}

export const probeWeights = (coefficients: Coefficients, place: Vector): CellWeights =>
  weightsOf(coefficients.medium.grid, interpolation(coefficients, place).neighbours, false, () => 1);

/**
 * What a point source of strength 1 adds to the pressure and to its rate after a step: as if it had been added to the
 * rate before it. It is a probe's adjoint, hence reciprocity.
 */
export function pointWeights(coefficients: Coefficients, place: Vector): CellWeights {
  const { grid } = coefficients.medium;
  const { neighbours, material } = interpolation(coefficients, place);
  const volume = (grid.spacing ** (2 - grid.axes.length) * coefficients.densityUnit) / material.density;
  return weightsOf(grid, neighbours, true, (node) => volume * coefficients.at(node)[0]);
}
