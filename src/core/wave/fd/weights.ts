/** The weights of point sources and probes that lie between grid nodes. Lengths are in spacings. */
import { fold, type Grid } from '../grid/grid';
import type { CellWeights } from '../grid/weights';
import type { Vector } from '../math/vectors';
import type { Coefficients } from './coefficients';
import { interpolation, type Neighbour } from './interpolation';

/** Maps a node, which may lie beyond a side, to a cell of the grid and a factor on its weight. */
export function cellOf({ axes }: Grid, node: Vector, driven: boolean): { cell: number; factor: number } {
  let index = 0;
  let factor = 1;
  axes.forEach((axis, i) => {
    const { cell, sign } = fold(axis, node[i] + axis.before);
    // A node on a rigid side has half a cell's volume, so a source raises its pressure twice as much.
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
 * The weights that a point source of strength 1 adds to the pressure and to its rate after a step. That equals adding
 * them to the rate before the step. They are the adjoint of a probe's weights, which makes the scheme reciprocal.
 */
export function pointWeights(coefficients: Coefficients, place: Vector): CellWeights {
  const { grid } = coefficients.medium;
  const { neighbours, material } = interpolation(coefficients, place);
  const volume = (grid.spacing ** (2 - grid.axes.length) * coefficients.densityUnit) / material.density;
  return weightsOf(grid, neighbours, true, (node) => volume * coefficients.at(node)[0]);
}
