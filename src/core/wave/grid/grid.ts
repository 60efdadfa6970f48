/** The grid, and how its sides map the nodes beyond them. */
import { snap } from '../../experiment/scope';
import { formatCount, formatNumber } from '../../format';
import { refuse, type Problem } from '../../problem';
import { product } from '../../product';
import { eachCombination } from '../../range';
import { AXES } from '../../schema/fields';
import type { Lattice } from '../live';
import { galerkinOf, sideOf, type BoundaryKind, type WaveScope, type WaveSettings } from '../schema/experiment';

/**
 * One axis of the grid. `nodes` is what the user's file calls points. `cells` counts what is solved: each perfectly
 * matched layer (PML) adds some, and a periodic axis has one less. For discontinuous Galerkin the cells are the
 * elements between the nodes.
 */
export interface GridAxis {
  nodes: number;
  low: BoundaryKind;
  high: BoundaryKind;
  /** The cells of the PMLs before the first node and after the last. */
  before: number;
  after: number;
  cells: number;
}

export interface Grid {
  spacing: number;
  axes: GridAxis[];
  /** The polynomial degree, if the cells are discontinuous Galerkin elements. */
  degree?: number;
}

/** A position this near to a node or an edge, in spacings, lies on it. */
export const EPSILON = 1e-6;

export const nodeCountsOf = ({ axes }: Grid): number[] => axes.map(({ nodes }) => nodes);
/** The length of each axis, in metres. */
export const lengthsOf = ({ axes, spacing }: Grid): number[] => axes.map(({ nodes }) => (nodes - 1) * spacing);
export const cellCount = ({ axes }: Grid): number => product(axes.map(({ cells }) => cells));
/** The count of nodes at which one cell holds the pressure. */
export const nodesInCell = ({ axes, degree = 0 }: Grid): number => (degree + 1) ** axes.length;
/** The medium is looked up at `count` places along each axis, a spacing apart from `offset` on. */
export function mediumPlaces({ axes, degree }: Grid): { offset: number; count: number[] } {
  return { offset: degree ? 0.5 : 0, count: axes.map(({ nodes }) => (degree ? nodes - 1 : nodes)) };
}
/** Turns spacings into metres. 3 / 10 is the 0.3 that a formula means, and 3 × 0.1 is not. */
export function metresOf(spacing: number): (spacings: number) => number {
  const perMetre = Math.round(1 / spacing);
  return 1 / perMetre === spacing ? (spacings) => spacings / perMetre : (spacings) => spacings * spacing;
}
export const describeShape = (shape: readonly number[]): string => shape.map(formatCount).join(' × ');

/** The whole grid, thinned evenly to at most `most` nodes along an axis. */
export function latticeOf(grid: Grid, most = Infinity): Lattice {
  const stride = grid.axes.map(({ nodes }) => Math.max(Math.ceil(nodes / most), 1));
  return {
    first: stride.map(() => 0),
    stride,
    count: grid.axes.map(({ nodes }, axis) => Math.ceil(nodes / stride[axis])),
  };
}

/** Like `latticeOf`, but on elements the stride is a fraction of an element if `most` allows it. */
export function pictureLattice(grid: Grid, most: number): Lattice {
  const nodes = nodeCountsOf(grid);
  const fitting = Math.floor((most - 1) / (Math.max(...nodes) - 1));
  const side = (grid.degree ?? 0) + 1;
  // One value for each node is enough, unless that leaves the picture coarse.
  const parts = side > 1 ? Math.min(fitting, Math.max(side, fitting >> 1), 2 * side) : 1;
  if (parts < 2) return latticeOf(grid, most);
  return {
    first: nodes.map(() => 0),
    stride: nodes.map(() => 1 / parts),
    count: nodes.map((count) => (count - 1) * parts + 1),
  };
}

