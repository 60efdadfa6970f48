/** The description of a line plot, from which its cursor's readings and its table are derived. */
import type uPlot from 'uplot';
import { rounded } from '../ui/numbers';
import { nearestIndex, nearestMarker, type Reading } from './readings';
import type { PlotQuantity, PlotTable } from './saving';
import { shareOf, type Viewport } from './zoom';

export interface PlotSpec {
  /** A series' `label` names it under the cursor and in the CSV. */
  options: Omit<uPlot.Options, 'width' | 'height'>;
  /** Starts giving the plot its data, and returns a function that stops doing so. */
  feed: (plot: uPlot) => () => void;
  /** The name and unit along each axis. They default to those of a `scaledAxis`, or to a label such as `V (mV)`. */
  x?: PlotQuantity;
  y?: PlotQuantity;
  /** The x range moves on with time, and a zoom moves with it. */
  rolling?: boolean;
  /** A plot that draws its data itself says what the cursor reads, and what the CSV holds. */
  read?: (x: number, y: number, shown: Viewport) => Reading | undefined;
  table?: () => PlotTable;
  /** Says what the data leave out of the run's results, if anything. */
  thinned?: () => string | undefined;
  /** The legend of an exported picture, if the caption has none. */
  legend?: () => { name: string; colour: string }[];
}

export type QuantityAxis = uPlot.Axis & { quantity?: PlotQuantity };

/** With more series than this, the cursor reads only the nearest. */
const MOST_READ = 6;

export function quantityOf(spec: PlotSpec, along: keyof Viewport): PlotQuantity {
  const axis: QuantityAxis | undefined = spec.options.axes?.at(along === 'x' ? 0 : 1);
  const label = typeof axis?.label === 'string' ? axis.label : along;
  const [, name = label, unit = ''] = /^(.*?) \((.*)\)/.exec(label) ?? [];
  return spec[along] ?? axis?.quantity ?? { name, unit };
}

function seriesOf(spec: PlotSpec, plot: uPlot) {
  const { name, unit } = quantityOf(spec, 'y');
  return spec.options.series.slice(1).map(({ label, stroke }, i, all) => ({
    name: typeof label === 'string' ? label : all.length > 1 ? `${name} ${i + 1}` : name,
    unit,
    colour: typeof stroke === 'string' && all.length > 1 ? stroke : undefined,
    values: plot.data.at(i + 1) ?? [],
  }));
}

export function tableOf(spec: PlotSpec, plot: uPlot): PlotTable {
  if (spec.table) return spec.table();
  // A count of steps times their length has noise in its last digits.
  const values = spec.rolling ? Array.from(plot.data[0], (time) => rounded(time)) : plot.data[0];
  return [{ ...quantityOf(spec, 'x'), values }, ...seriesOf(spec, plot)];
}

/** Reads the sample that is nearest along x. The cursor rests on the series that is nearest along y. */
export function readingOf(spec: PlotSpec, plot: uPlot, x: number, y: number, shown: Viewport): Reading | undefined {
  if (spec.read) return spec.read(x, y, shown);
  const index = nearestIndex(plot.data[0], x);
  if (index < 0) return undefined;
  const all = seriesOf(spec, plot)
    .map(({ values, ...series }) => ({ ...series, value: values[index] ?? NaN }))
    .filter(({ value }) => Number.isFinite(value));
  const off = (value: number): number => Math.abs(shareOf(shown.y, value) - shareOf(shown.y, y));
  const nearest = all.toSorted((a, b) => off(a.value) - off(b.value)).slice(0, 1);
  const place = { ...quantityOf(spec, 'x'), value: plot.data[0][index] };
  return { x: place.value, y: nearest.at(0)?.value, values: [place, ...(all.length > MOST_READ ? nearest : all)] };
}

/** Gives a cursor and a table to a scatter plot that draws its own markers, in any order. */
export function scattered(x: PlotQuantity, y: PlotQuantity, points: () => ArrayLike<number>[]) {
  return {
    x,
    y,
    read(across, up, shown) {
      const [xs, ys] = points();
      const i = nearestMarker(xs, ys, across, up, shown);
      return i < 0
        ? undefined
        : {
            x: xs[i],
            y: ys[i],
            values: [
              { ...x, value: xs[i] },
              { ...y, value: ys[i] },
            ],
          };
    },
    table: () => [x, y].map((quantity, i) => ({ ...quantity, values: points()[i] })),
  } satisfies Partial<PlotSpec>;
}
