/** Which grid points a region covers. Lengths here are in spacings. */
import { readInput } from '../experiment/inputs';
import { pick, type Scope } from '../experiment/scope';
import { readMask } from '../files/array';
import { FileError } from '../files/error';
import { LIMITS } from '../files/limits';
import { refuse } from '../problem';
import { arrayLayout } from '../schema/data-file';
import { AXES, type Quantity } from '../schema/fields';
import { describeShape, mediumPlaces, NEARLY, pointsOf, type Grid, type Line } from './grid';
import { arrayAlong, profileOf } from './profile';
import type { Region } from './schema/medium';
import { dot, minus, norm, type Vector } from './vectors';

/** Says whether a line's i-th point is covered. */
type Test = (i: number) => boolean;

export interface Cover {
  /** The first and last point that it may cover along each axis, or the centres of such elements. */
  first: number[];
  last: number[];
  /** Which of a line's points it covers, by their order in the line. */
  along(line: Line): number[];
}

interface Figure {
  least: Vector;
  most: Vector;
  /** Only asked within the bounds. */
  along: (line: Line) => Test;
}

const byPlace =
  (inside: (place: Vector) => boolean): Figure['along'] =>
  ({ at, axis, points }) => {
    const place = [...at];
    return (i) => {
      place[axis] = points[i];
      return inside(place);
    };
  };

function squaredDistance(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) ** 2;
  return sum;
}

function cylinder(from: Vector, to: Vector, radius: number): Figure {
  const axis = minus(to, from);
  const [length, start] = [norm(axis), dot(from, axis)];
  return {
    least: from.map((value, i) => Math.min(value, to[i]) - radius),
    most: from.map((value, i) => Math.max(value, to[i]) + radius),
    along: byPlace((place) => {
      const height = (dot(place, axis) - start) / length;
      const within = height >= -NEARLY && height <= length + NEARLY;
      return within && squaredDistance(place, from) - height ** 2 <= (radius + NEARLY) ** 2;
    }),
  };
}

/** By the even-odd rule, with the edges included. */
function inPolygon(vertices: Vector[], x: number, y: number): boolean {
  let inside = false;
  for (let i = 0, j = vertices.length - 1; i < vertices.length; j = i++) {
    const [ax, ay, bx, by] = [vertices[j][0] - x, vertices[j][1] - y, vertices[i][0] - x, vertices[i][1] - y];
    if (Math.min(ay, by) > NEARLY || Math.max(ay, by) < -NEARLY) continue;
    const cross = ax * by - ay * bx;
    const near = Math.min(ax, bx) <= NEARLY && Math.max(ax, bx) >= -NEARLY;
    if (near && Math.abs(cross) <= NEARLY * Math.hypot(bx - ax, by - ay)) return true;
    if (ay > 0 !== by > 0 && cross > 0 === by > ay) inside = !inside;
  }
  return inside;
}

function mask(scope: Scope, grid: Grid, region: Region & { kind: 'mask' }, path: string): Figure['along'] {
  const { file, invert } = region;
  const layout = arrayLayout(region, path);
  const points = pointsOf(grid);
  const array = readInput(
    scope.experiment.inputs,
    file,
    `${path}.file`,
    JSON.stringify(['mask', layout, points]),
    (bytes) => {
      const read = readMask(file, bytes, layout, points);
      if (read.shape.length > points.length)
        throw new FileError(`It has ${describeShape(read.shape)} values, which is more axes than the grid has.`);
      return read;
    },
    LIMITS.array,
  );
  const { offset, count } = mediumPlaces(grid);
  const along = arrayAlong(array, 1, (point, axis) =>
    Math.floor(((point + 0.5 - offset) * array.shape[axis]) / count[axis]),
  );
  return (line) => {
    const values = along(line);
    return (i) => pick(values, i) >= 0.5 !== invert;
  };
}

function figureOf(scope: Scope, point: number, grid: Grid, region: Region, path: string): Figure {
  const at = scope.at(point);
  const length = (quantity: Quantity): number => at(quantity) / grid.spacing;
  const endless = { least: grid.axes.map(() => -Infinity), most: grid.axes.map(() => Infinity) };
  switch (region.kind) {
    case 'box': {
      const [least, most] = [region.min.map(length), region.max.map(length)];
      const axis = least.findIndex((value, i) => value > most[i]);
      if (axis >= 0) refuse(region.max[axis].path, `This is less than min along ${AXES[axis]}. Swap the two.`);
      return { least, most, along: () => () => true };
    }
    case 'sphere': {
      const [center, radius] = [region.center.map(length), length(region.radius)];
      return {
        least: center.map((value) => value - radius),
        most: center.map((value) => value + radius),
        along: byPlace((place) => squaredDistance(place, center) <= (radius + NEARLY) ** 2),
      };
    }
    case 'cylinder': {
      const [from, to] = [region.from.map(length), region.to.map(length)];
      if (squaredDistance(from, to) === 0) refuse(`${path}.to`, 'This is the same as "from". Move one end.');
      return cylinder(from, to, length(region.radius));
    }
    case 'polygon': {
      const vertices = region.vertices.map((vertex) => vertex.map(length));
      const [xs, ys] = [0, 1].map((axis) => vertices.map((vertex) => vertex[axis]));
      return {
        least: [Math.min(...xs), Math.min(...ys), region.zMin ? length(region.zMin) : -Infinity],
        most: [Math.max(...xs), Math.max(...ys), region.zMax ? length(region.zMax) : Infinity],
        along: byPlace((place) => inPolygon(vertices, place[0], place[1])),
      };
    }
    case 'mask':
      return { ...endless, along: mask(scope, grid, region, path) };
    case 'formula': {
      const profile = profileOf(scope, point, grid, region.where);
      const along: Figure['along'] = (line) => {
        const values = profile.along(line);
        return (i) => pick(values, i) >= 0;
      };
      return { ...endless, along };
    }
  }
}

export function coverOf(scope: Scope, point: number, grid: Grid, region: Region, path: string): Cover {
  const figure = figureOf(scope, point, grid, region, path);
  const { offset, count } = mediumPlaces(grid);
  const first = count.map((_, axis) => offset + Math.max(Math.ceil(figure.least[axis] - offset - NEARLY), 0));
  const last = count.map((all, axis) => offset + Math.min(Math.floor(figure.most[axis] - offset + NEARLY), all - 1));
  return {
    first,
    last,
    along(line) {
      const { at, axis, points } = line;
      if (at.some((place, i) => i !== axis && (place < first[i] || place > last[i]))) return [];
      const [inside, from, to] = [figure.along(line), first[axis], last[axis]];
      const covered: number[] = [];
      for (let i = 0; i < points.length; i++) if (points[i] >= from && points[i] <= to && inside(i)) covered.push(i);
      return covered;
    },
  };
}
