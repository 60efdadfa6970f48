/**
 * Quadrature over a cut voxel. The medium is integrated exactly along lines, and by Gauss-Legendre quadrature across
 * them.
 */
import type { Vector } from '../../math/vectors';
import type { Geometry } from '../../medium/geometry';

/** Quadrature points from 0 to 1, in order, with their weights. */
export type QuadratureRule = { at: number; weight: number }[];

const GAUSS = 0.5 / Math.sqrt(3);
/** Breaks that are closer than this count as one. */
const SAME = 1e-7;
/** The rules for an axis along which nothing changes, and for an axis that the grid lacks. */
const FLAT: QuadratureRule = [0.25, 0.75].map((at) => ({ at, weight: 0.5 }));
export const NO_AXIS: QuadratureRule = [{ at: 0, weight: 1 }];
const THREE_POINTS: QuadratureRule = [-1, 0, 1].map((side) => ({
  at: 0.5 + side * Math.sqrt(0.15),
  weight: side ? 5 / 18 : 4 / 9,
}));

/**
 * A two-point Gauss rule between each pair of breaks. The middle is always a break, since it separates the cells of the
 * two ends.
 */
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
  /** The grid's axes, sorted by how squarely they cross the interface. The lines run along the first. */
  axes: number[];
  /** The rule for each axis. */
  rules: QuadratureRule[];
  /** The axes along which the geometry changes. */
  varying: number[];
}

/** With `halved`, each half of each axis gets quadrature points of its own. */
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
    // In 3D a break is kept only if several edges share it, which means that the interface is parallel to the other
    // axes.
    const kept =
      varying.length < 3
        ? breaks
        : breaks.filter((at, i) => breaks.some((other, j) => j > i && Math.abs(other - at) < SAME));
    rules.push(!changes ? FLAT : kept.length > 0 ? ruleWith(kept) : halved ? HALVES : THREE_POINTS);
  }
  return { axes: counts.map((_, axis) => axis).sort((a, b) => counts[b] - counts[a]), rules, varying };
}
