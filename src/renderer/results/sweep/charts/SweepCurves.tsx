import { useCallback, useMemo, type ReactNode } from 'react';
import type { Axis } from '../../../../core/experiment/axes';
import { formatCount } from '../../../../core/format';
import { Legend, Plot } from '../../../plots/Plot';
import { useRuns } from '../../runs/state';
import { colourOf, curveSpec, type PointReading } from './curve-spec';
import { curvesOf, type SweepAxes, type SweepValues } from './slices';
import { describeValues, shortName } from '../../labels';
import { pickPoint, useRunView } from '../../runs/view';

function subscribe(filled: () => void, picked: () => void): () => void {
  const stops = [
    useRuns.subscribe((now, before) => now.open !== before.open && filled()),
    useRunView.subscribe((now, before) => now.point !== before.point && picked()),
  ];
  return () => stops.forEach((stop) => stop());
}

interface SweepCurvesProps {
  results: SweepValues;
  sweepAxes: SweepAxes;
  x: Axis;
  measure: number;
  leastTop: number;
  children?: ReactNode;
}

export function SweepCurves({ results, sweepAxes, x, measure, leastTop, children }: SweepCurvesProps) {
  // The values fill in place, so the plot is built once.
  const { axes, points, measures, values } = results;
  const spec = useCallback(() => {
    const selected = () => useRunView.getState().point;
    const stable = { axes, points, measures, values };
    return curveSpec({ results: stable, sweepAxes, x, measure, leastTop, selected, subscribe });
  }, [axes, points, measures, values, sweepAxes, x, measure, leastTop]);
  const { starts, others, total } = useMemo(() => curvesOf(sweepAxes, x), [sweepAxes, x]);
  const entries = starts.map((start, i) => ({
    name: describeValues(others, start),
    colour: colourOf(i, starts.length),
  }));
  return (
    <Plot label="Sweep curve" spec={spec} onPick={(reading) => pickPoint((reading as PointReading).point)}>
      {children}
      {sweepAxes.repeats && <span className="muted">mean ± sd of {sweepAxes.repeats.values.length} seeds</span>}
      {starts.length > 1 && (
        <>
          <span className="muted">
            {starts.length < total && `${starts.length} of ${formatCount(total)} `}
            {others.map(({ path }) => shortName(path)).join(', ')}
          </span>
          <Legend entries={entries} />
        </>
      )}
    </Plot>
  );
}
