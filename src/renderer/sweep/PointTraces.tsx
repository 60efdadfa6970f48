import { useCallback, useMemo, useState } from 'react';
import uPlot from 'uplot';
import type { Spikes, Trace } from '../../core/bridge/runs';
import { scattered } from '../plots/design';
import { Legend, Plot, scaledAxis, type PlotDesign } from '../plots/Plot';
import { savePoint } from '../runs/state';
import { attempt } from '../state/notices';
import { Button, Select } from '../ui/controls';
import { labelWithUnit } from '../ui/numbers';
import { colourOf } from './curve-design';
import { extentOf } from './cuts';
import { splitUnit } from './names';
import { BUCKETS, type Traces } from './point-data';

const SPIKES = ' spikes';
const UP = { size: 46, space: 30 };

/** The last interval may be short in any trace, and the others only in a thinned one. */
const isThinned = ({ time }: Trace): boolean =>
  time.length >= BUCKETS &&
  time.some((now, i) => i > 1 && i < time.length - 1 && Math.abs((now - time[i - 1]) / (time[1] - time[0]) - 1) > 0.01);

function traceDesign(traces: Trace[], timeUnit: string): PlotDesign {
  const { name, unit } = splitUnit(traces[0].column);
  return {
    thinned: () =>
      traces.some(isThinned) ? 'Thinned to its extremes. “Save its rows…” gives every sample.' : undefined,
    options: {
      scales: { x: { time: false } },
      axes: [scaledAxis('x', 'time', timeUnit, { size: 22 }), scaledAxis('y', name, unit, UP)],
      series: [
        {},
        ...traces.map(({ index }, i) => ({
          label: index === undefined ? name : `${name} ${index}`,
          stroke: colourOf(i, traces.length),
          width: 1.5,
          spanGaps: true,
          points: { show: false },
        })),
      ],
    },
    feed(plot) {
      plot.setData(uPlot.join(traces.map(({ time, values }) => [time, values])));
      return () => undefined;
    },
  };
}

/** A cell's row counts on through the populations. */
function rasterDesign({ populations, population, cell, time, total }: Spikes, timeUnit: string): PlotDesign {
  const starts = new Float64Array(populations.length + 1);
  cell.forEach((index, i) => (starts[population[i] + 1] = Math.max(starts[population[i] + 1], index + 1)));
  for (let i = 1; i < starts.length; i++) starts[i] += starts[i - 1];
  const rows = time.map((_, i) => starts[population[i]] + cell[i]);
  const draw = (plot: uPlot): void => {
    const [wide, high] = [1.5 * uPlot.pxRatio, Math.max((0.7 * plot.bbox.height) / starts[populations.length], 1.5)];
    rows.forEach((row, i) => {
      if (population[i] !== population[i - 1]) plot.ctx.fillStyle = colours[population[i]];
      plot.ctx.fillRect(
        plot.valToPos(time[i], 'x', true) - wide / 2,
        plot.valToPos(row, 'y', true) - high / 2,
        wide,
        high,
      );
    });
  };
  const colours = populations.map((_, i) => colourOf(i, populations.length));
  return {
    ...scattered({ name: 'time', unit: timeUnit }, { name: 'cell', unit: '' }, () => [time, rows]),
    thinned: () => (total > time.length ? 'Thinned. “Save its rows…” gives every spike.' : undefined),
    options: {
      hooks: { draw: [draw] },
      scales: {
        x: { time: false, range: () => [0, 1.03 * extentOf(time)[1]] },
        y: { range: () => [-0.5, starts[populations.length] - 0.5] },
      },
      axes: [
        scaledAxis('x', 'time', timeUnit, { size: 22 }),
        scaledAxis('y', 'cell', '', { ...UP, filter: (_, ticks) => ticks.map((tick) => (tick % 1 ? null : tick)) }),
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
    },
    feed(plot) {
      plot.setData([
        [0, 1],
        [0, 0],
      ]);
      return () => undefined;
    },
  };
}

let lastChosen: string | undefined;

export function PointTraces({ id, point, experiment: { model, settings }, data }: Traces) {
  // The choice outlives the point, so that points can be compared.
  const [chosen, choose] = useState(lastChosen);
  const { columns, column } = useMemo(() => {
    const all = [...new Set(data.traces.map((trace) => trace.column)), ...(data.spikes?.total ? [SPIKES] : [])];
    return { columns: all, column: all.find((name) => name === chosen) ?? all.at(0) };
  }, [data, chosen]);
  const design = useCallback(() => {
    const traces = data.traces.filter((trace) => trace.column === column);
    return data.spikes && column === SPIKES
      ? rasterDesign(data.spikes, model.timeUnit)
      : traceDesign(traces, model.timeUnit);
  }, [data, column, model]);
  if (column === undefined) return <div className="placeholder">This point has no traces. Add a probe.</div>;
  const tables = model.tables(settings);
  const file =
    column === SPIKES ? 'spikes.csv' : tables.find((table) => table.columns.some(({ name }) => name === column))?.file;
  const names =
    column === SPIKES
      ? (data.spikes?.populations ?? [])
      : data.traces.filter((trace) => trace.column === column).map(({ index }) => String(index));
  const labelOf = (name: string): string => labelWithUnit(splitUnit(name).name.trim(), splitUnit(name).unit);
  return (
    <Plot label="Point trace" design={design}>
      <Select
        label="Trace"
        className="title"
        value={column}
        options={columns.map((name) => [name, labelOf(name)] as const)}
        onChange={(name) => choose((lastChosen = name))}
      />
      {names.length > 1 && <Legend entries={names.map((name, i) => ({ name, colour: colourOf(i, names.length) }))} />}
      {file && (
        <Button
          className="quiet last"
          title={`This point's rows of ${file}`}
          onClick={() => attempt(savePoint(id, point, file))}
        >
          Save its rows…
        </Button>
      )}
    </Plot>
  );
}
