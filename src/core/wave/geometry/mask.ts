/** The figure of a picture or an array, whose pixels are boxes. */
import type { DataArray } from '../../files/array';
import { product } from '../../product';
import { refuse } from '../../problem';
import { eachCombination, range } from '../../range';
import { arrayLayout } from '../../schema/data-file';
import { EPSILON, type Grid } from '../grid/grid';
import { applied, checkOverlap, imageOf, placedArray, type Affine } from '../grid/placement';
import { denseStrides } from '../math/strides';
import { dot } from '../math/vectors';
import type { WaveScope } from '../schema/experiment';
import type { MediumRegion } from '../schema/medium';
import type { Figure } from './figure';

type Pixels = Pick<DataArray, 'shape' | 'values'>;

/** The first and last pixels along an axis go on without end. */
function pixelFigure({ shape, values }: Pixels, invert: boolean, origins: number[], widths: number[]): Figure {
  const axes = range(shape.length).filter((axis) => shape[axis] > 1);
  const steps = denseStrides(shape);
  const pixelAt = (x: number, axis: number): number =>
    Math.min(Math.max(Math.floor((x - origins[axis]) / widths[axis]), 0), shape[axis] - 1);
  const isSet = (index: number): boolean => values[index] >= 0.5 !== invert;

  const figure: Figure = {
    axes,
    contains(place) {
      let index = 0;
      for (const axis of axes) index += steps[axis] * pixelAt(place[axis], axis);
      return isSet(index);
    },
    crossings(from, to, into) {
      for (const axis of axes) {
        const last = pixelAt(Math.max(from[axis], to[axis]), axis);
        for (let pixel = pixelAt(Math.min(from[axis], to[axis]), axis) + 1; pixel <= last; pixel++)
          into.push((origins[axis] + pixel * widths[axis] - from[axis]) / (to[axis] - from[axis]));
      }
    },
    within(low, high) {
      const first = figure.contains(low);
      const isUniform = (depth: number, start: number): boolean => {
        if (depth === axes.length) return isSet(start) === first;
        const axis = axes[depth];
        for (let pixel = pixelAt(low[axis], axis), last = pixelAt(high[axis], axis); pixel <= last; pixel++)
          if (!isUniform(depth + 1, start + pixel * steps[axis])) return false;
        return true;
      };
      return isUniform(0, 0) ? first : figure;
    },
  };
  return figure;
}

/**
 * The pixels are stretched from one side of the grid to the other. Along an axis with a pixel for each grid node,
 * they are centred on the nodes instead.
 */
function stretchedFigure(pixels: Pixels, invert: boolean, grid: Grid): Figure {
  const centred = pixels.shape.map((count, axis) => count === grid.axes[axis].nodes && !grid.degree);
  const origins = centred.map((onNodes) => (onNodes ? -0.5 : 0) - EPSILON);
  const widths = pixels.shape.map((count, axis) => (centred[axis] ? 1 : (grid.axes[axis].nodes - 1) / count));
  return pixelFigure(pixels, invert, origins, widths);
}

/** The pixels have a rim of one, and `toIndex` counts from the first within it. */
function placedFigure(pixels: Pixels, invert: boolean, toIndex: Affine): Figure {
  const inner = pixelFigure(
    pixels,
    invert,
    toIndex.map(() => -1.5 - EPSILON),
    toIndex.map(() => 1),
  );
  const figure: Figure = {
    axes: inner.axes,
    contains: (place) => inner.contains(applied(toIndex, place)),
    crossings: (from, to, into) => inner.crossings(applied(toIndex, from), applied(toIndex, to), into),
    within(low, high) {
      const found = inner.within(...imageOf(toIndex, low, high));
      return typeof found === 'boolean' ? found : figure;
    },
  };
  return figure;
}

const lastChosen = new WeakMap<DataArray, { key: string; pixels: Pixels; found: Set<number> }>();

/** Marks the pixels that are inside, within a rim of others that are not. It also says which labels it found. */
function chosen(array: DataArray, labels: number[] | undefined, rim: number): { pixels: Pixels; found: Set<number> } {
  const key = JSON.stringify([labels, rim]);
  const last = lastChosen.get(array);
  if (last?.key === key) return last;
  const shape = array.shape.map((count) => count + 2 * rim);
  const [values, steps] = [new Uint8Array(product(shape)), denseStrides(shape)];
  const [wanted, found] = [new Set(labels), new Set<number>()];
  const length = array.shape[shape.length - 1];
  let next = 0;
  eachCombination(
    array.shape.map((count, axis) => range(axis < shape.length - 1 ? count : 1, rim)),
    (first) => {
      for (let at = dot(first, steps), end = at + length; at < end; at++) {
        const value = array.values[next++];
        if (labels ? !wanted.has(value) : value < 0.5) continue;
        values[at] = 1;
        if (labels) found.add(value);
      }
    },
  );
  const result = { key, pixels: { shape, values }, found };
  lastChosen.set(array, result);
  return result;
}

export function maskFigure(
  scope: WaveScope,
  point: number,
  grid: Grid,
  region: MediumRegion & { kind: 'mask' },
  path: string,
): Figure {
  const at = scope.at(point);
  const { array, toIndex } = placedArray(
    scope,
    point,
    grid,
    { ...region, layout: arrayLayout(region, path) },
    path,
    true,
  );
  if (!toIndex && !region.labels) return stretchedFigure(array, region.invert, grid);
  const { pixels, found } = chosen(array, region.labels?.map(at), toIndex ? 1 : 0);
  const missing = region.labels?.find((label) => !found.has(at(label)));
  if (missing) refuse(missing.path, `The file has no such label. Its values run from ${array.least} to ${array.most}.`);
  if (!toIndex) return stretchedFigure(pixels, region.invert, grid);
  checkOverlap(array, toIndex, grid, path);
  return placedFigure(pixels, region.invert, toIndex);
}
