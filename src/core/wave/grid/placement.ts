/** Where the values of an array from a file lie in the grid. */
import { readInput } from '../../experiment/inputs';
import { readArray, statesItsShape, type DataArray } from '../../files/array';
import type { ArrayLayout } from '../../files/array/layout';
import { FileError } from '../../files/error';
import { LIMITS } from '../../files/limits';
import { formatNumber } from '../../format';
import { refuse } from '../../problem';
import { eachCombination } from '../../range';
import { AXES, type ArrayPlacement } from '../../schema/fields';
import { dot, type Vector } from '../math/vectors';
import type { WaveScope } from '../schema/experiment';
import { describeShape, nodeCountsOf, type Grid } from './grid';

/** Each row gives one coordinate: a weight for each of the other space's axes, and then a constant. */
export type Affine = number[][];

export const applied = (affine: Affine, place: Vector): number[] =>
  affine.map((row) => dot(place, row) + row[place.length]);

/** The box that holds the image of another. */
export function imageOf(affine: Affine, low: Vector, high: Vector): [low: number[], high: number[]] {
  const corners: number[][] = [];
  eachCombination(
    low.map((x, axis) => [x, high[axis]]),
    (corner) => corners.push(applied(affine, corner)),
  );
  const [least, most] = [Math.min, Math.max].map((pick) =>
    affine.map((_, axis) => pick(...corners.map((own) => own[axis]))),
  );
  return [least, most];
}

/** Inverts a map of three axes by its cofactors. */
function inverse(affine: Affine): Affine {
  const at = (row: number, column: number): number => affine[row % 3][column % 3];
  const cofactors = [0, 1, 2].map((i) =>
    [0, 1, 2].map((k) => at(k + 1, i + 1) * at(k + 2, i + 2) - at(k + 1, i + 2) * at(k + 2, i + 1)),
  );
  const [first, shift] = [0, 3].map((column) => affine.map((row) => row[column]));
  const determinant = dot(cofactors[0], first);
  return cofactors.map((row) => [...row, -dot(row, shift)].map((entry) => entry / determinant));
}

export interface ArraySource extends ArrayPlacement {
  file: string;
  layout: ArrayLayout;
}

export interface PlacedArray {
  array: DataArray;
  /** Maps a place in spacings to indices, which are whole at the values. Absent if the array follows the grid. */
  toIndex?: Affine;
}

function scanToIndex(scope: WaveScope, grid: Grid, { shape, affine = [] }: DataArray, path: string): Affine {
  const { scanOrigin } = scope.settings.grid;
  if (grid.axes.length < 3) refuse(`${path}.file`, 'A NIfTI volume needs a grid of three axes.');
  if (!inverse(affine).flat().every(Number.isFinite))
    refuse(`${path}.file`, 'Its affine map gives its voxels no size. Save it again with an sform.');
  if (!scanOrigin) {
    const [low, high] = imageOf(
      affine,
      [0, 0, 0],
      shape.map((count) => count - 1),
    );
    const spans = AXES.map((axis, i) => `${axis} from ${formatNumber(1e3 * low[i])} to ${formatNumber(1e3 * high[i])}`);
    refuse(
      'grid.scanOrigin',
      `Say where the grid's first point lies in the scan of ${path}, which has ${spans.join(', ')} mm.`,
    );
  }
  return inverse(
    affine.map((row, axis) =>
      row.with(3, row[3] - scope.shared(scanOrigin[axis])).map((entry) => entry / grid.spacing),
    ),
  );
}

/** Reads an array, and places it by its own affine map or by the keys beside `file`. */
export function placedArray(
  scope: WaveScope,
  point: number,
  grid: Grid,
  { file, layout, spacing, origin }: ArraySource,
  path: string,
  isMask: boolean,
): PlacedArray {
  // A file that states its shape is read once, whatever grids are tried.
  const expected = nodeCountsOf(grid).map((nodes) => (statesItsShape(file) ? 1 : nodes));
  const array = readInput(
    scope.experiment.inputs,
    file,
    `${path}.file`,
    JSON.stringify([isMask, layout, expected]),
    (bytes) => {
      const read = readArray(file, bytes, layout, expected, isMask);
      if (isMask && !read.affine && read.shape.length > expected.length)
        throw new FileError(`It has ${describeShape(read.shape)} values, which is more axes than the grid has.`);
      return read;
    },
    LIMITS.array,
  );
  if (array.affine) {
    if (spacing ?? origin)
      refuse(
        `${path}.${spacing ? 'spacing' : 'origin'}`,
        'A NIfTI file places itself. Remove this, and use grid.scanOrigin.',
      );
    return { array, toIndex: scanToIndex(scope, grid, array, path) };
  }
  if (!spacing) return origin ? refuse(`${path}.spacing`, 'A file with an "origin" needs its spacing too.') : { array };
  if (array.shape.length !== spacing.length)
    refuse(
      `${path}.file`,
      `It has ${describeShape(array.shape)} values, but a placed file needs as many axes as the grid.`,
    );
  const at = scope.at(point);
  const toIndex = spacing.map((step, axis) => [
    ...spacing.map((_, other) => (other === axis ? grid.spacing / at(step) : 0)),
    origin ? -at(origin[axis]) / at(step) : 0,
  ]);
  return { array, toIndex };
}

/** The least and the greatest index, along each of an array's axes, that the grid reaches. */
export function reachOf(toIndex: Affine, grid: Grid): [low: number[], high: number[]] {
  const last = nodeCountsOf(grid).map((nodes) => nodes - 1);
  return imageOf(
    toIndex,
    last.map(() => 0),
    last,
  );
}

export function checkOverlap({ shape }: DataArray, toIndex: Affine, grid: Grid, path: string): void {
  const [low, high] = reachOf(toIndex, grid);
  if (shape.some((count, axis) => high[axis] < -0.5 || low[axis] > count - 0.5))
    refuse(`${path}.file`, 'It lies wholly outside the grid. Check its origin and spacing, or grid.scanOrigin.');
}
