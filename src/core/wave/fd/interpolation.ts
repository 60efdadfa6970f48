/** Lagrange interpolation between grid nodes, made one-sided near walls and interfaces. Lengths are in spacings. */
import { eachCombination, range } from '../../range';
import { EPSILON } from '../grid/grid';
import { solveLinear } from '../../linear';
import { moved, unitVectors, type Vector } from '../math/vectors';
import type { Geometry } from '../medium/geometry';
import { SOLIDS, type Material } from '../medium/strata';
import type { Coefficients } from './coefficients';
import { NEGLIGIBLE_DENSITY } from './homogenise/lumps';

/** Interpolation uses this many nodes on each side. */
export const INTERPOLATION_RADIUS = 4;
/** Past this ratio of densities the pressure has a kink that a polynomial must not span. */
const KINK = 1.25;
/** Where the densities from a file or a formula differ by more than this ratio, interpolation is linear. */
const ROUGH_CONTRAST = 10;
/** A place that lies no deeper than this in a solid counts as on its face. */
export const SKIN = 0.03;

/** The Lagrange weight of a node at this distance, among the `2 · reach` nearest nodes. */
export function lagrangeWeight(distance: number, reach = INTERPOLATION_RADIUS): number {
  const whole = Math.round(distance);
  if (Math.abs(distance - whole) < 1e-9) return Number(whole === 0);
  if (Math.abs(distance) > reach) return 0;
  let weight = 1;
  for (let node = Math.floor(distance) - reach + 1; node <= Math.floor(distance) + reach; node++)
    if (node !== 0) weight *= (node - distance) / node;
  return weight;
}

/** A wall, or an interface at which the pressure has a kink, on a line from a place. */
export interface Barrier {
  /** The signed distances along the line to the barrier, and to the end of the material beyond it. */
  at: number;
  end: number;
  before: Material;
  beyond: Material;
  /** Whether the barrier lies at right angles to the line. */
  square: boolean;
}

/**
 * Finds the first barrier on each side of a place, within the interpolation radius. `way` is the step between nodes,
 * and the unit of distance.
 */
export function barriersAround(geometry: Geometry, place: Vector, way: Vector): Barrier[] {
  return [-INTERPOLATION_RADIUS, INTERPOLATION_RADIUS].flatMap((reach) => {
    // A place exactly on an edge has another material on one side at once, so the list begins with an empty span.
    const spans = [
      { from: 0, to: 0, material: geometry.materialAt(place) },
      ...geometry.spans(place, moved(place, way, reach)),
    ];
    for (let i = 1; i < spans.length; i++) {
      const { from, to, material: beyond } = spans[i];
      const before = spans[i - 1].material;
      const ratio = beyond.density / before.density;
      if (!beyond.solid && ratio < KINK && ratio > 1 / KINK) continue;
      const hit = moved(place, way, from * reach);
      const { axes } = geometry.around(hit, SKIN);
      const square = axes.length === 1 && way.every((part, axis) => (part !== 0) === (axis === axes[0]));
      return [{ at: Math.max(from, 1e-12) * reach, end: to * reach, before, beyond, square }];
    }
    return [];
  });
}

/**
 * A constraint on the interpolating polynomial: a weighted sum of its values equals the pressure at node `number`, or 0
 * if there is no number.
 */
interface Condition {
  number?: number;
  terms: [x: number, factor: number][];
}

/**
 * The constraints that a barrier puts on the pressure at its near side. The pressure is 0 on a soft wall, and an even
 * function about a rigid one. Beyond an interface it is the mix of its own continuation and its mirror image that a
 * wave at normal incidence would make.
 */
function conditionsAt(
  { at, before, beyond, square }: Barrier,
  next: { number: number; x: number } | undefined,
): Condition[] {
  const mirrored = (depth: number, own: number, image: number): Condition['terms'] => [
    [at + depth, own],
    [at - depth, image],
  ];
  if (beyond.solid === SOLIDS.soft) return [{ terms: [[at, 1]] }];
  if (beyond.solid)
    return square && Math.abs(at) < INTERPOLATION_RADIUS / 2
      ? [0.5, 1.5].map((depth) => ({ terms: mirrored(depth, 1, -1) }))
      : [];
  if (!next) return [];
  const ratio = beyond.density / before.density;
  // On a slant the kink is only partly along the line, and a very light fluid acts as a soft wall.
  const stretch = ratio < NEGLIGIBLE_DENSITY ? ratio : square ? before.speed / beyond.speed : Math.sqrt(ratio);
  const impedance = square ? ratio / stretch : 1;
  return [{ number: next.number, terms: mirrored(stretch * (next.x - at), (1 + impedance) / 2, (1 - impedance) / 2) }];
}

