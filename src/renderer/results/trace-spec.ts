/** Plots the recorded traces of points. A zoom reads its span again, so that every sample can be seen. */
import uPlot from 'uplot';
import type { ProbeTrace } from '../../core/bridge/runs';
import { splitUnit } from '../../core/experiment/model';
import { scaledAxis } from '../plots/axes';
import type { PlotSpec } from '../plots/spec';
import { readPoint, TRACE_BUCKETS } from './runs/state';

export interface TraceLine {
  /** The run and the point that the trace was read from. */
  id: string;
  point: number;
  trace: ProbeTrace;
  series: uPlot.Series;
}

const ZOOM_WAIT_MS = 120;

/** Puts lines that each have their own x values on one shared x. */
export const aligned = (lines: ArrayLike<number | null>[][]): uPlot.AlignedData =>
  lines.length > 0 ? uPlot.join(lines.map((line) => line.map((each) => Array.from(each)) as uPlot.AlignedData)) : [[]];

/** A trace's name among those of its point. */
export const traceKey = ({ column, index }: ProbeTrace): string =>
  index === undefined ? column : `${column} ${index}`;

/** Only a thinned trace has uneven intervals, apart from the last, which may be short in any trace. */
const isThinned = ({ time }: ProbeTrace): boolean =>
  time.length >= TRACE_BUCKETS &&
  time.some((now, i) => i > 1 && i < time.length - 1 && Math.abs((now - time[i - 1]) / (time[1] - time[0]) - 1) > 0.01);

/** The times and values of a trace, with the span that `fine` covers taken from it. */
function spliced(trace: ProbeTrace, fine: ProbeTrace | undefined): ArrayLike<number>[] {
  if (!fine?.time.length) return [trace.time, trace.values];
  const before = trace.time.findLastIndex((time) => time < fine.time[0]) + 1;
  const after = trace.time.findLastIndex((time) => time <= fine.time[fine.time.length - 1]) + 1;
  return (['time', 'values'] as const).map((key) => [
    ...trace[key].subarray(0, before),
    ...fine[key],
    ...trace[key].subarray(after),
  ]);
}

/** Reads a span of the lines again, once for each run that they come from. */
async function readSpan(lines: TraceLine[], span: [number, number]): Promise<uPlot.AlignedData> {
  const points = new Map(lines.map(({ id, point }) => [id, point]));
  const read = new Map(
    await Promise.all([...points].map(async ([id, point]) => [id, await readPoint(id, point, span)] as const)),
  );
  return aligned(
    lines.map(({ id, trace }) =>
      spliced(
        trace,
        read.get(id)?.traces.find((fine) => traceKey(fine) === traceKey(trace)),
      ),
    ),
  );
}

/** The lines are of one column, and of one point in each run. `fullExport` names the command that saves every sample. */
export function traceSpec(lines: TraceLine[], timeUnit: string, fullExport: string): PlotSpec {
  const { name, unit } = splitUnit(lines[0].trace.column);
  const end = Math.max(...lines.map(({ trace }) => trace.time.at(-1) ?? 0));
  const thinned = lines.some(({ trace }) => isThinned(trace));
  let latestSpan = [0, end].join();
  let timer = 0;

  const followZoom = (plot: uPlot): void => {
    const span: [number, number] = [plot.scales.x.min ?? 0, plot.scales.x.max ?? end];
    // A copy that is drawn for a picture is not on the page.
    if (!thinned || !plot.root.isConnected || span.join() === latestSpan) return;
    latestSpan = span.join();
    const refine = async (): Promise<void> => {
      const data = await readSpan(lines, span);
      if (span.join() === latestSpan) plot.setData(data);
    };
    clearTimeout(timer);
    // If the read fails, the thinned trace stays.
    timer = window.setTimeout(() => void refine().catch(() => undefined), ZOOM_WAIT_MS);
  };
  return {
    thinned: () => (thinned ? `Thinned to its extremes. “${fullExport}” gives every sample.` : undefined),
    options: {
      padding: [6, 22, 0, 0],
      scales: { x: { time: false, range: () => [0, end || 1] } },
      axes: [scaledAxis('x', 'time', timeUnit, { size: 22 }), scaledAxis('y', name, unit, { size: 46, space: 30 })],
      series: [{}, ...lines.map(({ series }) => series)],
      hooks: { draw: [followZoom] },
    },
    feed(plot) {
      plot.setData(aligned(lines.map(({ trace }) => [trace.time, trace.values])));
      return () => {
        latestSpan = '';
        clearTimeout(timer);
      };
    },
  };
}
