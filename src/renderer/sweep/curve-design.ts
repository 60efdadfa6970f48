/** A measure against one axis: a line for each combination of the others, with its spread over the repeats. */
import { interpolateViridis } from 'd3-scale-chromatic';
import uPlot from 'uplot';
import type { Axis } from '../../core/experiment/experiment';
import { scaledAxis, type PlotDesign } from '../plots/Plot';
import { nearestIndex, nearestPoint, type Reading } from '../plots/readings';
import { shareOf, type View } from '../plots/spans';
import { cssColour, seriesColour } from '../ui/theme';
import { curvesOf, extentOf, indexAlong, isLogarithmic, overRepeats, type Design, type Results } from './cuts';
import { briefName, describeValues, measureOf, shortName } from './names';
import { sortedRows } from './sorting';

/** Past these, marks on a line and the edges of a band would run together. */
const MOST_MARKS = 120;
const MOST_BAND = 1000;
const LOG_SCALE: object = { distr: 3 };

export type PointReading = Reading & { point: number };

export const colourOf = (index: number, count: number): string =>
  count > 1 ? interpolateViridis(0.2 + (0.7 * index) / (count - 1)) : seriesColour(0);

export interface CurveRequest {
  results: Results;
  design: Design;
  x: Axis;
  measure: number;
  leastTop: number;
  selected: () => number | undefined;
  /** Calls back when results have come or the selection has changed, and returns the means to stop. */
  subscribe: (changed: () => void) => () => void;
}

/** One dot for each few pixels, so that a million samples draw quickly. */
const visibleDots: uPlot.Series.Points.Filter = (plot, series) => {
  const [xs, ys, taken, kept] = [plot.data[0], plot.data[series], new Set<number>(), [] as number[]];
  if (xs.length <= MOST_BAND) return null;
  const { min: low = 0, max: high = 1 } = plot.scales.y;
  for (let i = 0; i < xs.length; i++) {
    const y = ys[i] ?? NaN;
    const place = Math.round(plot.valToPos(xs[i], 'x') / 4) * 128 + Math.round((100 * (y - low)) / (high - low));
    if (y >= low && y <= high && taken.size < taken.add(place).size) kept.push(i);
  }
  return kept;
};

