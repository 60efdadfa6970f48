/** Turns the contours that trace a soma into a sphere with the area that NEURON's Import3d would give it. */
import { FileError } from '../../files/error';
import { areaOf } from './frusta';
import { separation, type Ball } from './skeleton';

const SAMPLES = 100;
const SLICES = 20;

const meanOf = (points: Ball[], of: (point: Ball) => number): number =>
  points.reduce((sum, point) => sum + of(point), 0) / points.length;

/** Gives points that lie evenly around a closed contour, however unevenly it was traced. */
function resampled(contour: Ball[]): Ball[] {
  const next = (i: number): Ball => contour[(i + 1) % contour.length];
  const lengths = contour.map((point, i) => separation(point, next(i)));
  const stride = lengths.reduce((sum, length) => sum + length) / SAMPLES;
  const points: Ball[] = [];
  let along = 0;
  contour.forEach((from, i) => {
    for (; along < lengths[i]; along += stride) {
      const mix = (key: keyof Ball): number => from[key] + ((next(i)[key] - from[key]) * along) / lengths[i];
      points.push({ x: mix('x'), y: mix('y'), z: mix('z'), radius: 0 });
    }
    along -= lengths[i];
  });
  return points;
}

/** Gives a contour's centre, with its mean radius. A lone point is a circle of its own radius. */
function circleOf(contour: Ball[]): Ball {
  const points = resampled(contour);
  if (points.length === 0) return contour[0];
  const [x, y, z] = (['x', 'y', 'z'] as const).map((axis) => meanOf(points, (point) => point[axis]));
  return { x, y, z, radius: meanOf(points, (point) => separation(point, { x, y, z, radius: 0 })) };
}

const sideOf = (radii: number[], lengthOf: (i: number) => number): number =>
  radii
    .slice(1)
    .reduce(
      (sum, endRadius, i) => sum + areaOf({ start: 0, length: lengthOf(i), startRadius: radii[i], endRadius }),
      0,
    );

/** Gives the area of the solid whose width across a contour's major axis is everywhere the contour's. */
function areaOfRevolution(contour: Ball[], centre: Ball): number {
  const points = resampled(contour).map((point) => ({ ...point, x: point.x - centre.x, y: point.y - centre.y }));
  if (points.length === 0) return 4 * Math.PI * centre.radius ** 2;
  const angle =
    Math.atan2(
      2 * meanOf(points, ({ x, y }) => x * y),
      meanOf(points, ({ x, y }) => x * x - y * y),
    ) / 2;
  const along = points.map(({ x, y }) => x * Math.cos(angle) + y * Math.sin(angle));
  const across = points.map(({ x, y }) => y * Math.cos(angle) - x * Math.sin(angle));
  const sorted = along.toSorted((a, b) => a - b);
  const stride = (sorted[sorted.length - 2] - sorted[1]) / SLICES;
  const radii = Array.from({ length: SLICES + 1 }, (_, slice) => {
    const at = sorted[1] + slice * stride;
    const crossings = along.flatMap((from, i) => {
      const j = (i + 1) % along.length;
      const share = (at - from) / (along[j] - from);
      return share >= -1e-9 && share <= 1 + 1e-9 ? across[i] + share * (across[j] - across[i]) : [];
    });
    return (Math.max(...crossings) - Math.min(...crossings)) / 2;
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
