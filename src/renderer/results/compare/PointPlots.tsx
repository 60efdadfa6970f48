import { useCallback, useEffect, useMemo, useState } from 'react';
import type { PointData } from '../../../core/bridge/runs';
import type { Experiment } from '../../../core/experiment/experiment';
import { formatCount } from '../../../core/format';
import { messageOf } from '../../../core/problem';
import { Legend, Plot, useStable } from '../../plots/Plot';
import { splitUnit } from '../../../core/experiment/model';
import { Select } from '../../ui/controls';
import { seriesColour, useDark } from '../../ui/theme';
import { sideLine, useComparison, type ComparedPoint } from './comparison';
import { traceSpec, traceKey } from '../trace-spec';
import { rasterOf } from '../../presentation';
import { readPoint } from '../runs/state';

const SPIKES = ':spikes';

export function SideLegend({ sides }: { sides: ComparedPoint[] }) {
  useDark();
  return sides.length > 1 && <Legend entries={sides.map(({ name }, i) => ({ name, colour: seriesColour(i) }))} />;
}

/**
 * Reads each run's point. The last data stay until the next have come, so that stepping through points does not
 * flicker.
 */
function usePoints(sides: ComparedPoint[]) {
  const [read, setRead] = useState<{ sides: ComparedPoint[]; data: (PointData | undefined)[]; trouble?: string }>();
  useEffect(() => {
    let wanted = true;
    Promise.all(sides.map(async ({ id, point, ready }) => (ready ? readPoint(id, point) : undefined))).then(
      (data) => wanted && setRead({ sides, data }),
      (error: unknown) => wanted && setRead({ sides, data: [], trouble: messageOf(error) }),
    );
    return () => void (wanted = false);
  }, [sides]);
  return read;
}

interface PlotsProps {
  sides: ComparedPoint[];
  data: (PointData | undefined)[];
  own: Experiment;
  other?: Experiment;
}

function TracePlot({ sides, data, own, other, shown, choices }: PlotsProps & { shown: string; choices: string[][] }) {
  const spec = useCallback(() => {
    if (shown !== SPIKES) {
      const lines = sides.flatMap(({ id, point, name }, i) => {
        const trace = data[i]?.traces.find((each) => traceKey(each) === shown);
        return trace
          ? [{ id, point, trace, series: sideLine(i, sides.length > 1 ? name : splitUnit(trace.column).name) }]
          : [];
      });
      return traceSpec(lines, own.model.timeUnit, 'Export all files…');
    }
    return rasterOf(
      (other ? [own, other] : [own]).slice(0, sides.length).map((experiment, i) => ({
        experiment,
        point: sides[i].point,
        spikes: data[i]?.spikes,
        colourOf: () => seriesColour(i),
      })),
    );
  }, [sides, data, own, other, shown]);
  const counts = data.flatMap((found) => (found?.spikes ? formatCount(found.spikes.total) : []));
  return (
    <Plot label={shown === SPIKES ? 'Spikes of the run' : 'Trace of the run'} spec={spec}>
      {choices.length > 1 ? (
        <Select
          label="Trace to show"
          className="title"
          value={shown}
          options={choices.map(([key, text]) => [key, text] as const)}
          onChange={(trace) => useComparison.setState({ trace })}
        />
      ) : (
        <b>{choices[0][1]}</b>
      )}
      {shown === SPIKES && <span className="muted">{counts.join(' and ')}</span>}
      <SideLegend sides={sides} />
    </Plot>
  );
}

/** Plots a trace and the spikes side by side. With `one`, there is room for one plot only, which shows either. */
export function PointPlots({ sides, own, other, one }: Omit<PlotsProps, 'data'> & { one: boolean }) {
  const read = usePoints(useStable(sides));
  const chosen = useComparison((state) => state.trace);
  const traces = useMemo(() => {
    const named = (read?.data ?? [])
      .flatMap((found) => found?.traces ?? [])
      .map(
        (trace) =>
          [
            traceKey(trace),
            splitUnit(trace.column).name + (trace.index === undefined ? '' : ` [${trace.index}]`),
          ] as const,
      );
    return [...new Map(named)];
  }, [read]);
  if (!read) return <div className="placeholder" />;
  const spikes = read.data.some((found) => found?.spikes) ? [[SPIKES, 'Spikes']] : [];
  const groups = (one ? [[...traces, ...spikes]] : [traces, spikes]).filter((choices) => choices.length > 0);
  const waiting = !read.sides[0].ready && 'The traces come when this point is done.';
  if (groups.length === 0)
    return (
      <div className="placeholder">
        {read.trouble ?? (waiting || 'This run has no traces. Add a probe to record some.')}
      </div>
    );
  return groups.map((choices, i) => {
    const [shown] = choices.find(([key]) => key === chosen) ?? choices[0];
    return <TracePlot key={i} sides={read.sides} data={read.data} {...{ own, other, shown, choices }} />;
  });
}
