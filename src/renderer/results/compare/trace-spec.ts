/** The plots of one run, or of two over each other. */
import uPlot from 'uplot';
import type { PointData } from '../../../core/bridge/runs';
import { scaledAxis } from '../../plots/axes';
import type { PlotSpec } from '../../plots/spec';
import { splitUnit } from '../../../core/experiment/model';
import { seriesColour } from '../../ui/theme';
import { readPoint } from '../runs/state';

/** One point of one run. */
export interface ComparedPoint {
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
export function traceSpec(
  sides: ComparedPoint[],
  data: (PointData | undefined)[],
  key: string,
  timeUnit: string,
): PlotSpec {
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
