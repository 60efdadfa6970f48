/**
 * Boxes, spheres, cylinders and polygons. Each is `EPSILON` larger than given, so that rounding cannot exclude its
 * edges.
 */
import { range } from '../../range';
import { EPSILON } from '../grid/grid';
import { between, dot, minus, norm, scaled, type Vector } from '../math/vectors';
import { intersection, type Bounded, type Figure } from './figure';

function slabs(least: Vector, most: Vector): Figure {
  const axes = range(least.length).filter((axis) => least[axis] > -Infinity || most[axis] < Infinity);
  return {
    axes,
    contains(place) {
      for (const axis of axes) if (place[axis] < least[axis] || place[axis] > most[axis]) return false;
      return true;
    },
    crossings(from, to, into) {
      for (const axis of axes) {
        const length = to[axis] - from[axis];
        if (length !== 0) into.push((least[axis] - from[axis]) / length, (most[axis] - from[axis]) / length);
      }
    },
    within(low, high) {
      if (axes.some((axis) => high[axis] < least[axis] || low[axis] > most[axis])) return false;
      const rest = slabs(
        least.map((value, axis) => (value <= low[axis] ? -Infinity : value)),
        most.map((value, axis) => (value >= high[axis] ? Infinity : value)),
      );
      return rest.axes.length === 0 || rest;
    },
  };
}

export const box = (least: Vector, most: Vector): Bounded => ({
  least,
  most,
  figure: slabs(
    least.map((value) => value - EPSILON),
    most.map((value) => value + EPSILON),
  ),
});

/** Adds the roots of a·t² + 2b·t + c. */
function addRoots(a: number, b: number, c: number, into: number[]): void {
  const discriminant = b * b - a * c;
  if (a <= 0 || discriminant < 0) return;
  const q = -b - (b < 0 ? -1 : 1) * Math.sqrt(discriminant);
  into.push(q / a, c / q);
}

/** A sphere, or with the unit vector `direction` an endless cylinder along it. */
function round(center: Vector, given: number, direction: Vector = center.map(() => 0)): Figure {
  const radius = given + EPSILON;
  const squaredDistance = (place: Vector): number => {
    let sum = 0;
    let height = 0;
    for (let i = 0; i < center.length; i++) {
      sum += (place[i] - center[i]) ** 2;
      height += (place[i] - center[i]) * direction[i];
    }
    return Math.max(sum - height * height, 0);
  };
  const axes = range(center.length).filter((axis) => Math.abs(direction[axis]) < 1);
  const figure: Figure = {
    axes,
    contains: (place) => squaredDistance(place) <= radius * radius,
    crossings(from, to, into) {
      let a = 0;
      let b = 0;
      let start = 0;
      let rise = 0;
      for (let i = 0; i < center.length; i++) {
        const step = to[i] - from[i];
        a += step * step;
        b += step * (from[i] - center[i]);
        start += (from[i] - center[i]) * direction[i];
        rise += step * direction[i];
      }
      addRoots(a - rise * rise, b - start * rise, squaredDistance(from) - radius * radius, into);
    },
    within(low, high) {
      const distance = Math.sqrt(squaredDistance(between(low, high, 0.5)));
      const reach = Math.sqrt(axes.reduce((sum, axis) => sum + (high[axis] - low[axis]) ** 2, 0)) / 2;
      return Math.abs(distance - radius) > reach ? distance < radius : figure;
    },
  };
  return figure;
}

export function sphere(center: Vector, radius: number): Bounded {
  const [least, most] = [-radius, radius].map((offset) => center.map((value) => value + offset));
  return center.length === 1 ? box(least, most) : { least, most, figure: round(center, radius) };
}

/** The slab between two planes, at these heights along a unit vector. */
function layer(direction: Vector, bottom: number, top: number): Figure {
  const figure: Figure = {
    axes: range(direction.length).filter((axis) => direction[axis] !== 0),
    contains: (place) => dot(place, direction) >= bottom && dot(place, direction) <= top,
    crossings(from, to, into) {
      const start = dot(from, direction);
      const rise = dot(to, direction) - start;
      if (rise !== 0) into.push((bottom - start) / rise, (top - start) / rise);
    },
    within(low, high) {
      const height = dot(between(low, high, 0.5), direction);
      const reach = dot(minus(high, low), direction.map(Math.abs)) / 2;
      if (height + reach < bottom || height - reach > top) return false;
      return (height - reach >= bottom && height + reach <= top) || figure;
    },
  };
  return figure;
}

