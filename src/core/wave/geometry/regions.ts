/** Makes a region's keys into its figure, and says which grid nodes that covers. Lengths here are in spacings. */
import { refuse } from '../../problem';
import { AXES, type Quantity } from '../../schema/fields';
import { mediumPlaces, EPSILON, type Grid, type GridLine } from '../grid/grid';
import { placedArray } from '../grid/placement';
import { profileOf } from '../grid/profile';
import type { SpatialProfile } from '../grid/spatial-profile';
import { minus, norm } from '../math/vectors';
import type { WaveScope } from '../schema/experiment';
import type { MediumRegion } from '../schema/medium';
import type { Bounded, Figure } from './figure';
import { levelSet } from './level-set';
import { maskFigure } from './mask';
import { box, cylinder, polygon, sphere } from './shapes';
import { closedAtSides } from './sides';

export interface RegionCover extends Bounded {
  /** Along each axis, the first and last node that the region may cover. For elements these are their centres. */
  first: number[];
  last: number[];
  /** Returns the indices, within a line, of the nodes that the region covers. */
  along(line: GridLine): number[];
}

/** The figure in which a constant, or a linearly interpolated file, is 0 or more. */
function signOf({ at, axes }: SpatialProfile): Figure {
  const figure: Figure = {
    axes,
    contains: (place) => at(place) >= 0,
    crossings: (from, to, into) => void into.push(at(from) / (at(from) - at(to))),
    within(low, high) {
      const first = at(low) >= 0;
      const place = [...low];
      const isUniform = (depth: number): boolean => {
        if (depth === axes.length) return at(place) >= 0 === first;
        const axis = axes[depth];
        for (place[axis] = Math.floor(low[axis]); place[axis] < high[axis] + 1; place[axis]++)
          if (!isUniform(depth + 1)) return false;
        return true;
      };
      return isUniform(0) ? first : figure;
    },
  };
  return figure;
}

function shapeOf(scope: WaveScope, point: number, grid: Grid, region: MediumRegion, path: string): Bounded {
  const at = scope.at(point);
  const length = (quantity: Quantity): number => at(quantity) / grid.spacing;
  const endless = { least: grid.axes.map(() => -Infinity), most: grid.axes.map(() => Infinity) };
  switch (region.kind) {
    case 'box': {
      const least = region.min.map(length);
      const most = region.max.map(length);
      const axis = least.findIndex((value, i) => value > most[i]);
      if (axis >= 0) refuse(region.max[axis].path, `This is less than min along ${AXES[axis]}. Swap the two.`);
      return box(least, most);
    }
    case 'sphere':
      return sphere(region.center.map(length), length(region.radius));
    case 'cylinder': {
      const from = region.from.map(length);
      const to = region.to.map(length);
      if (norm(minus(to, from)) === 0) refuse(`${path}.to`, 'This is the same as "from". Move one end.');
      return cylinder(from, to, length(region.radius));
    }
    case 'polygon': {
      const bottom = region.zMin ? length(region.zMin) : -Infinity;
      const top = region.zMax ? length(region.zMax) : Infinity;
      const corners = region.vertices.map((vertex) => vertex.map(length));
      return polygon(corners, grid.axes.length > 2 ? [bottom, top] : undefined);
    }
    case 'mask':
      return { ...endless, figure: maskFigure(scope, point, grid, region, path) };
    case 'formula': {
      const source = scope.sourceOf(region.where);
      if (source.kind === 'file' && placedArray(scope, point, grid, source, region.where.path, false).toIndex)
        refuse(
          region.where.path,
          'A file here needs a value for each grid point. For a placed one, use the shape "mask".',
        );
      const figure =
        source.kind === 'spatial'
          ? levelSet(source.formula, grid.spacing, (name) => at(scope.parameter(name)))
          : signOf(profileOf(scope, point, grid, region.where));
      return { ...endless, figure };
    }
  }
}

export function coverOf(scope: WaveScope, point: number, grid: Grid, region: MediumRegion, path: string): RegionCover {
  const shape = shapeOf(scope, point, grid, region, path);
  const { figure, least, most } = closedAtSides(shape, grid);
  const { offset, count } = mediumPlaces(grid);
  const first = count.map((_, axis) => offset + Math.max(Math.ceil(least[axis] - offset - EPSILON), 0));
  const last = count.map((all, axis) => offset + Math.min(Math.floor(most[axis] - offset + EPSILON), all - 1));
  const isInner = (x: number, axis: number): boolean => x > 0 && x < grid.axes[axis].nodes - 1;
  return {
    figure,
    least,
    most,
    first,
    last,
    along({ at, axis, nodes }) {
      if (at.some((x, i) => i !== axis && (x < first[i] || x > last[i]))) return [];
      const inner = at.every((x, i) => i === axis || isInner(x, i));
      const place = [...at];
      const covered: number[] = [];
      for (let i = 0; i < nodes.length; i++) {
        const x = (place[axis] = nodes[i]);
        // Away from the sides the plain shape gives the same answer, and is quicker.
        if (x >= first[axis] && x <= last[axis] && (inner && isInner(x, axis) ? shape.figure : figure).contains(place))
          covered.push(i);
      }
      return covered;
    },
  };
}
