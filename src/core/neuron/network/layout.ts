/** Places the cells of a population in space. */
import { streamOf, uniform } from '../../random';
import { populationOf } from '../cells';
import type { NeuronScope, Population } from '../schema';
import { WeakCache } from './memory';

const DEFAULT_SPACING = 20;

/** All that a population's positions depend on. */
export interface CellPlacement {
  kind: NonNullable<Population['layout']>['kind'];
  size: number;
  spacing: number;
  center: number[];
  /** The seed and stream of a scatter. */
  key?: [number, number];
}

export function placementOf(scope: NeuronScope, name: string, point: number): CellPlacement {
  const { layout, size: cells } = populationOf(scope, name);
  const at = scope.at(point);
  const size = at(cells);
  if (!layout) return { kind: 'grid', size, spacing: DEFAULT_SPACING, center: [0, 0, 0] };
  const placement = { kind: layout.kind, size, spacing: at(layout.spacing), center: layout.center.map(at) };
  if (layout.kind !== 'scatter') return placement;
  return { ...placement, key: [at(scope.settings.seed), streamOf(`populations.${name}.layout`)] };
}

/** Counts the cells along x, y and z of a line, grid or cube. */
function latticeOf({ kind, size }: CellPlacement): number[] {
  if (kind === 'line') return [size, 1, 1];
  const side = Math.ceil((kind === 'grid' ? Math.sqrt(size) : Math.cbrt(size)) - 1e-9);
  const rows = Math.ceil(size / side);
  return kind === 'grid' ? [side, rows, 1] : [side, Math.min(rows, side), Math.ceil(rows / side)];
}

/** Gives half the population's width along x, y and z. */
export function halfWidthsOf(placement: CellPlacement): number[] {
  const { kind, size, spacing } = placement;
  if (kind === 'scatter') return new Array<number>(3).fill((Math.cbrt(size) * spacing) / 2);
  if (kind !== 'ring') return latticeOf(placement).map((count) => ((count - 1) * spacing) / 2);
  const radius = size > 1 ? spacing / (2 * Math.sin(Math.PI / size)) : 0;
  return [radius, radius, 0];
}

function offsetsOf(placement: CellPlacement): (cell: number, axis: number) => number {
  const { kind, size, spacing, key } = placement;
  const half = halfWidthsOf(placement);
  if (key) return (cell, axis) => (2 * uniform(key[0], key[1], cell, axis) - 1) * half[axis];
  if (kind === 'ring') return (cell, axis) => half[axis] * (axis ? Math.sin : Math.cos)((2 * Math.PI * cell) / size);
  const counts = latticeOf(placement);
  const strides = [1, counts[0], counts[0] * counts[1]];
  return (cell, axis) => (Math.floor(cell / strides[axis]) % counts[axis]) * spacing - half[axis];
}

const cache = new WeakCache<Float64Array>();

export function placeCells(placement: CellPlacement): Float64Array {
  return cache.get(JSON.stringify(placement), () => {
    const offset = offsetsOf(placement);
    const positions = new Float64Array(3 * placement.size);
    for (let cell = 0; cell < placement.size; cell++) {
      for (let axis = 0; axis < 3; axis++) positions[3 * cell + axis] = placement.center[axis] + offset(cell, axis);
    }
    return positions;
  });
}

/** Gives x, y and z in um for each cell. Callers share the array, and must not change it. */
export function positionsOf(scope: NeuronScope, populationName: string, point = 0): Float64Array {
  return placeCells(placementOf(scope, populationName, point));
}

export function distanceBetween(from: Float64Array, source: number, to: Float64Array, target: number): number {
  const x = from[3 * source] - to[3 * target];
  const y = from[3 * source + 1] - to[3 * target + 1];
  const z = from[3 * source + 2] - to[3 * target + 2];
  return Math.sqrt(x * x + y * y + z * z);
}

/** Bounds the distance from any cell of one population to any cell of the other. */
export function greatestDistance(a: CellPlacement, b: CellPlacement): number {
  const halfA = halfWidthsOf(a);
  const halfB = halfWidthsOf(b);
  return Math.hypot(...halfA.map((half, axis) => half + halfB[axis] + Math.abs(a.center[axis] - b.center[axis])));
}
