/**
 * Power-law attenuation, with the dispersion that causality demands, as a sum of relaxations: the generalised standard
 * linear solid, or Zener model. Frequencies are multiples of the band's centre, and a `loss` is attenuation over
 * wavenumber there.
 *
 *     compressibility(x) = unrelaxed + Σ strength / (1 − i·x / corner)
 *
 * Compressibilities add where media mix, so a grid node beside an interface takes the mean of each term.
 */
import { Memo } from '../../memo';
import { range } from '../../range';
import { solveLinear } from '../../linear';
import type { SpectralLine } from '../sources/band';

/** The greatest loss that is accepted, which is 13.6 dB a wavelength. */
export const MAX_LOSS = 0.25;
const MOST_RELAXATIONS = 6;
/** A fit is good enough once it errs in the complex wavenumber by this share of the attenuation. */
const TOLERANCE = 0.005;
/** The speed of the highest frequencies limits the time step. It is at most this many times that in the band. */
export const MOST_SPEED_UP = 2.5;
/** The strengths are fitted once for each interval of loss this wide, and scaled within it. */
const LOSS_STEP = 0.004;

export interface Law {
  power: number;
  /** The greatest loss of any place that follows this power law. */
  loss: number;
  /** By what factor the speed of the highest frequencies may pass that in the band. */
  headroom: number;
}

/** The Kramers-Kronig rise in slowness from the centre to x, as a share of the slowness, for a loss of 1. */
export function dispersion(power: number, x: number): number {
  if (power >= 2) return 0;
  if (Math.abs(power - 1) < 1e-6) return (-2 / Math.PI) * Math.log(x);
  return Math.tan((Math.PI * power) / 2) * (x ** (power - 1) - 1);
}

const storing = (x: number, corner: number): number => corner ** 2 / (corner ** 2 + x * x);
const losing = (x: number, corner: number): number => (corner * x) / (corner ** 2 + x * x);
const sumOf = (values: number[], term: (value: number, i: number) => number): number =>
  values.reduce((sum, value, i) => sum + term(value, i), 0);

/**
 * Non-negative least squares, by dropping the most negative entry until none is left. A negative strength could
 * amplify.
 */
function nonNegativeFit(columns: number[][], target: number[]): number[] {
  for (let kept = range(columns.length); ;) {
    const sides = [...kept.map((i) => columns[i]), target];
    const normal = kept.map((i) => sides.map((side) => sumOf(columns[i], (value, k) => value * side[k])));
    // A slight ridge (Tikhonov) term keeps nearly equal columns from making the system singular.
    const found = solveLinear(normal.map((row, i) => row.with(i, row[i] * (1 + 1e-10))));
    const worst = found.indexOf(Math.min(...found));
    if (found.every((value) => value >= 0)) return columns.map((_, i) => found[kept.indexOf(i)] ?? 0);
    kept = kept.filter((_, i) => i !== worst);
  }
}

/**
 * Fits the strengths, divided by twice the loss and scaled to be exact at the centre. Also returns the error over the
 * band.
 */
function fitted(lines: SpectralLine[], corners: number[], power: number, loss: number) {
  const target: number[] = [];
  const columns = corners.map((): number[] => []);
  for (const { frequency: x, share } of lines) {
    const weight = (Math.sqrt(share) * x) / (x ** power + 0.05);
    const rise = dispersion(power, x);
    const decay = x ** (power - 1);
    target.push(weight * (rise + (loss * (rise ** 2 - decay ** 2 + 1)) / 2), weight * decay * (1 + loss * rise));
    corners.forEach((corner, i) =>
      columns[i].push(weight * (storing(x, corner) - storing(1, corner)), weight * losing(x, corner)),
    );
  }
  const found = nonNegativeFit(columns, target).map((value) => value + 1e-30);
  const atCentre = sumOf(found, (value, i) => value * losing(1, corners[i]));
  const shape = found.map((value) => value / atCentre);
  const misfit = Math.sqrt(sumOf(target, (value, k) => (value - sumOf(shape, (own, i) => own * columns[i][k])) ** 2));
  return { shape, misfit };
}

