/** The values of a quantity that come from an array in a file. */
import type { DataArray } from '../../files/array';
import { quote, refuse } from '../../problem';
import type { Quantity } from '../../schema/fields';
import { denseStrides } from '../math/strides';
import type { Vector } from '../math/vectors';
import type { WaveScope } from '../schema/experiment';
import { describeShape, EPSILON, nodeCountsOf, type Grid } from './grid';
import { applied, checkOverlap, placedArray, reachOf, type Affine } from './placement';
import { scratch, type Along, type SpatialProfile } from './spatial-profile';

type FileSource = Extract<Quantity['source'], { kind: 'file' }>;

/** Reads an array with a value for each grid node along lines of them. */
function arrayAlong({ shape, values }: DataArray, scale: number): Along {
  const steps = denseStrides(shape);
  const workspace = scratch();
  return ({ at, axis, nodes }) => {
    const start = steps.reduce((sum, step, i) => (i === axis ? sum : sum + step * at[i]), 0);
    const into = workspace(nodes.length);
    const step = steps[axis];
    for (let i = 0; i < into.length; i++) into[i] = scale * values[start + step * nodes[i]];
    return into;
  };
}

/** Reads an array linearly between its values. Past its edge it gives `outside`, or else the nearest value. */
function interpolating({ shape, values }: DataArray, scale: number, outside?: number): (index: Vector) => number {
  const strides = denseStrides(shape);
  // For each of three axes, the way to the next value and how far along it the place lies.
  const [steps, shares] = [new Int32Array(3), new Float64Array(3)];
  const alongLast = (at: number): number => values[at] + shares[2] * (values[at + steps[2]] - values[at]);
  return (index) => {
    let at = 0;
    for (let axis = 0; axis < shape.length; axis++) {
      const last = shape[axis] - 1;
      if (outside !== undefined && (index[axis] < -0.5 || index[axis] > last + 0.5)) return outside;
      const within = Math.min(Math.max(index[axis], 0), last);
      const whole = Math.floor(within);
      at += whole * strides[axis];
      shares[axis] = within - whole;
      steps[axis] = whole < last ? strides[axis] : 0;
    }
    const a = alongLast(at);
    const b = alongLast(at + steps[0]);
    const low = a + shares[1] * (alongLast(at + steps[1]) - a);
    const high = b + shares[1] * (alongLast(at + steps[0] + steps[1]) - b);
    return scale * (low + shares[0] * (high - low));
  };
}

function resampledAlong(valueAt: (index: Vector) => number, toIndex: Affine): Along {
  const workspace = scratch();
  return ({ at, axis, nodes }) => {
    const start = applied(toIndex, at.with(axis, 0));
    const index = [...start];
    const into = workspace(nodes.length);
    for (let i = 0; i < into.length; i++) {
      for (let k = 0; k < index.length; k++) index[k] = start[k] + toIndex[k][axis] * nodes[i];
      into[i] = valueAt(index);
    }
    return into;
  };
}

/**
 * Whether an array is finer than the grid and has its proportions. Elements accept one, since they have nodes inside
 * them.
 */
function isFiner(shape: number[], nodes: number[]): boolean {
  const longest = nodes.indexOf(Math.max(...nodes));
  const ratio = (shape[longest] - 1) / (nodes[longest] - 1);
  const fits = (count: number, axis: number): boolean => Math.abs((count - 1) / ratio - (nodes[axis] - 1)) < 1;
  return shape.length === nodes.length && ratio >= 1.5 && shape.every(fits);
}

/** The shape of an array that is not placed, and so must span the grid. */
function fittedShape(given: number[], grid: Grid, file: string, path: string): number[] {
  const nodes = nodeCountsOf(grid);
  const shape = given.filter((count) => count > 1);
  if (shape.join() === nodes.join() || (grid.degree && isFiner(shape, nodes))) return shape;
  const turned = shape.toReversed().join() === nodes.join();
  return refuse(
    `${path}.file`,
    `Cannot use ${quote(file)}. It has ${describeShape(given)} values, and the grid ${describeShape(nodes)} points. ` +
      (turned
        ? 'Transpose it: files are indexed [x][y][z]. For a raw or text file, set "fastest" to "x" and leave out "shape".'
        : 'Give one value for each point, or the file\'s own "spacing". An axis has size / spacing + 1 points.'),
  );
}

const lastTranslated = new WeakMap<DataArray, { key: string; translated: DataArray }>();

/** Puts an array through a table of pairs. This comes before resampling, since a value between two labels means nothing. */
function translated(array: DataArray, pairs: number[][]): DataArray {
  const key = pairs.join();
  const last = lastTranslated.get(array);
  if (last?.key === key) return last.translated;
  const values = new Float32Array(array.values.length);
  let [least, most] = [Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    const stored = array.values[i];
    let row = 1;
    while (row < pairs.length - 1 && pairs[row][0] < stored) row++;
    const below = pairs[row - 1];
    const above = pairs[row];
    const share = stored >= above[0] ? 1 : Math.max((stored - below[0]) / (above[0] - below[0]), 0);
    values[i] = below[1] + share * (above[1] - below[1]);
    least = Math.min(least, values[i]);
    most = Math.max(most, values[i]);
  }
  const result = { shape: array.shape, values, least, most };
  lastTranslated.set(array, { key, translated: result });
  return result;
}

export function fileProfile(
  scope: WaveScope,
  point: number,
  grid: Grid,
  quantity: Quantity,
  source: FileSource,
): SpatialProfile & { bounds: [number, number] } {
  const { path } = quantity;
  const { file, table, scale } = source;
  const at = scope.at(point);
  const placed = placedArray(scope, point, grid, source, path, false);
  const falling = table?.find(([stored], row) => row > 0 && at(stored) < at(table[row - 1][0]));
  if (falling) refuse(falling[0].path, 'The first numbers of the table must not fall. Put the pairs in order.');
  const read = table
    ? translated(
        placed.array,
        table.map((pair) => pair.map(at)),
      )
    : placed.array;
  const array = placed.toIndex ? read : { ...read, shape: fittedShape(read.shape, grid, file, path) };
  const nodes = nodeCountsOf(grid);
  const toIndex =
    placed.toIndex ??
    nodes.map((count, axis) => [
      ...nodes.map((_, other) => (other === axis ? (array.shape[axis] - 1) / (count - 1) : 0)),
      0,
    ]);

  checkOverlap(array, toIndex, grid, path);
  const [low, high] = reachOf(toIndex, grid);
  const isBeyond = (margin: number): boolean =>
    array.shape.some((count, axis) => low[axis] < -margin || high[axis] > count - 1 + margin);
  if (!source.outside && isBeyond(1 + EPSILON))
    refuse(`${path}.outside`, `The grid reaches past ${quote(file)}. Give the value there, or make the grid smaller.`);
  const outside = source.outside && isBeyond(0.5) ? at(source.outside) : undefined;
  const valueAt = interpolating(array, scale, outside);
  return {
    quantity,
    along: placed.toIndex || grid.degree ? resampledAlong(valueAt, toIndex) : arrayAlong(array, scale),
    at: (place) => valueAt(applied(toIndex, place)),
    bounds: [Math.min(array.least * scale, outside ?? Infinity), Math.max(array.most * scale, outside ?? -Infinity)],
    axes: nodes.map((_, axis) => axis),
  };
}
