export type Vector = readonly number[];

export const minus = (a: Vector, b: Vector): number[] => a.map((value, i) => value - b[i]);
export const scaled = (a: Vector, factor: number): number[] => a.map((value) => value * factor);
export const moved = (place: Vector, way: Vector, by: number): number[] => place.map((x, i) => x + by * way[i]);
/** The point that lies this share of the way from `a` to `b`. */
export const between = (a: Vector, b: Vector, share: number): number[] =>
  a.map((value, i) => value + (b[i] - value) * share);

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export const norm = (a: Vector): number => Math.sqrt(dot(a, a));

/** The way that a surface faces, and two directions within it. Right angles give exact zeros. */
export function frameOf(
  angle: number,
  elevation: number,
  rank: number,
): { normal: Vector; along: Vector; across: Vector } {
  const [[cosA, sinA], [cosE, sinE]] = [angle, elevation].map((degrees) =>
    [Math.cos, Math.sin]
      .map((part) => part((degrees * Math.PI) / 180))
      .map((value) => (Math.abs(value) < 1e-15 ? 0 : value)),
  );
  return {
    normal: [cosE * cosA, cosE * sinA, sinE].slice(0, rank),
    along: [-sinA, cosA, 0].slice(0, rank),
    across: [-sinE * cosA, -sinE * sinA, cosE].slice(0, rank),
  };
}