export function gridOf(scope: WaveScope, spacing: number, warnings: Problem[] = []): Grid {
  const { grid } = scope.settings;
  if (grid.points && grid.size) refuse('grid.size', 'Give "points" or "size", not both.');
  const counts =
    grid.points?.map((count) => scope.shared(count)) ??
    grid.size?.map((size, axis) => {
      const ratio = snap(scope.shared(size) / spacing);
      const whole = Math.round(ratio);
      if (whole < 1) refuse(size.path, 'This is less than one spacing. Lengthen it, or shorten grid.spacing.');
      const message = `This is no whole number of spacings, so ${formatNumber(whole * spacing, 9)} m is used.`;
      if (whole !== ratio && (grid.spacing || sideOf(scope.settings, `${AXES[axis]}+`) !== 'absorbing'))
        warnings.push({ path: size.path, message });
      return whole + 1;
    }) ??
    refuse('grid', 'Give "points" or "size", with one entry for each axis.');

  const degree = galerkinOf(scope)?.degree;
  const thickness = scope.shared(grid.absorbingPoints);
  const layer = degree ? Math.max(Math.ceil(thickness / (degree + 1)), 2) : thickness;
  const axes = counts.map((nodes, axis) => {
    const names = ['-', '+'].map((end) => AXES[axis] + end);
    // The grid mirrors at a wall that absorbs, as it does at a rigid one.
    const [low, high] = names
      .map((name) => sideOf(scope.settings, name))
      .map((side) => (typeof side === 'string' ? side : 'rigid'));
    if ((low === 'periodic') !== (high === 'periodic'))
      refuse(
        `boundaries.${names[low === 'periodic' ? 1 : 0]}`,
        `Make both of ${names.join(' and ')} periodic, or neither.`,
      );
    const [before, after] = [low, high].map((side) => (side === 'absorbing' ? layer : 0));
    const inner = degree || low === 'periodic' ? nodes - 1 : nodes;
    return { nodes, low, high, before, after, cells: before + inner + after };
  });
  return { spacing, axes, ...(degree && { degree }) };
}

/** Whether every side and solid reflects, so that the mean pressure cannot escape. */
export function isSealed({ medium }: WaveSettings, { axes }: Grid): boolean {
  const sides = axes.flatMap(({ low, high }) => [low, high]);
  return (
    sides.every((side) => side === 'rigid' || side === 'periodic') &&
    [...medium.regions.values()].every(({ solid }) => solid !== 'soft')
  );
}

/**
 * The method of images: maps a cell beyond a side to the cell that holds its pressure, and a sign. A rigid side is a
 * mirror, and a soft side is a mirror that inverts. The sign is 0 where the pressure is always 0.
 */
export function fold({ low, high, cells }: GridAxis, given: number): { cell: number; sign: number } {
  if (low === 'periodic') return { cell: ((given % cells) + cells) % cells, sign: 1 };
  const last = cells - 1;
  let cell = given;
  let sign = 1;
  while (cell < 0 || cell > last) {
    const [side, edge] = cell < 0 ? [low, 0] : [high, last];
    if (side === 'absorbing') return { cell: edge, sign: 0 };
    cell = 2 * edge - cell;
    if (side === 'soft') sign = -sign;
  }
  return { cell, sign: (cell === 0 && low === 'soft') || (cell === last && high === 'soft') ? 0 : sign };
}

/** The node whose medium a cell has. An absorbing layer continues the medium at its edge. */
export function nodeOfCell(axis: GridAxis, cell: number): number {
  return Math.min(Math.max(fold(axis, cell).cell - axis.before, 0), axis.nodes - 1);
}

/** Nodes along one axis of the grid. `at` gives the other axes' nodes. */
export interface GridLine {
  at: readonly number[];
  axis: number;
  nodes: ArrayLike<number>;
}

/** The lines along the last axis through the given nodes of each axis, in order. */
export function eachLine(nodes: readonly ArrayLike<number>[], visit: (line: GridLine) => void): void {
  const axis = nodes.length - 1;
  eachCombination(nodes.slice(0, -1), (at) => visit({ at: [...at, 0], axis, nodes: nodes[axis] }));
}

/** '(0.1, 0.25) m', for messages. */
export function describePlace({ spacing }: Grid, { at, axis, nodes }: GridLine, index: number): string {
  return `(${at.map((node, i) => formatNumber(spacing * (i === axis ? nodes[index] : node), 6)).join(', ')}) m`;
}