export function cylinder(from: Vector, to: Vector, radius: number): Bounded {
  const direction = scaled(minus(to, from), 1 / norm(minus(to, from)));
  const across = [-direction[1], direction[0]];
  const side =
    from.length === 2
      ? layer(across, dot(from, across) - radius - EPSILON, dot(from, across) + radius + EPSILON)
      : round(from, radius, direction);
  return {
    least: from.map((value, i) => Math.min(value, to[i]) - radius),
    most: from.map((value, i) => Math.max(value, to[i]) + radius),
    figure: intersection(side, layer(direction, dot(from, direction) - EPSILON, dot(to, direction) + EPSILON)),
  };
}

type Edge = [from: Vector, to: Vector];

/** Tests a point by the even-odd rule, with the edges included. */
function inPolygon(edges: Edge[], x: number, y: number): boolean {
  let inside = false;
  for (const [from, to] of edges) {
    const ay = from[1] - y;
    const by = to[1] - y;
    if (Math.min(ay, by) > EPSILON || Math.max(ay, by) < -EPSILON) continue;
    const ax = from[0] - x;
    const bx = to[0] - x;
    const cross = ax * by - ay * bx;
    const near = Math.min(ax, bx) <= EPSILON && Math.max(ax, bx) >= -EPSILON;
    if (near && Math.abs(cross) <= EPSILON * Math.hypot(bx - ax, by - ay)) return true;
    if (ay > 0 !== by > 0 && cross > 0 === by > ay) inside = !inside;
  }
  return inside;
}

const meets = ([from, to]: Edge, low: Vector, high: Vector, axis: number): boolean =>
  Math.min(from[axis], to[axis]) <= high[axis] + EPSILON && Math.max(from[axis], to[axis]) >= low[axis] - EPSILON;

/** The thin strip around an edge's line that counts as lying on it. */
function stripOf([from, to]: Edge): Figure {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  const across = from.map((_, axis) => [from[1] - to[1], to[0] - from[0], 0][axis] / length);
  return layer(across, dot(from, across) - EPSILON, dot(from, across) + EPSILON);
}

/**
 * A polygon's figure. `level` has every edge at the heights that will be queried, and `near` has the edges that a
 * segment may cross.
 */
function outlined(level: Edge[], near: { edge: Edge; strip: Figure }[]): Figure {
  return {
    axes: [...new Set(near.flatMap(({ strip }) => strip.axes))],
    contains: (place) => inPolygon(level, place[0], place[1]),
    crossings(from, to, into) {
      for (const { strip } of near) strip.crossings(from, to, into);
    },
    within(low, high) {
      const rest = near.filter(
        ({ edge, strip }) =>
          meets(edge, low, high, 0) && meets(edge, low, high, 1) && strip.within(low, high) !== false,
      );
      if (rest.length === 0) return inPolygon(level, low[0], low[1]);
      return outlined(
        level.filter((edge) => meets(edge, low, high, 1)),
        rest,
      );
    },
  };
}

/** `heights` are the ends of a prism along z, on a grid that has that axis. */
export function polygon(corners: Vector[], heights?: [number, number]): Bounded {
  const vertices = corners.map((corner) => (heights ? [...corner, 0] : corner));
  const edges = vertices.map((vertex, i): Edge => [vertices.at(i - 1) ?? vertex, vertex]);
  const lines = edges.filter(([from, to]) => norm(minus(to, from)) > 0);
  const outline = outlined(
    edges,
    lines.map((edge) => ({ edge, strip: stripOf(edge) })),
  );
  const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
  const least = [Math.min(...xs), Math.min(...ys)];
  const most = [Math.max(...xs), Math.max(...ys)];
  if (!heights) return { least, most, figure: outline };
  const ends = box([-Infinity, -Infinity, heights[0]], [Infinity, Infinity, heights[1]]).figure;
  return { least: [...least, heights[0]], most: [...most, heights[1]], figure: intersection(outline, ends) };
}
