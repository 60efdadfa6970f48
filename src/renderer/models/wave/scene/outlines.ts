/** The outlines of shapes on a grid of one to three dimensions, in metres. */
import { eachCombination, range } from '../../../../core/range';
import {
  between,
  dot,
  frameFacing,
  minus,
  moved,
  norm,
  type SurfaceFrame,
  type Vector,
} from '../../../../core/wave/math/vectors';

export type Polyline = Vector[];

export const closed = (points: Polyline): Polyline => [...points, ...points.slice(0, 1)];

/** Part of a circle in the plane of `u` and `v`, reaching this angle to either side of `u`. */
function arc(centre: Vector, u: Vector, v: Vector, radius: number, reach = Math.PI): Polyline {
  return range(97, -48).map((i) =>
    moved(moved(centre, u, radius * Math.cos((reach * i) / 48)), v, radius * Math.sin((reach * i) / 48)),
  );
}

/** The rim of a disc, which is a straight segment in 2D. */
export function rim(centre: Vector, { along, across }: SurfaceFrame, radius: number): Polyline {
  return centre.length === 3
    ? arc(centre, along, across, radius)
    : [-radius, radius].map((end) => moved(centre, along, end));
}

export const rectangle = (centre: Vector, u: Vector, width: number, v: Vector, height: number): Polyline =>
  closed(
    [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ].map(([a, b]) => moved(moved(centre, u, (a * width) / 2), v, (b * height) / 2)),
  );

export function boxEdges(min: Vector, max: Vector): Polyline[] {
  const edges: Polyline[] = [];
  min.forEach((_, axis) => {
    const ends = min.map((least, i) => (i === axis ? [least] : [least, max[i]]));
    eachCombination(ends, (corner) => edges.push([[...corner], corner.with(axis, max[axis])]));
  });
  return edges;
}

export function box(min: Vector, max: Vector): Polyline[] {
  return min.length === 2 ? [[min, [max[0], min[1]], max, [min[0], max[1]], min]] : boxEdges(min, max);
}

export function sphere(centre: Vector, radius: number): Polyline[] {
  if (centre.length === 1) return [[[centre[0] - radius], [centre[0] + radius]]];
  const unit = (axis: number): number[] => centre.map((_, i) => Number(i === axis % centre.length));
  return range(centre.length === 2 ? 1 : 3).map((axis) => arc(centre, unit(axis), unit(axis + 1), radius));
}

export function cylinder(from: Vector, to: Vector, radius: number): Polyline[] {
  const frame = frameFacing(minus(to, from));
  const middle = between(from, to, 0.5);
  const length = norm(minus(to, from));
  const side = (across: Vector): Polyline => rectangle(middle, frame.normal, length, across, 2 * radius);
  if (from.length === 2) return [side(frame.along)];
  return [side(frame.along), side(frame.across), rim(from, frame, radius), rim(to, frame, radius)];
}

export function bowl(bottom: Vector, focus: Vector, diameter: number): Polyline[] {
  const frame = frameFacing(minus(bottom, focus));
  const radius = norm(minus(bottom, focus));
  const reach = Math.asin(Math.min(diameter / (2 * radius), 1));
  const rib = (across: Vector): Polyline => arc(focus, frame.normal, across, radius, reach);
  if (bottom.length === 2) return [rib(frame.along)];
  return [
    rib(frame.along),
    rib(frame.across),
    rim(moved(focus, frame.normal, radius * Math.cos(reach)), frame, diameter / 2),
  ];
}

/** The polygon in which a plane cuts the grid. */
export function section(size: Vector, through: Vector, { normal, along, across }: SurfaceFrame): Polyline {
  const cuts = boxEdges(
    size.map(() => 0),
    size,
  ).flatMap(([a, b]) => {
    const share = dot(minus(through, a), normal) / dot(minus(b, a), normal);
    return share >= -1e-9 && share <= 1 + 1e-9 ? [between(a, b, share)] : [];
  });
  const middle = cuts.reduce((mean, cut, i) => between(mean, cut, 1 / (i + 1)), through);
  const turn = (cut: Vector): number => Math.atan2(dot(minus(cut, middle), across), dot(minus(cut, middle), along));
  return closed(cuts.sort((a, b) => turn(a) - turn(b)));
}