export function curveDesign({ results, design, x, measure, leastTop, selected, subscribe }: CurveRequest): PlotDesign {
  const { starts, others, dotted } = curvesOf(design, x);
  const [along, up] = [{ name: shortName(x.path), unit: x.unit }, measureOf(results.measures[measure])];
  const [least, most] = extentOf(x.values);
  const log = isLogarithmic(x);
  let [order, xs] = [new Uint32Array(), new Float64Array()];
  const curves = starts.map((start, i) => ({
    start,
    name: describeValues(others, start) || up.name,
    colour: colourOf(i, starts.length),
    means: new Float64Array(x.values.length),
    deviations: new Float64Array(x.values.length),
  }));

  const drawSpread = (plot: uPlot): void => {
    const { ctx } = plot;
    const every = Math.ceil(xs.length / MOST_BAND);
    for (const { means, deviations, colour } of design.repeats ? curves : []) {
      const at = (i: number, side: number) =>
        [plot.valToPos(xs[i], 'x', true), plot.valToPos(means[i] + side * deviations[i], 'y', true)] as const;
      Object.assign(ctx, { fillStyle: colour, strokeStyle: colour, lineWidth: uPlot.pxRatio });
      ctx.beginPath();
      for (let i = 0, next = every; i < xs.length; i = next, next += every) {
        const ends = dotted || xs.length === 1 ? [i] : [i, next];
        if (!ends.every((end) => deviations[end] >= 0)) continue;
        ctx.moveTo(...at(i, 1));
        for (const end of ends) ctx.lineTo(...at(end, -1));
        ctx.lineTo(...at(ends[ends.length - 1], 1));
      }
      ctx.globalAlpha = dotted ? 0.5 : 0.2;
      if (dotted) ctx.stroke();
      else ctx.fill();
      ctx.globalAlpha = 1;
    }
  };
  const drawSelected = (plot: uPlot): void => {
    const point = selected();
    if (point === undefined) return;
    const first = design.repeats ? point - indexAlong(design.repeats, point) * design.repeats.stride : point;
    const { mean } = overRepeats(results, measure, design.repeats, first);
    const { ctx } = plot;
    Object.assign(ctx, { strokeStyle: cssColour('text'), lineWidth: 1.5 * uPlot.pxRatio });
    ctx.beginPath();
    const across = plot.valToPos(x.values[indexAlong(x, point)], 'x', true);
    ctx.arc(across, plot.valToPos(mean, 'y', true), 6 * uPlot.pxRatio, 0, 2 * Math.PI);
    ctx.stroke();
  };

  const read = (across: number, height: number, shown: View): PointReading | undefined => {
    const found = curves.map((curve) => {
      const i = dotted ? nearestPoint(xs, curve.means, across, height, shown) : nearestIndex(xs, across);
      const off = Math.hypot(
        shareOf(shown.x, xs[i]) - shareOf(shown.x, across),
        shareOf(shown.y, curve.means[i]) - shareOf(shown.y, height),
      );
      return { ...curve, i, off: Number.isNaN(off) ? Infinity : off };
    });
    const { i, start, means, deviations, name, colour } = found.reduce((a, b) => (b.off < a.off ? b : a));
    if (i < 0) return undefined;
    const values = [
      { ...along, value: xs[i] },
      { ...up, name, value: means[i], colour: curves.length > 1 ? colour : undefined },
      { ...up, name: 'sd', value: deviations[i] },
    ].filter(({ value }) => !Number.isNaN(value));
    return { x: xs[i], y: Number.isNaN(means[i]) ? undefined : means[i], values, point: start + order[i] * x.stride };
  };

  const range = (): uPlot.Range.MinMax => {
    let [low, high] = [0, 0];
    for (const { means, deviations } of curves) {
      for (let i = 0; i < means.length; i++) {
        const reach = deviations[i] || 0;
        if (means[i] - reach < low) low = means[i] - reach;
        if (means[i] + reach > high) high = means[i] + reach;
      }
    }
    return uPlot.rangeNum(low, low < high ? high : leastTop || 1, 0.05, true);
  };
  const margin = Math.abs(least) / 2 || 1;
  return {
    x: along,
    y: up,
    read,
    table: () => [
      { name: x.path, unit: x.unit, values: xs },
      ...curves.flatMap(({ name, means, deviations }) => [
        { ...up, name, values: means },
        ...(design.repeats ? [{ ...up, name: `${name} sd`, values: deviations }] : []),
      ]),
    ],
    options: {
      padding: [8, 22, 0, 0],
      hooks: { draw: [drawSpread, drawSelected] },
      scales: {
        x: {
          time: false,
          ...(log && LOG_SCALE),
          range: () => (least < most ? [least, most] : [least - margin, most + margin]),
        },
        y: { range },
      },
      axes: [
        scaledAxis('x', along.name, x.unit, { size: 22, ...(log && { filter: (_, ticks) => ticks }) }),
        scaledAxis('y', briefName(results.measures[measure]), up.unit, { size: 50, space: 30 }),
      ],
      series: [
        {},
        ...curves.map(({ colour }): uPlot.Series => ({
          stroke: colour,
          width: 2,
          ...(dotted && { paths: () => null }),
          points: {
            show: dotted || x.values.length <= MOST_MARKS,
            size: 5,
            fill: colour,
            ...(dotted && { filter: visibleDots }),
          },
        })),
      ],
    },
    feed(plot) {
      let stopped = false;
      const lines = curves.map(() => new Array<number | null>(x.values.length).fill(null));
      const draw = (): void => {
        if (stopped || xs.length === 0) return;
        curves.forEach(({ start, means, deviations }, curve) => {
          for (let i = 0; i < order.length; i++) {
            const { mean, deviation } = overRepeats(results, measure, design.repeats, start + order[i] * x.stride);
            means[i] = mean;
            deviations[i] = deviation;
            lines[curve][i] = Number.isNaN(mean) ? null : mean;
          }
        });
        plot.setData([xs, ...lines]);
      };
      void sortedRows(x.values.length, (i) => x.values[i]).then((rows) => {
        [order, xs] = [rows, new Float64Array(rows.length).map((_, i) => x.values[rows[i]])];
        draw();
      });
      const stop = subscribe(draw);
      return () => {
        stopped = true;
        stop();
      };
    },
  };
}
