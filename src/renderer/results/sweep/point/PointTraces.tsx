import { useCallback, useMemo, useState } from 'react';
import uPlot from 'uplot';
import type { ProbeTrace } from '../../../../core/bridge/runs';
import { Legend, Plot } from '../../../plots/Plot';
import { scaledAxis } from '../../../plots/axes';
import type { PlotSpec } from '../../../plots/spec';
import { rasterOf } from '../../../presentation';
import { savePoint } from '../../runs/saving';
import { notifyOnError } from '../../../state/notices';
import { Button, Select } from '../../../ui/controls';
import { labelWithUnit } from '../../../ui/numbers';
import { colourOf } from '../charts/curve-spec';
import { splitUnit } from '../../../../core/experiment/model';
import { BUCKETS, type TracedPoint } from './point-data';

const SPIKES = ' spikes';

/** The last interval may be short in any trace, and the others only in a thinned one. */
const isThinned = ({ time }: ProbeTrace): boolean =>
  time.length >= BUCKETS &&
  time.some((now, i) => i > 1 && i < time.length - 1 && Math.abs((now - time[i - 1]) / (time[1] - time[0]) - 1) > 0.01);

function traceSpec(traces: ProbeTrace[], timeUnit: string): PlotSpec {
  const { name, unit } = splitUnit(traces[0].column);
  return {
    thinned: () =>
      traces.some(isThinned) ? 'Thinned to its extremes. “Save its rows…” gives every sample.' : undefined,
    options: {
      scales: { x: { time: false } },
      axes: [scaledAxis('x', 'time', timeUnit, { size: 22 }), scaledAxis('y', name, unit, { size: 46, space: 30 })],
      series: [
        {},
        ...traces.map(({ index }, i) => ({
          label: index === undefined ? name : `${name} ${index}`,
          stroke: colourOf(i, traces.length),
          width: 1.5,
          spanGaps: true,
          pxAlign: false,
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

let lastChosen: string | undefined;

export function PointTraces({ id, point, experiment, data }: TracedPoint) {
  const { model, settings } = experiment;
  // The choice outlives the point, so that points can be compared.
  const [chosen, choose] = useState(lastChosen);
  const { columns, column } = useMemo(() => {
    const all = [...new Set(data.traces.map((trace) => trace.column)), ...(data.spikes?.total ? [SPIKES] : [])];
    return { columns: all, column: all.find((name) => name === chosen) ?? all.at(0) };
  }, [data, chosen]);
  const design = useCallback(() => {
    const { spikes, traces } = data;
    return spikes && column === SPIKES
      ? rasterOf([{ experiment, point, spikes, colourOf: (i) => colourOf(i, spikes.populations.length) }])
      : traceSpec(
          traces.filter((trace) => trace.column === column),
          experiment.model.timeUnit,
        );
  }, [data, column, experiment, point]);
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
    <Plot label="Point trace" spec={design}>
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
          onClick={() => notifyOnError(savePoint(id, point, file))}
        >
          Save its rows…
        </Button>
      )}
    </Plot>
  );
}
