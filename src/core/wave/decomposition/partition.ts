/** Where a grid is cut into macrocells, how often they exchange halos, and which rank steps each. */
import { product } from '../../product';
import { eachCombination, range } from '../../range';
import type { CellBox, CellRange } from '../grid/boxes';
import { cellCount, type Grid } from '../grid/grid';
import { VECTOR } from '../math/floats';
import { stencilRadiusOf, type Scheme } from '../scheme/scheme';

export interface Partition {
  /** For each axis, the first cell of each macrocell, and then the end of the last. */
  edges: number[][];
  /** The rank that steps each macrocell, with the last axis fastest. Journals store this key. */
  homes: number[];
  /** The substeps between halo exchanges. */
  depth: number;
}

const MAX_DEPTH = 64;
/** An exchange interval longer than this gains little, so it is chosen only where it costs nothing. */
export const TILING_DEPTH = 16;
/** Macrocells at least this thick are cut at whole vectors. */
const THICK = 32;
/**
 * The share of the cells that may be halo cells. Tiling in time needs deep halos; without it, frequent exchanges cost
 * little.
 */
const COPY_SHARE = { tiled: 0.06, stepwise: 0.015 };
/** Stepping this many more cells costs less than an exchange does. */
const FREE_CELLS = 20_000;

/** Returns the edges that cut a range of cells at these shares of its length. */
export function edgesAt([from, to]: CellRange, shares: number[]): number[] {
  const thinnest = Math.min(...[...shares, 1].map((share, i) => share - (shares[i - 1] ?? 0))) * (to - from);
  const unit = thinnest >= THICK ? VECTOR : 1;
  return [from, ...shares.map((share) => unit * Math.round((from + share * (to - from)) / unit)), to];
}

export const equalEdges = (cellRange: CellRange, pieces: number): number[] =>
  edgesAt(
    cellRange,
    range(pieces - 1, 1).map((piece) => piece / pieces),
  );

export function boxesOf(edges: number[][]): CellBox[] {
  const boxes: CellBox[] = [];
  eachCombination(
    edges.map(({ length }) => range(length - 1)),
    (place) => boxes.push(place.map((i, axis) => [edges[axis][i], edges[axis][i + 1]])),
  );
  return boxes;
}

/** The axis to cut where the choice is free. It is the first long axis, since its faces are small and contiguous. */
export function cutAxisOf({ axes }: Grid): number {
  const longest = Math.max(...axes.map(({ cells }) => cells));
  return axes.findIndex(({ cells }) => 2 * cells >= longest);
}

/** How many cells beyond its own a macrocell must step to last `depth` substeps. A 1D grid has no margin to help it. */
export const haloOf = ({ axes }: Grid, scheme: Scheme, depth: number): number =>
  (depth - Number(axes.length > 1)) * stencilRadiusOf(scheme);

/** The count of cells that touch a cut, on both its sides. */
function cutCells(grid: Grid, edges: number[][]): number {
  return grid.axes.reduce((sum, { cells, low }, axis) => {
    const pieces = edges[axis].length - 1;
    return sum + (2 * (pieces - Number(pieces === 1 || low !== 'periodic')) * cellCount(grid)) / cells;
  }, 0);
}

/** The exchange interval at which a halo is half as thick as the thinnest macrocell. */
export function deepestOf(scheme: Scheme, edges: number[][]): number {
  const thicknesses = edges.flatMap((list) => (list.length > 2 ? list.slice(1).map((edge, i) => edge - list[i]) : []));
  return Math.min(Math.max(Math.floor(Math.min(...thicknesses) / 2 / stencilRadiusOf(scheme)), 1), MAX_DEPTH);
}

/** The partition of a grid whose macrocells all lie on one device. */
export function localPartition(grid: Grid, scheme: Scheme, edges: number[][], kind: 'cpu' | 'gpu'): Partition {
  const affordable = (cells: number): number =>
    1 + Math.floor(cells / (stencilRadiusOf(scheme) * cutCells(grid, edges) || 1));
  const free = affordable(scheme.dg ? 0 : FREE_CELLS);
  const tiled = kind === 'cpu' || (grid.axes.length === 2 && scheme.order === 2 && !scheme.dg);
  const share = COPY_SHARE[tiled ? 'tiled' : 'stepwise'];
  const depth = Math.max(free, Math.min(affordable(share * cellCount(grid)), TILING_DEPTH));
  return { edges, homes: boxesOf(edges).map(() => 0), depth: Math.min(depth, deepestOf(scheme, edges)) };
}

/** Cuts each macrocell along an axis into as many as `piecesFor` says. The new macrocells keep their rank. */
export function refined(
  { edges, homes, depth }: Partition,
  axis: number,
  piecesFor: (cellRange: CellRange) => number,
): Partition {
  const cuts = edges[axis].slice(1).map((to, i) => {
    const cellRange: CellRange = [edges[axis][i], to];
    return equalEdges(cellRange, piecesFor(cellRange)).slice(1);
  });
  const inner = product(edges.slice(axis + 1).map(({ length }) => length - 1));
  const rows = range(homes.length / inner).flatMap((row) =>
    cuts[row % cuts.length].flatMap(() => homes.slice(row * inner, (row + 1) * inner)),
  );
  return { edges: edges.with(axis, [0, ...cuts.flat()]), homes: rows, depth };
}
