/** The ways in which SWC files describe a soma. */
import { gap, NO_LENGTH, SOMA, type Ball, type Point } from './skeleton';

export interface Soma {
  /** Those joined to the root through soma points alone. There are none in a cell without a soma. */
  points: Point[];
  /** Absent where the points are a chain of frusta. */
  sphere?: Ball;
  /** The points go round the soma, and not through it. */
  outline?: boolean;
}

export const somaChildren = ({ children }: Point): Point[] => children.filter(({ type }) => type === SOMA);

const sum = (points: Point[], of: (point: Point) => number): number =>
  points.reduce((total, point) => total + of(point), 0);

/** NeuroMorpho's sphere: its centre, and a bare point one radius to either side. */
function isThreePoint([centre, ...sides]: Point[], length: number): boolean {
  return (
    sides.length === 2 &&
    sides.every(({ parent, children, radius }) => parent === centre && !children.length && radius === centre.radius) &&
    Math.abs(length / (2 * centre.radius) - 1) < 0.01
  );
}

/** One line of points that ends near where it began. */
function isOutline(points: Point[], length: number): boolean {
  const ends = points.filter((point) => somaChildren(point).length + (point.parent ? 1 : 0) === 1);
  return points.length > 3 && ends.length === 2 && gap(ends[0], ends[1]) < 0.35 * length;
}

function sphereWithin(points: Point[]): Ball {
  const mean = (of: (point: Point) => number): number => sum(points, of) / points.length;
  const centre = { x: mean(({ x }) => x), y: mean(({ y }) => y), z: mean(({ z }) => z), radius: 0 };
  return { ...centre, radius: mean((point) => gap(point, centre)) };
}

export function somaOf(root: Point): Soma {
  if (root.type !== SOMA) return { points: [] };
  const points = [root];
  for (const point of points) for (const child of somaChildren(point)) points.push(child);
  const steps = points.map((point) => gap(point, point.parent ?? point));
  const length = steps.reduce((total, step) => total + step);
  if (steps.every((step) => step < NO_LENGTH)) {
    return { points, sphere: points.reduce((widest, point) => (point.radius > widest.radius ? point : widest)) };
  }
  if (isThreePoint(points, length)) return { points, sphere: root };
  return isOutline(points, length) ? { points, sphere: sphereWithin(points), outline: true } : { points };
}
