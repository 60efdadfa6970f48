/** Lines through a cut voxel. The medium is integrated exactly along them, and by Gauss's rule across them. */
import type { Vector } from '../../math/vectors';
import type { Geometry } from '../../medium/geometry';

/** Places from 0 to 1, in order, with their weights. */
export type QuadratureRule = { at: number; weight: number }[];

const GAUSS = 0.5 / Math.sqrt(3);
/** Breaks that are closer than this are one. */
const SAME = 1e-7;
/** For an axis along which nothing changes, and for one that the grid lacks. */
const FLAT: QuadratureRule = [0.25, 0.75].map((at) => ({ at, weight: 0.5 }));
export const NO_AXIS: QuadratureRule = [{ at: 0, weight: 1 }];
const THREE_POINTS: QuadratureRule = [-1, 0, 1].map((side) => ({
  at: 0.5 + side * Math.sqrt(0.15),
  weight: side ? 5 / 18 : 4 / 9,
}));

/** Two points between each pair of breaks. The middle is always one, as it parts the cells of the two ends. */
export function ruleWith(breaks: number[]): QuadratureRule {
  const rule: QuadratureRule = [];
  let from = 0;
  for (const to of [...breaks, 0.5, 1].sort((a, b) => a - b)) {
    if (to - from < SAME) continue;
    const middle = (from + to) / 2;
    const width = to - from;
    rule.push({ at: middle - GAUSS * width, weight: width / 2 }, { at: middle + GAUSS * width, weight: width / 2 });
    from = to;
  }
  return rule;
}

const HALVES = ruleWith([]);

/** Adds the places where the medium changes within one spacing along an axis. */
export function addBreaks(geometry: Geometry, start: Vector, axis: number, into: number[]): void {
  const spans = geometry.spansAlong(start, axis);
  for (let i = 1; i < spans.length; i++) into.push(spans[i].from);
}

export interface Quadrature {
  /** The grid's axes, from the one that crosses the interface most squarely. Lines run along the first. */
  axes: number[];
  /** By axis. */
  rules: QuadratureRule[];
  /** Those along which the geometry changes. */
  varying: number[];
}

/** With `halved`, each half of each axis has its own points. */
export function quadratureOf(geometry: Geometry, origin: Vector, halved: boolean): Quadrature {
  const varying = geometry.axes;
  const dimensions = origin.length;
  const start = origin.slice();
  const rules: QuadratureRule[] = [];
  const counts: number[] = [];
  for (let axis = 0; axis < dimensions; axis++) {
    const changes = varying.includes(axis);
    const breaks: number[] = [];
    for (let corner = 0; changes && corner < 1 << dimensions; corner++) {
      if ((corner >> axis) & 1) continue;
      for (let i = 0; i < dimensions; i++) start[i] = origin[i] + ((corner >> i) & 1);
      addBreaks(geometry, start, axis, breaks);
    }
    counts.push(changes ? breaks.length : -1);
    // In space, a break is worth its lines only where the interface runs along the others, and so meets several edges.
    const kept =
      varying.length < 3
        ? breaks
        : breaks.filter((at, i) => breaks.some((other, j) => j > i && Math.abs(other - at) < SAME));
    rules.push(!changes ? FLAT : kept.length > 0 ? ruleWith(kept) : halved ? HALVES : THREE_POINTS);
  }
  return { axes: counts.map((_, axis) => axis).sort((a, b) => counts[b] - counts[a]), rules, varying };
}
