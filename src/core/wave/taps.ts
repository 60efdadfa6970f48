/** How places between grid points are read and driven. Lengths here are in spacings. */
import { eachCombination, eachLine, fold, NEARLY, pointOfCell, range, type Grid, type Line } from './grid';
import { SOLIDS, type Medium } from './medium';
import { relaxation, relaxationGain, stiffening } from './scheme';
import type { Vector } from './vectors';

/** Weights on cells, which are numbered with the last axis fastest. A cell may stand more than once. */
export interface Taps {
  cells: number[];
  /** Where cells are elements: which of an element's values each weight is on. See `flowsOf`. */
  nodes?: number[];
  weights: number[];
}

/** What a source can add to. */
export const DRIVEN = ['pressure', 'rate', 'memory'] as const;
export type Driven = (typeof DRIVEN)[number];

/** Interpolation uses this many points on each side. */
export const REACH = 4;
/** Past this ratio of densities the pressure has a sharp kink, which a wide polynomial would spread. */
const ROUGH_CONTRAST = 10;

/** The weight of a point at this distance, in the polynomial through the `2 · reach` nearest points. */
export function cardinal(distance: number, reach = REACH): number {
  const whole = Math.round(distance);
  if (Math.abs(distance - whole) < 1e-9) return Number(whole === 0);
  if (Math.abs(distance) > reach) return 0;
  let weight = 1;
  for (let node = Math.floor(distance) - reach + 1; node <= Math.floor(distance) + reach; node++)
    if (node !== 0) weight *= (node - distance) / node;
  return weight;
}

/** The cell that stands for a point, which may lie beyond the grid, and the factor on its weight. */
export function cellOf({ axes }: Grid, point: Vector, driven: boolean): { cell: number; factor: number } {
  let [index, factor] = [0, 1];
  axes.forEach((axis, i) => {
    const { cell, sign } = fold(axis, point[i] + axis.before);
    // A point on a rigid side is half a cell, so a source moves it twice as far.
    const half = (cell === 0 && axis.low === 'rigid') || (cell === axis.cells - 1 && axis.high === 'rigid');
    index = index * axis.cells + cell;
    factor *= sign * (driven && half ? 2 : 1);
  });
  return { cell: index, factor };
}

/** The line of grid points that have the media of these points, which may lie beyond the grid. */
export function within({ axes }: Grid, { at, axis, points }: Line): Line {
  const inside = (point: number, i: number): number => pointOfCell(axes[i], point + axes[i].before);
  return { at: at.map(inside), axis, points: Array.from(points, (point) => inside(point, axis)) };
}

interface Neighbour {
  point: number[];
  weight: number;
  speed: number;
  density: number;
  attenuation: number;
  solid: number;
}

function neighbours(medium: Medium, place: Vector, reach: number): Neighbour[] {
  const points = place.map((x) =>
    Math.abs(x - Math.round(x)) < NEARLY ? [Math.round(x)] : range(2 * reach, Math.floor(x) - reach + 1),
  );
  const weights = points.map((list, axis) =>
    list.map((point) => (list.length > 1 ? cardinal(place[axis] - point, reach) : 1)),
  );
  const found: Neighbour[] = [];
  eachLine(points, (line) => {
    const { speed, density, attenuation, solid } = medium.along(within(medium.grid, line));
    points[line.axis].forEach((last, i) => {
      const point = line.at.with(line.axis, last);
      found.push({
        point,
        weight: 1,
        speed: speed[i],
        density: density[i],
        attenuation: attenuation[i],
        solid: solid[i],
      });
    });
  });
  let next = 0;
  eachCombination(weights, (factors) => (found[next++].weight = factors.reduce((all, factor) => all * factor)));
  return found;
}

/** Of eighth order, but linear beside a solid or a sharp change of density. */
function interpolation(medium: Medium, place: Vector): Neighbour[] {
  const wide = neighbours(medium, place, REACH);
  const densities = wide.map(({ density }) => density);
  const smooth = Math.max(...densities) <= ROUGH_CONTRAST * Math.min(...densities);
  if (smooth && wide.every(({ solid }) => solid === SOLIDS.none)) return wide;
  const open = neighbours(medium, place, 1).filter(({ solid }) => solid !== SOLIDS.rigid);
  const total = open.reduce((sum, { weight }) => sum + weight, 0);
  return open.filter(({ solid }) => solid === SOLIDS.none).map((one) => ({ ...one, weight: one.weight / total }));
}

function tapsOf(grid: Grid, found: Neighbour[], driven: boolean, scale: (one: Neighbour) => number): Taps {
  const taps: Taps = { cells: [], weights: [] };
  for (const one of found) {
    const { cell, factor } = cellOf(grid, one.point, driven);
    if (factor === 0) continue;
    taps.cells.push(cell);
    taps.weights.push(factor * one.weight * scale(one));
  }
  return taps;
}

export const probeTaps = (medium: Medium, place: Vector): Taps =>
  tapsOf(medium.grid, interpolation(medium, place), false, () => 1);

/**
 * What a point source of strength 1 adds after a step: as if it had been added to the rate before it. It is a probe's
 * adjoint, hence reciprocity. `density` is that at the source.
 */
export function pointTaps(
  medium: Medium,
  place: Vector,
  dt: number,
): { taps: Partial<Record<Driven, Taps>>; density: number } {
  const { grid } = medium;
  const found = interpolation(medium, place);
  if (found.length === 0) return { taps: {}, density: Infinity };
  const nearest = found.reduce((best, one) => (one.weight > best.weight ? one : best));
  const [volume, gain] = [grid.spacing ** grid.axes.length, relaxationGain(medium.frequency, dt)];
  const tapsFor = (share: (relaxed: number) => number): Taps =>
    tapsOf(grid, found, true, ({ speed, density, attenuation }) => {
      const loss = medium.lossOf(speed, attenuation);
      const modulus = density * speed ** 2 * stiffening(loss);
      return (share(gain * relaxation(loss)) * modulus * dt ** 2) / (nearest.density * volume);
    });
  const lossy = found.some(({ attenuation }) => attenuation > 0);
  const taps = {
    pressure: tapsFor((relaxed) => 1 - relaxed),
    rate: tapsFor(() => 1),
    ...(lossy && { memory: tapsFor((relaxed) => 2 * (1 - gain) * relaxed) }),
  };
  return { taps, density: nearest.density };
}
