/** Where the cells of a population stand. */
import { present } from '../../assert';
import type { Scope } from '../../experiment/scope';
import { streamOf, uniform } from '../../random';
import type { NeuronSettings, Population } from '../schema';
import { WeakCache } from './memory';

const USUAL_SPACING = 20;

/** All that a population's positions depend on. */
export interface Placement {
  kind: NonNullable<Population['layout']>['kind'];
  size: number;
  spacing: number;
  center: number[];
  /** The seed and stream of a scatter. */
  key?: [number, number];
}

export function placementOf(scope: Scope<NeuronSettings>, name: string, point: number): Placement {
  const { layout, size: cells } = present(scope.settings.populations.get(name), `population ${name}`);
  const at = scope.at(point);
  const size = at(cells);
  if (!layout) return { kind: 'grid', size, spacing: USUAL_SPACING, center: [0, 0, 0] };
  const placement = { kind: layout.kind, size, spacing: at(layout.spacing), center: layout.center.map(at) };
  if (layout.kind !== 'scatter') return placement;
  return { ...placement, key: [at(scope.settings.seed), streamOf(`populations.${name}.layout`)] };
}

/** The cells along x, y and z of a line, grid or cube. */
function latticeOf({ kind, size }: Placement): number[] {
  if (kind === 'line') return [size, 1, 1];
  const side = Math.ceil((kind === 'grid' ? Math.sqrt(size) : Math.cbrt(size)) - 1e-9);
  const rows = Math.ceil(size / side);
  return kind === 'grid' ? [side, rows, 1] : [side, Math.min(rows, side), Math.ceil(rows / side)];
}

/** Half the width along x, y and z. */
export function halfWidthsOf(placement: Placement): number[] {
  const { kind, size, spacing } = placement;
  if (kind === 'scatter') return new Array<number>(3).fill((Math.cbrt(size) * spacing) / 2);
  if (kind !== 'ring') return latticeOf(placement).map((count) => ((count - 1) * spacing) / 2);
  const radius = size > 1 ? spacing / (2 * Math.sin(Math.PI / size)) : 0;
  return [radius, radius, 0];
}

function offsetsOf(placement: Placement): (cell: number, axis: number) => number {
  const { kind, size, spacing, key } = placement;
  const half = halfWidthsOf(placement);
  if (key) return (cell, axis) => (2 * uniform(key[0], key[1], cell, axis) - 1) * half[axis];
  if (kind === 'ring') return (cell, axis) => half[axis] * (axis ? Math.sin : Math.cos)((2 * Math.PI * cell) / size);
  const counts = latticeOf(placement);
  const strides = [1, counts[0], counts[0] * counts[1]];
  return (cell, axis) => (Math.floor(cell / strides[axis]) % counts[axis]) * spacing - half[axis];
}

const cache = new WeakCache<Float64Array>();

export function place(placement: Placement): Float64Array {
  return cache.get(JSON.stringify(placement), () => {
    const offset = offsetsOf(placement);
    const positions = new Float64Array(3 * placement.size);
    for (let cell = 0; cell < placement.size; cell++) {
      for (let axis = 0; axis < 3; axis++) positions[3 * cell + axis] = placement.center[axis] + offset(cell, axis);
    }
    return positions;
  });
}

/** x, y and z in um for each cell. Callers share the array, and must not change it. */
export function positionsOf(scope: Scope<NeuronSettings>, populationName: string, point = 0): Float64Array {
  return place(placementOf(scope, populationName, point));
}

export function distanceBetween(from: Float64Array, source: number, to: Float64Array, target: number): number {
  const x = from[3 * source] - to[3 * target];
  const y = from[3 * source + 1] - to[3 * target + 1];
  const z = from[3 * source + 2] - to[3 * target + 2];
  return Math.sqrt(x * x + y * y + z * z);
}

/** No cell of one is farther than this from a cell of the other. */
export function greatestDistance(a: Placement, b: Placement): number {
  const [halfA, halfB] = [halfWidthsOf(a), halfWidthsOf(b)];
  return Math.hypot(...halfA.map((half, axis) => half + halfB[axis] + Math.abs(a.center[axis] - b.center[axis])));
}
