import { useCallback, useMemo, useState } from 'react';

import type { ProbeTrace } from '../../../../core/bridge/runs';
import { Legend, Plot } from '../../../plots/Plot';
import { rasterOf } from '../../../presentation';
import { savePoint } from '../../runs/saving';
import { notifyOnError } from '../../../state/notices';
import { Button, Select } from '../../../ui/controls';
import { labelWithUnit } from '../../../ui/numbers';
import { traceSpec, type TraceLine } from '../../trace-spec';
import { colourOf } from '../charts/curve-spec';
import { isNpyTable, isSpikesFile, splitUnit } from '../../../../core/experiment/model';
import type { TracedPoint } from './point-data';

const SPIKES = ' spikes';

const linesOf = (id: string, point: number, traces: ProbeTrace[]): TraceLine[] =>
  traces.map((trace, i) => {
    const { name } = splitUnit(trace.column);
    const label = trace.index === undefined ? name : `${name} ${trace.index}`;
    const stroke = colourOf(i, traces.length);
    return { id, point, trace, series: { label, stroke, width: 1.5, pxAlign: false, points: { show: false } } };
  });

let lastChosen: string | undefined;

export function PointTraces({ id, point, experiment, data }: TracedPoint) {
  const { model, settings } = experiment;
  // The choice outlives the point, so that points can be compared.
  const [chosen, choose] = useState(lastChosen);
  const { columns, column } = useMemo(() => {
    const all = [...new Set(data.traces.map((trace) => trace.column)), ...(data.spikes?.total ? [SPIKES] : [])];
    return { columns: all, column: all.find((name) => name === chosen) ?? all.at(0) };
  }, [data, chosen]);
  const spec = useCallback(() => {
    const { spikes, traces } = data;
    return spikes && column === SPIKES
      ? rasterOf([{ experiment, point, spikes, colourOf: (i) => colourOf(i, spikes.populations.length) }])
      : traceSpec(
          linesOf(
            id,
            point,
            traces.filter((trace) => trace.column === column),
          ),
          experiment.model.timeUnit,
          'Save its rows…',
        );
  }, [data, column, experiment, id, point]);
  if (column === undefined) return <div className="placeholder">This point has no traces. Add a probe.</div>;
  const tables = model.tables(settings);
  const file = tables.find((table) =>
    column === SPIKES ? isSpikesFile(table.file) : table.columns.some(({ name }) => name === column),
  )?.file;
  const names =
    column === SPIKES
      ? (data.spikes?.populations ?? [])
      : data.traces.filter((trace) => trace.column === column).map(({ index }) => String(index));
  const labelOf = (name: string): string => labelWithUnit(splitUnit(name).name.trim(), splitUnit(name).unit);
  return (
    <Plot label="Point trace" spec={spec}>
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
          title={`This point's rows of ${file}${isNpyTable(file) ? ', as CSV' : ''}`}
          onClick={() => notifyOnError(savePoint(id, point, file))}
        >
          Save its rows…
        </Button>
      )}
    </Plot>
  );
}
