/** Plots a measure against one axis, with a line for each combination of the others and a band for its repeats. */
import { interpolateViridis } from 'd3-scale-chromatic';
import uPlot from 'uplot';
import type { Axis } from '../../../../core/experiment/axes';
import { LOG_SCALE, scaledAxis } from '../../../plots/axes';
import { nearestIndex, nearestMarker, type Reading } from '../../../plots/readings';
import type { PlotSpec } from '../../../plots/spec';
import { shareOf, type Viewport } from '../../../plots/zoom';
import { cssColour, seriesColour } from '../../../ui/theme';
import { curvesOf, extentOf, indexAlong, isLogarithmic, overRepeats, type SweepAxes, type SweepValues } from './slices';
import { thinnedDots, thinnedLine } from './decimation';
import { briefName, describeValues, measureOf, shortName } from '../../labels';
import { timeSliced, latestOnly } from './time-slicing';
import { sortedRows } from './radix-sort';

/** Past these, marks on a line and the edges of a band would run together. */
const MOST_MARKS = 120;
const MOST_BAND = 1000;
/**
 * Up to this many values in all, uPlot draws the curves itself. It needs arrays with nulls, which are slow to fill for
 * more.
 */
const MOST_WHOLE = 100_000;

export type PointReading = Reading & { point: number };

export const colourOf = (index: number, count: number): string =>
  count > 1 ? interpolateViridis(0.2 + (0.7 * index) / (count - 1)) : seriesColour(0);

export interface CurveRequest {
  results: SweepValues;
  sweepAxes: SweepAxes;
  x: Axis;
  measure: number;
  leastTop: number;
  selected: () => number | undefined;
  /**
   * Calls `filled` when results have come, and `picked` when the selection has changed. Returns a function that stops
   * that.
   */
  subscribe: (filled: () => void, picked: () => void) => () => void;
}

export function curveSpec({ results, sweepAxes, x, measure, leastTop, selected, subscribe }: CurveRequest): PlotSpec {
  const { starts, others, dotted } = curvesOf(sweepAxes, x);
  const along = { name: shortName(x.path), unit: x.unit };
  const up = measureOf(results.measures[measure]);
  const [least, most] = extentOf(x.values);
  const log = isLogarithmic(x);
  let order = new Uint32Array();
  let xs = new Float64Array();
  const curves = starts.map((start, i) => ({
    start,
    name: describeValues(others, start) || up.name,
    colour: colourOf(i, starts.length),
    means: new Float64Array(x.values.length),
    deviations: new Float64Array(sweepAxes.repeats ? x.values.length : 0),
  }));

  const drawSpread = (plot: uPlot): void => {
    const { ctx } = plot;
    const every = Math.ceil(xs.length / MOST_BAND);
    for (const { means, deviations, colour } of sweepAxes.repeats ? curves : []) {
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
    const first = sweepAxes.repeats ? point - indexAlong(sweepAxes.repeats, point) * sweepAxes.repeats.stride : point;
    const { mean } = overRepeats(results, measure, sweepAxes.repeats, first);
    const { ctx } = plot;
    Object.assign(ctx, { strokeStyle: cssColour('text'), lineWidth: 1.5 * uPlot.pxRatio });
    ctx.beginPath();
    const across = plot.valToPos(x.values[indexAlong(x, point)], 'x', true);
    ctx.arc(across, plot.valToPos(mean, 'y', true), 6 * uPlot.pxRatio, 0, 2 * Math.PI);
    ctx.stroke();
  };

  const read = (across: number, height: number, shown: Viewport): PointReading | undefined => {
    const found = curves.map((curve) => {
      const i = dotted ? nearestMarker(xs, curve.means, across, height, shown) : nearestIndex(xs, across);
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
      { ...up, name: 'sd', value: deviations.at(i) ?? NaN },
    ].filter(({ value }) => !Number.isNaN(value));
    return { x: xs[i], y: Number.isNaN(means[i]) ? undefined : means[i], values, point: start + order[i] * x.stride };
  };

  const isLong = curves.length * x.values.length > MOST_WHOLE;
  let reach = { low: 0, high: 0 };
  const range = (): uPlot.Range.MinMax =>
    uPlot.rangeNum(reach.low, reach.low < reach.high ? reach.high : leastTop || 1, 0.05, true);
  const arrange = async (): Promise<void> => {
    const rows = await sortedRows(x.values.length, (i) => x.values[i]);
    const sorted = new Float64Array(rows.length);
    await timeSliced(rows.length, (from, to) => {
      for (let i = from; i < to; i++) sorted[i] = x.values[rows[i]];
    });
    order = rows;
    xs = sorted;
  };
  const average = async (): Promise<void> => {
    const found = { low: 0, high: 0 };
    // With no repeats there may be a million values, and nothing is allocated for each.
    const copySome = (from: number, to: number): void => {
      const { values, measures } = results;
      const step = x.stride * measures.length;
      let { low, high } = found;
      for (const { start, means } of curves) {
        const first = start * measures.length + measure;
        for (let i = from; i < to; i++) {
          const value = (means[i] = values[first + order[i] * step]);
          if (value < low) low = value;
          if (value > high) high = value;
        }
      }
      Object.assign(found, { low, high });
    };
    const averageSome = (from: number, to: number): void => {
      for (const { start, means, deviations } of curves) {
        for (let i = from; i < to; i++) {
          const { mean, deviation } = overRepeats(results, measure, sweepAxes.repeats, start + order[i] * x.stride);
          const spread = deviation || 0;
          means[i] = mean;
          deviations[i] = deviation;
          if (mean - spread < found.low) found.low = mean - spread;
          if (mean + spread > found.high) found.high = mean + spread;
        }
      }
    };
    await timeSliced(
      order.length,
      sweepAxes.repeats ? averageSome : copySome,
      curves.length * (sweepAxes.repeats?.values.length ?? 1),
    );
    reach = found;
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
        ...(sweepAxes.repeats ? [{ ...up, name: `${name} sd`, values: deviations }] : []),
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
          ...(isLong && { auto: false, paths: thinnedLine }),
          ...(dotted && { paths: () => null }),
          points: {
            show: dotted || x.values.length <= MOST_MARKS,
            size: 5,
            fill: colour,
            ...(dotted && x.values.length > MOST_BAND && { filter: thinnedDots }),
          },
        })),
      ],
    },
    feed(plot) {
      let stopped = false;
      const schedule = latestOnly();
      const arranged = arrange();
      const draw = async (): Promise<void> => {
        await arranged;
        if (!stopped) await average();
        const lines = curves.map(({ means }) =>
          isLong ? means : Array.from(means, (mean) => (Number.isNaN(mean) ? null : mean)),
        );
        if (!stopped) plot.setData([xs, ...lines]);
      };
      schedule(draw);
      const stop = subscribe(
        () => schedule(draw),
        () => plot.redraw(false),
      );
      return () => {
        stopped = true;
        stop();
      };
    },
  };
}