const unrelaxedOf = (corners: number[], shape: number[], loss: number): number =>
  1 - loss * loss - 2 * loss * sumOf(shape, (value, i) => value * storing(1, corners[i]));

/** Places corner frequencies in geometric progression, by a compass search. */
function bestCorners(count: number, lines: SpectralLine[], laws: Law[], highest: number) {
  const judge = (middle: number, spread: number) => {
    const corners = range(count).map((i) => Math.exp(middle + spread * (i - (count - 1) / 2)));
    let misfit = 0;
    let penalty = 0;
    for (const { power, loss, headroom } of laws) {
      const fit = fitted(lines, corners, power, loss);
      const unrelaxed = unrelaxedOf(corners, fit.shape, loss);
      const tooStiff = Math.max(headroom ** -2 - unrelaxed, 0);
      const tooQuick = Math.max(corners[count - 1] / highest - unrelaxed, 0);
      misfit = Math.max(misfit, fit.misfit);
      penalty = Math.max(penalty, 0.005 * (1 - unrelaxed) + 1e4 * (tooStiff + tooQuick));
    }
    return { corners, middle, spread, misfit, cost: misfit + penalty };
  };
  let best = judge(0, 1.5);
  for (let step = 1; step > 0.02;) {
    const { middle, spread, cost } = best;
    // The last four moves hold the lowest or the highest corner still.
    const moves = [0, 1, -1].flatMap((turn) =>
      [step, -step].map((move) => [middle + move, spread + (count > 1 ? (2 * turn * move) / (count - 1) : 0)]),
    );
    for (const [to, apart] of moves) {
      const tried = apart > 0.3 && Math.abs(to) < 12 ? judge(to, apart) : best;
      if (tried.cost < best.cost - 1e-5) best = tried;
    }
    if (best.cost === cost) step /= 2;
  }
  return best;
}

const known = new Memo<Relaxations>(64);

/** The fewest relaxations that follow some power laws over a band. */
export class Relaxations {
  readonly corners: number[] = [];
  /** The error in the complex wavenumber over the band, as a share of the attenuation. */
  readonly misfit: number = 0;
  private readonly shapes = new Map<number, number[]>();

  /** No relaxation may decay faster than `highest`. */
  static fit(lines: SpectralLine[], laws: Law[], highest: number): Relaxations {
    const key = JSON.stringify([lines, laws, highest], (_, value: unknown) =>
      typeof value === 'number' ? Number(value.toPrecision(5)) : value,
    );
    // The fit is made from the rounded numbers, so that it does not depend on which caller came first.
    const [rounded, roundedLaws, limit] = JSON.parse(key) as [SpectralLine[], Law[], number | null];
    return known.get(key, () => new Relaxations(key, rounded, roundedLaws, limit ?? Infinity));
  }

  private constructor(
    readonly key: string,
    private readonly lines: SpectralLine[],
    laws: Law[],
    highest: number,
  ) {
    let cost = Infinity;
    for (let count = 1; count <= MOST_RELAXATIONS && laws.length > 0; count++) {
      const best = bestCorners(count, lines, laws, highest);
      // Another relaxation costs a memory variable, so it must lower the error by 15%.
      if (best.cost > 0.85 * cost) break;
      this.corners = best.corners;
      this.misfit = best.misfit;
      cost = best.cost;
      if (best.misfit <= TOLERANCE) break;
    }
  }

  /** The unrelaxed compressibility and then the strengths, in units of the lossless one at the centre's speed. */
  termsOf(power: number, loss: number): number[] {
    const { corners, shapes } = this;
    if (loss === 0 || corners.length === 0) return [1, ...corners.map(() => 0)];
    const level = Math.round(loss / LOSS_STEP);
    // A power is at most 3, so this key is unique.
    const key = 4 * level + power;
    const shape = shapes.get(key) ?? fitted(this.lines, corners, power, level * LOSS_STEP).shape;
    shapes.set(key, shape);
    return [unrelaxedOf(corners, shape, loss), ...shape.map((value) => 2 * loss * value)];
  }
}
