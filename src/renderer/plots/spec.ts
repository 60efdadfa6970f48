/** How a line plot is described, and what follows from that: its cursor's readings and its table. */
import type uPlot from 'uplot';
import { rounded } from '../ui/numbers';
import { nearestIndex, nearestPoint, type Reading } from './readings';
import type { PlotQuantity, PlotTable } from './saving';
import { shareOf, type Viewport } from './zoom';

export interface PlotSpec {
  /** A series' `label` names it under the cursor and in the CSV. */
  options: Omit<uPlot.Options, 'width' | 'height'>;
  /** Starts feeding the plot, and returns the means to stop. */
  feed: (plot: uPlot) => () => void;
  /** What the data are along each axis. By default, what a `scaledAxis` was given, or a label such as `V (mV)` says. */
  x?: PlotQuantity;
  y?: PlotQuantity;
  /** The x range moves on with time, and a zoom moves with it. */
  rolling?: boolean;
  /** For a plot that draws its data itself: what the cursor reads, and what the CSV holds. */
  read?: (x: number, y: number, shown: Viewport) => Reading | undefined;
  table?: () => PlotTable;
  /** Says how the data fall short of the run's own, if they do. */
  thinned?: () => string | undefined;
  /** For an exported picture, where the caption has none. */
  legend?: () => { name: string; colour: string }[];
}

export type QuantityAxis = uPlot.Axis & { quantity?: PlotQuantity };

/** With more series than this, the cursor reads only the nearest. */
const MOST_READ = 6;

export function quantityOf(design: PlotSpec, along: keyof Viewport): PlotQuantity {
  const axis: QuantityAxis | undefined = design.options.axes?.at(along === 'x' ? 0 : 1);
  const label = typeof axis?.label === 'string' ? axis.label : along;
  const [, name = label, unit = ''] = /^(.*?) \((.*)\)/.exec(label) ?? [];
  return design[along] ?? axis?.quantity ?? { name, unit };
}

function seriesOf(design: PlotSpec, plot: uPlot) {
  const { name, unit } = quantityOf(design, 'y');
  return design.options.series.slice(1).map(({ label, stroke }, i, all) => ({
    name: typeof label === 'string' ? label : all.length > 1 ? `${name} ${i + 1}` : name,
    unit,
    colour: typeof stroke === 'string' && all.length > 1 ? stroke : undefined,
    values: plot.data.at(i + 1) ?? [],
  }));
}

export function tableOf(design: PlotSpec, plot: uPlot): PlotTable {
  if (design.table) return design.table();
  // A count of steps times their length has noise in its last digits.
  const values = design.rolling ? Array.from(plot.data[0], (time) => rounded(time)) : plot.data[0];
  return [{ ...quantityOf(design, 'x'), values }, ...seriesOf(design, plot)];
}

/** The sample nearest along x, resting on the series that is nearest along y. */
export function readingOf(design: PlotSpec, plot: uPlot, x: number, y: number, shown: Viewport): Reading | undefined {
  if (design.read) return design.read(x, y, shown);
  const index = nearestIndex(plot.data[0], x);
  if (index < 0) return undefined;
  const all = seriesOf(design, plot)
    .map(({ values, ...series }) => ({ ...series, value: values[index] ?? NaN }))
    .filter(({ value }) => Number.isFinite(value));
  const off = (value: number): number => Math.abs(shareOf(shown.y, value) - shareOf(shown.y, y));
  const nearest = all.toSorted((a, b) => off(a.value) - off(b.value)).slice(0, 1);
  const place = { ...quantityOf(design, 'x'), value: plot.data[0][index] };
  return { x: place.value, y: nearest.at(0)?.value, values: [place, ...(all.length > MOST_READ ? nearest : all)] };
}

/** The cursor and the table of a plot that draws points of its own, in any order. */
export function scattered(x: PlotQuantity, y: PlotQuantity, points: () => ArrayLike<number>[]) {
  return {
    x,
    y,
    read(across, up, shown) {
      const [xs, ys] = points();
      const i = nearestPoint(xs, ys, across, up, shown);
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
