import { range } from '../../range';

export type Vector = readonly number[];

export const minus = (a: Vector, b: Vector): number[] => a.map((value, i) => value - b[i]);
export const scaled = (a: Vector, factor: number): number[] => a.map((value) => value * factor);
export const moved = (place: Vector, way: Vector, by: number): number[] => place.map((x, i) => x + by * way[i]);
/** The point that lies this share of the way from `a` to `b`. */
export function between(a: Vector, b: Vector, share: number): number[] {
  const place = a.slice();
  for (let i = 0; i < a.length; i++) place[i] += (b[i] - a[i]) * share;
  return place;
}

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export const norm = (a: Vector): number => Math.sqrt(dot(a, a));

export function distanceBetween(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return Math.sqrt(sum);
}

export const unitVectors = (dimensions: number): Vector[] =>
  range(dimensions).map((axis) => range(dimensions, 0, 0).with(axis, 1));

/** The direction that a surface faces, and two directions within it. `across` is 0 in 2D. */
export type SurfaceFrame = Record<'normal' | 'along' | 'across', Vector>;

/** The frame at these angles in degrees. Right angles give exact zeros. */
export function frameOf(angle: number, elevation: number, dimensions: number): SurfaceFrame {
  const [[cosA, sinA], [cosE, sinE]] = [angle, elevation].map((degrees) =>
    [Math.cos, Math.sin]
      .map((part) => part((degrees * Math.PI) / 180))
      .map((value) => (Math.abs(value) < 1e-15 ? 0 : value)),
  );
  return {
    normal: [cosE * cosA, cosE * sinA, sinE].slice(0, dimensions),
    along: [-sinA, cosA, 0].slice(0, dimensions),
    across: [-sinE * cosA, -sinE * sinA, cosE].slice(0, dimensions),
  };
}

export const degreesOf = (y: number, x: number): number => (Math.atan2(y, x) * 180) / Math.PI;

export function frameFacing(direction: Vector): SurfaceFrame {
  const [x, y, z = 0] = direction;
  return frameOf(degreesOf(y, x), degreesOf(z, Math.hypot(x, y)), direction.length);
}
