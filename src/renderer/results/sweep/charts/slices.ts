/**
 * Slices a sweep into curves and maps. Repeats over seeds are averaged, and other dimensions are held or drawn apart.
 */
import { dimensionsOf, type Axis } from '../../../../core/experiment/axes';
import { timeSliced } from './time-slicing';

const MAX_CURVES = 8;

/** What a sweep has given so far. */
export interface SweepValues {
  axes: Axis[];
  points: number;
  measures: string[];
  /** The measures of the first point, then of the next; NaN until they come. */
  values: Float64Array;
}

export interface SweepAxes {
  /** The axes that a plot can run along. */
  free: Axis[];
  repeats?: Axis;
}

export function sweepAxesOf(axes: Axis[]): SweepAxes {
  const varying = axes.filter(({ values }) => values.length > 1);
  const repeats = varying.length > 1 ? varying.find(({ path, scattered }) => path === 'seed' && !scattered) : undefined;
  return { free: varying.length > 0 ? varying.filter((axis) => axis !== repeats) : axes.slice(-1), repeats };
}

export const indexAlong = ({ stride, values }: Axis, point: number): number =>
  Math.floor(point / stride) % values.length;

/** The dimensions that none of the plotted axes belongs to. */
export const othersOf = ({ free }: SweepAxes, plotted: Axis[]): Axis[][] =>
  dimensionsOf(free).filter(([first]) => !plotted.some(({ dimension }) => dimension === first.dimension));

/**
 * The mean and sample deviation of a measure over the repeats that have a value, by Welford's method. `point` is the
 * first repeat.
 */
export function overRepeats(
  { values, measures }: SweepValues,
  measure: number,
  repeats: Axis | undefined,
  point: number,
): { mean: number; deviation: number } {
  let count = 0;
  let mean = 0;
  let squares = 0;
  for (let i = 0; i < (repeats?.values.length ?? 1); i++) {
    const value = values[(point + i * (repeats?.stride ?? 0)) * measures.length + measure];
    if (Number.isNaN(value)) continue;
    const change = value - mean;
    mean += change / ++count;
    squares += change * (value - mean);
  }
  return { mean: count > 0 ? mean : NaN, deviation: count > 1 ? Math.sqrt(squares / (count - 1)) : NaN };
}

export interface Curves {
  /** The first point of each curve. */
  starts: number[];
  /** The axes that tell the curves apart. */
  others: Axis[];
  /** How many curves there would be without thinning. */
  total: number;
  /** Whether to draw dots, since other axes move with x and a line between two points would mean nothing. */
  dotted: boolean;
}

/** Every combination of the other dimensions is a curve, thinned evenly to a few. */
export function curvesOf(sweepAxes: SweepAxes, x: Axis): Curves {
  const others = othersOf(sweepAxes, [x]);
  const total = others.reduce((product, [{ values }]) => product * values.length, 1);
  const count = Math.min(total, MAX_CURVES);
  const starts = Array.from({ length: count }, (_, i) => {
    let rest = Math.round((i * (total - 1)) / Math.max(count - 1, 1));
    return others.reduceRight((point, [{ values, stride }]) => {
      const index = rest % values.length;
      rest = Math.floor(rest / values.length);
      return point + index * stride;
    }, 0);
  });
  const dotted = sweepAxes.free.some((axis) => axis !== x && axis.dimension === x.dimension);
  return { starts, others: others.flat(), total, dotted };
}

/** A plane through a sweep. Its entries are the first repeats of its points, with x fastest. */
export interface MapPlane {
  x: Axis;
  y: Axis;
  count: number;
  pointAt(entry: number): number;
}

/** `held` has an index for each other dimension. */
export function planeOf(sweepAxes: SweepAxes, x: Axis, y: Axis, held: Record<number, number | undefined>): MapPlane {
  const start = othersOf(sweepAxes, [x, y]).reduce(
    (point, [{ dimension, stride }]) => point + (held[dimension] ?? 0) * stride,
    0,
  );
  const across = x.values.length;
  const count = x.dimension === y.dimension ? across : across * y.values.length;
  return {
    x,
    y,
    count,
    pointAt: (entry) => start + (entry % across) * x.stride + Math.floor(entry / across) * y.stride,
  };
}

/**
 * The mean of each entry of a plane. A map of a million points is redone as they come, so the loop allocates nothing.
 */
export async function meansOver(plane: MapPlane, results: SweepValues, measure: number, repeats: Axis | undefined) {
  const { values } = results;
  const means = new Float64Array(plane.count);
  const width = results.measures.length;
  const seeds = repeats?.values.length ?? 1;
  const seedStep = (repeats?.stride ?? 0) * width;
  const average = (from: number, to: number): void => {
    for (let entry = from; entry < to; entry++) {
      const first = plane.pointAt(entry) * width + measure;
      let sum = 0;
      let count = 0;
      for (let seed = 0; seed < seeds; seed++) {
        const value = values[first + seed * seedStep];
        if (Number.isNaN(value)) continue;
        sum += value;
        count++;
      }
      means[entry] = sum / count;
    }
  };
  await timeSliced(plane.count, average, seeds);
  return means;
}

export function extentOf(values: Float64Array): [number, number] {
  let least = Infinity;
  let most = -Infinity;
  for (let i = values.length - 1; i >= 0; i--) {
    if (values[i] < least) least = values[i];
    if (values[i] > most) most = values[i];
  }
  return [least, most];
}

/** Whether an axis is drawn on a log scale: it was given on one, or lists values that are evenly spaced on one. */
export function isLogarithmic({ values, log }: Axis): boolean {
  const [a, b] = values;
  if (log || !(a > 0) || b === a) return log && a > 0;
  return (
    values.length > 3 && values.every((value, i) => i < 2 || Math.abs((value * a) / (values[i - 1] * b) - 1) < 1e-9)
  );
}

/** The point that has the same values as one, but for another index along a dimension. */
export const movedAlong = (axis: Axis, point: number, index: number): number =>
  point + (index - indexAlong(axis, point)) * axis.stride;
