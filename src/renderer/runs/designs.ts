/** The plots of one run, or of two over each other. */
import uPlot from 'uplot';
import type { PointData, Spikes } from '../../core/bridge/runs';
import { formatCount } from '../../core/format';
import { scattered } from '../plots/design';
import { axis, scaledAxis, type PlotDesign } from '../plots/Plot';
import { splitUnit } from '../sweep/names';
import { seriesColour } from '../ui/theme';
import { readPoint } from './state';

/** One point of one run. */
export interface Side {
  id: string;
  name: string;
  point: number;
  /** It has its traces. */
  ready: boolean;
}

export const BUCKETS = 2000;
const ZOOM_WAIT_MS = 120;

export const sideLine = (side: number, label: string): uPlot.Series => ({
  label,
  stroke: seriesColour(side),
  width: 1.5,
  dash: side > 0 ? [6, 4] : undefined,
  points: { show: false },
  pxAlign: false,
});

export const aligned = (lines: ArrayLike<number | null>[][]): uPlot.AlignedData =>
  lines.length > 0 ? uPlot.join(lines.map((line) => line.map((each) => Array.from(each)) as uPlot.AlignedData)) : [[]];

/** A trace's name among those of its point. */
export const traceKey = ({ column, index }: PointData['traces'][number]): string =>
  index === undefined ? column : `${column} ${index}`;

/** A zoom reads its span again, so that every sample can be seen. */
export function traceDesign(sides: Side[], data: (PointData | undefined)[], key: string, timeUnit: string): PlotDesign {
  const pick = (found: PointData | undefined) => found?.traces.find((trace) => traceKey(trace) === key);
  const shown = sides.flatMap((side, i) => {
    const trace = pick(data[i]);
    return trace ? [{ ...side, i, trace }] : [];
  });
  const { name, unit } = splitUnit(shown[0].trace.column);
  const end = Math.max(...shown.map(({ trace }) => trace.time.at(-1) ?? 0));
  const thinned = shown.some(({ trace }) => trace.time.length > 2 * BUCKETS);
  let [asked, timer] = [[0, end].join(), 0];

  const sharpen = async (plot: uPlot, span: [number, number], wish: string): Promise<void> => {
    const lines = await Promise.all(
      shown.map(async ({ id, point, trace }) => {
        const fine = pick(await readPoint(id, point, { buckets: BUCKETS, span }));
        if (!fine?.time.length) return [trace.time, trace.values];
        const before = trace.time.findLastIndex((time) => time < fine.time[0]) + 1;
        const after = trace.time.findLastIndex((time) => time <= fine.time[fine.time.length - 1]) + 1;
        return (['time', 'values'] as const).map((of) => [
          ...trace[of].subarray(0, before),
          ...fine[of],
          ...trace[of].subarray(after),
        ]);
      }),
    );
    if (asked === wish) plot.setData(aligned(lines));
  };
  const followZoom = (plot: uPlot): void => {
    const span: [number, number] = [plot.scales.x.min ?? 0, plot.scales.x.max ?? end];
    // A copy that is drawn for a picture is not on the page.
    if (!thinned || !plot.root.isConnected || span.join() === asked) return;
    const wish = (asked = span.join());
    clearTimeout(timer);
    // Where it fails, the coarse trace stays.
    timer = window.setTimeout(() => void sharpen(plot, span, wish).catch(() => undefined), ZOOM_WAIT_MS);
  };
  return {
    thinned: () =>
      thinned ? 'A long trace is thinned to its extremes. “Export all files…” gives every sample.' : undefined,
    options: {
      scales: { x: { time: false, range: () => [0, end || 1] } },
      axes: [scaledAxis('x', 'time', timeUnit, { size: 22 }), scaledAxis('y', name, unit, { size: 46, space: 30 })],
      series: [{}, ...shown.map((side) => sideLine(side.i, sides.length > 1 ? side.name : name))],
      hooks: { draw: [followZoom] },
    },
    feed(plot) {
      plot.setData(aligned(shown.map(({ trace }) => [trace.time, trace.values])));
      return () => {
        asked = '';
        clearTimeout(timer);
      };
    },
  };
}

/** Each spike's row, counted on through the populations. `sizes` has the cells of each. */
function rowsOf({ populations, population, cell }: Spikes, sizes: Map<string, number>): Float64Array {
  const firsts = new Map<string, number>();
  [...sizes].reduce((first, [name, size]) => (firsts.set(name, first), first + size), 0);
  return Float64Array.from(cell, (index, i) => (firsts.get(populations[population[i]]) ?? 0) + index);
}

/** The first run's ticks stand on their row, and the second's hang from it. */
export function rasterDesign(data: (PointData | undefined)[], sizes: Map<string, number>, end: number): PlotDesign {
  const sides = data.flatMap((found, i) =>
    found?.spikes ? [{ ...found.spikes, rows: rowsOf(found.spikes, sizes), colour: seriesColour(i), i }] : [],
  );
  const cells = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  const draw = (plot: uPlot): void => {
    const { ctx, bbox } = plot;
    const pitch = Math.abs(plot.valToPos(1, 'y', true) - plot.valToPos(0, 'y', true));
    const width = 1.5 * uPlot.pxRatio;
    const height = Math.max(Math.min(0.8 * pitch, bbox.height / 3) / data.length, width);
    for (const { time, rows, colour, i } of sides) {
      const lift = data.length > 1 ? (1 - i) * height : height / 2;
      ctx.fillStyle = colour;
      time.forEach((at, k) =>
        ctx.fillRect(plot.valToPos(at, 'x', true) - width / 2, plot.valToPos(rows[k], 'y', true) - lift, width, height),
      );
    }
  };
  const all = [sides.flatMap(({ time }) => [...time]), sides.flatMap(({ rows }) => [...rows])];
  const some = sides.find(({ time, total }) => time.length < total);
  const incrs = Array.from({ length: 24 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3));
  const values = (_: uPlot, ticks: number[]): string[] =>
    ticks.map((tick) => (tick >= 1e6 ? `${tick / 1e6}M` : tick >= 1000 ? `${tick / 1000}k` : String(Math.abs(tick))));
  return {
    ...scattered({ name: 'time', unit: 'ms' }, { name: 'cell', unit: '' }, () => all),
    thinned: () => some && `${formatCount(some.time.length)} of ${formatCount(some.total)} spikes are shown.`,
    options: {
      scales: { x: { time: false, range: () => [0, end] }, y: { range: () => [-0.5, cells - 0.5] } },
      axes: [scaledAxis('x', 'time', 'ms', { size: 22 }), axis('cell', { size: 46, space: 30, incrs, values })],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [draw] },
    },
    feed(plot) {
      plot.setData([
        [0, end],
        [0, 0],
      ]);
      return () => undefined;
    },
  };
}
