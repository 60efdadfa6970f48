/** The figure of a picture or an array, whose pixels are boxes. */
import type { DataArray } from '../../files/array';
import { range } from '../../range';
import { EPSILON, type Grid } from '../grid/grid';
import { denseStrides } from '../math/strides';
import type { Figure } from './figure';

/**
 * The pixels are stretched from one side of the grid to the other. Along an axis with a pixel for each grid node,
 * they are centred on the nodes instead.
 */
export function maskFigure({ shape, values }: DataArray, invert: boolean, grid: Grid): Figure {
  const axes = range(shape.length).filter((axis) => shape[axis] > 1);
  const steps = denseStrides(shape);
  const centred = shape.map((count, axis) => count === grid.axes[axis].nodes && !grid.degree);
  const origins = centred.map((onNodes) => (onNodes ? -0.5 : 0) - EPSILON);
  const widths = shape.map((count, axis) => (centred[axis] ? 1 : (grid.axes[axis].nodes - 1) / count));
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