/** The weights that interpolate at 0 from nodes at `phase` plus a whole number, keyed by that number. */
export function weightsBetween(barriers: Barrier[], phase: number): Map<number, number> {
  const all = range(2 * INTERPOLATION_RADIUS, 1 - INTERPOLATION_RADIUS - Math.ceil(phase)).map((number) => ({
    number,
    x: phase + number,
  }));
  const isBeyond = (x: number, { at }: Barrier): boolean => x / at >= 1;
  let near = all.filter(({ x }) => !barriers.some((barrier) => isBeyond(x, barrier)));
  const added = barriers.flatMap((barrier) => {
    const next = (barrier.at < 0 ? all.toReversed() : all).find(({ x }) => isBeyond(x, barrier) && x / barrier.end < 1);
    const wall = barrier.beyond.solid === SOLIDS.rigid;
    // Between two walls there may be too few nodes to use all the constraints.
    const conditions = conditionsAt(barrier, next).slice(0, wall ? Math.floor(near.length / 2) : 1);
    // Two nodes that nearly coincide would magnify every error.
    const isCrowded = (x: number): boolean =>
      conditions.some(({ terms }) => terms.every(([own, factor]) => Math.abs(factor * (own - x)) < 0.25));
    if (!wall) near = near.filter(({ x }) => !isCrowded(x));
    return conditions;
  });
  const conditions = [...near.map(({ number, x }): Condition => ({ number, terms: [[x, 1]] })), ...added];
  const moments = conditions.map((_, power) => [
    ...conditions.map(({ terms }) =>
      terms.reduce((sum, [x, factor]) => sum + factor * (x / INTERPOLATION_RADIUS) ** power, 0),
    ),
    Number(power === 0),
  ]);
  const weights = solveLinear(moments);
  return new Map(conditions.flatMap(({ number }, i) => (number === undefined ? [] : [[number, weights[i]]])));
}

/**
 * Returns the place itself if it lies in fluid. On a solid's face, it returns the nearest fluid place along one of
 * `ways`.
 */
export function offSolids(
  geometry: Geometry,
  place: Vector,
  ways: Vector[],
  depths = [0, 1e-5, 1e-3, SKIN],
): Vector | undefined {
  const tried = depths.flatMap((depth) => ways.flatMap((way) => [depth, -depth].map((by) => moved(place, way, by))));
  return tried.find((one) => geometry.solidAt(one) === SOLIDS.none);
}

export interface Neighbour {
  node: Vector;
  weight: number;
}

const isOnNode = (x: number): boolean => Math.abs(x - Math.round(x)) < EPSILON / 2;

export function tensorNeighbours(place: Vector, reach: number): Neighbour[] {
  const nodes = place.map((x) => (isOnNode(x) ? [Math.round(x)] : range(2 * reach, Math.floor(x) - reach + 1)));
  const weights = nodes.map((list, axis) =>
    list.map((node) => (list.length > 1 ? lagrangeWeight(place[axis] - node, reach) : 1)),
  );
  const found: Neighbour[] = [];
  eachCombination(nodes, (node) => {
    const weight = node.reduce((all, x, axis) => all * weights[axis][x - nodes[axis][0]], 1);
    found.push({ node: [...node], weight });
  });
  return found;
}

/**
 * Interpolates one axis at a time, beginning with the axis that has the most usable nodes. Returns undefined if some
 * line has none.
 */
function oneSidedNeighbours(geometry: Geometry, place: Vector): Neighbour[] | undefined {
  const options = unitVectors(place.length).flatMap((way, axis) =>
    isOnNode(place[axis])
      ? []
      : [{ axis, weights: weightsBetween(barriersAround(geometry, place, way), -place[axis]) }],
  );
  if (options.length === 0) return [{ node: place.map(Math.round), weight: 1 }];
  const { axis, weights } = options.reduce((best, one) => (one.weights.size > best.weights.size ? one : best));
  const found: Neighbour[] = [];
  for (const [x, factor] of weights) {
    const inner = oneSidedNeighbours(geometry, place.with(axis, x));
    if (!inner) return undefined;
    found.push(...inner.map(({ node, weight }) => ({ node, weight: weight * factor })));
  }
  return weights.size > 0 ? found : undefined;
}

/**
 * The weighted nodes that give the pressure at a place, and the material there. A place within a solid has no nodes.
 */
export function interpolation(
  coefficients: Coefficients,
  given: Vector,
): { neighbours: Neighbour[]; material: Material } {
  const geometry = coefficients.geometry.within(
    given.map((x) => x - INTERPOLATION_RADIUS - 1),
    given.map((x) => x + INTERPOLATION_RADIUS + 1),
  );
  const place = offSolids(geometry, given, unitVectors(given.length));
  const material = geometry.materialAt(place ?? given);
  if (!place) return { neighbours: [], material };
  const wide = geometry.isCut ? oneSidedNeighbours(geometry, place) : tensorNeighbours(place, INTERPOLATION_RADIUS);
  const varies = coefficients.medium.strata.some(({ density }) => density?.axes.length);
  const densities = varies ? (wide ?? []).map(({ node }) => geometry.materialAt(node).density) : [];
  if (wide && Math.max(0, ...densities) <= ROUGH_CONTRAST * Math.min(...densities))
    return { neighbours: wide, material };
  const near = tensorNeighbours(place, 1).filter(
    ({ node }) =>
      coefficients.at(node)[0] > 0 && (geometry.solidAt(node) === SOLIDS.rigid || geometry.sees(place, node)),
  );
  const total = near.reduce((sum, { weight }) => sum + weight, 0);
  return { neighbours: near.map(({ node, weight }) => ({ node, weight: weight / total })), material };
}
