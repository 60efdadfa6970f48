/** Turns the contours that trace a soma into a sphere with the area that NEURON's Import3d would give it. */
import { FileError } from '../../files/error';
import { areaOf } from './frusta';
import { separation, type Ball } from './skeleton';

const AXES = ['x', 'y', 'z'] as const;
const SAMPLES = 100;
const SLICES = 20;

const meanOf = (points: Ball[], of: (point: Ball) => number): number =>
  points.reduce((sum, point) => sum + of(point), 0) / points.length;

/** Interpolates linearly between rising places, and holds the values at the ends. */
function interpolated(places: number[], values: number[], at: number): number {
  const next = places.findIndex((place) => place > at);
  if (next <= 0) return values[next < 0 ? values.length - 1 : 0];
  const share = (at - places[next - 1]) / (places[next] - places[next - 1]);
  return values[next - 1] + share * (values[next] - values[next - 1]);
}

/** Gives points that lie evenly from a contour's first point to its last as seen from above, or none if it is a dot. */
function resampled(contour: Ball[]): Ball[] {
  let length = 0;
  const arcs = contour.map(({ x, y }, i) => (length += i && Math.hypot(x - contour[i - 1].x, y - contour[i - 1].y)));
  if (length === 0) return [];
  const coordinates = AXES.map((axis) => contour.map((point) => point[axis]));
  return Array.from({ length: SAMPLES + 1 }, (_, i) => {
    const [x, y, z] = coordinates.map((values) => interpolated(arcs, values, (length * i) / SAMPLES));
    return { x, y, z, radius: 0 };
  });
}

/** Gives a contour's centre, with a radius halfway between its mean one and its perimeter's. A dot keeps its own. */
function circleOf(contour: Ball[]): Ball {
  const points = resampled(contour);
  if (points.length === 0) return contour[0];
  const [x, y, z] = AXES.map((axis) => meanOf(points, (point) => point[axis]));
  const mean = meanOf(points, (point) => separation(point, { x, y, z, radius: 0 }));
  const perimeter = contour.reduce((sum, point, i) => sum + separation(point, contour[(i + 1) % contour.length]), 0);
  return { x, y, z, radius: (mean + perimeter / (2 * Math.PI)) / 2 };
}

const sideOf = (radii: number[], lengthOf: (i: number) => number): number =>
  radii
    .slice(1)
    .reduce(
      (sum, endRadius, i) => sum + areaOf({ start: 0, length: lengthOf(i), startRadius: radii[i], endRadius }),
      0,
    );

const dot = (a: number[], b: number[]): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** Finds the direction in which offsets spread most, by squaring their covariance until one eigenvector is left. */
function majorAxis(offsets: number[][]): number[] {
  let matrix = AXES.map((_, i) => AXES.map((_, j) => offsets.reduce((sum, offset) => sum + offset[i] * offset[j], 0)));
  for (let round = 0; round < 40; round++) {
    const rows = matrix;
    const size = rows.reduce((sum, row) => sum + dot(row, row), 0);
    matrix = rows.map((row) => rows.map((column) => dot(row, column) / size));
  }
  const longest = matrix.reduce((best, row) => (dot(row, row) > dot(best, best) ? row : best));
  return longest.map((part) => part / Math.hypot(...longest));
}

/** Gives the area of the solid whose width across a contour's major axis is everywhere the contour's. */
function areaOfRevolution(contour: Ball[], centre: Ball): number {
  const offsets = resampled(contour).map((point) => AXES.map((axis) => point[axis] - centre[axis]));
  if (offsets.length === 0) return 4 * Math.PI * centre.radius ** 2;
  const major = majorAxis(offsets);
  const angle = Math.atan2(major[1], major[0]);
  const minor = [-Math.sin(angle), Math.cos(angle), 0];
  const points = offsets.map((offset) => ({ along: dot(offset, major), across: dot(offset, minor) }));
  const sorted = points.toSorted((a, b) => a.along - b.along);
  const start = points.indexOf(sorted[SAMPLES]);
  const ring = [...points.slice(start), ...points.slice(0, start)];
  const turn = ring.indexOf(sorted[0]);
  // Each side leaves out the points at which it doubles back.
  const sides = [ring.slice(0, turn).reverse(), ring.slice(turn)].map((side) =>
    side.filter(({ along }, i) => side.slice(0, i).every((earlier) => earlier.along < along)),
  );
  const stride = (sorted[SAMPLES - 1].along - sorted[1].along) / SLICES;
  const radii = Array.from({ length: SLICES + 1 }, (_, slice) => {
    const [left, right] = sides.map((side) =>
      interpolated(
        side.map(({ along }) => along),
        side.map(({ across }) => across),
        sorted[1].along + slice * stride,
      ),
    );
    return Math.abs(left - right) / 2;
  });
  // The tips are blunted, so that they do not come to a point.
  const blunt = radii.with(0, (radii[0] + radii[1]) / 2).with(-1, (radii[SLICES] + radii[SLICES - 1]) / 2);
  return sideOf(blunt, () => stride);
}

/** Several contours are slices of one soma, at several depths. */
export function somaOfContours(contours: (Ball & { line: number })[][]): Ball {
  const circles = contours.map(circleOf);
  const apart = circles.findIndex(
    ({ x, y }) => Math.hypot(x - circles[0].x, y - circles[0].y) > 4 * circles[0].radius + 20,
  );
  if (apart >= 0)
    throw new FileError(
      `Lines ${contours[0][0].line} and ${contours[apart][0].line} trace two cell bodies. Keep one cell.`,
    );
  const slices = circles.toSorted((a, b) => a.z - b.z);
  const widest = circles.reduce((best, circle, i) => (circle.radius > circles[best].radius ? i : best), 0);
  const isStack = slices[slices.length - 1].z - slices[0].z > circles[widest].radius;
  const area = isStack
    ? sideOf(
        slices.map(({ radius }) => radius),
        (i) => separation(slices[i], slices[i + 1]),
      )
    : areaOfRevolution(contours[widest], circles[widest]);
  return { ...circles[widest], radius: Math.sqrt(area / (4 * Math.PI)) };
}
