import { Play, X } from 'lucide-react';
import { useState } from 'react';
import type { Axis } from '../../../../core/experiment/axes';
import type { OpenRun } from '../../runs/state';
import { notifyOnError } from '../../../state/notices';
import { Button } from '../../../ui/controls';
import { sweepAxesOf, indexAlong, movedAlong } from '../charts/slices';
import { usePlottedMeasure } from '../plotted-measure';
import { describePoint, describeValue, measureOf } from '../../labels';
import { usePointData } from './point-data';
import { PointTraces } from './PointTraces';
import { replayPoint } from '../replay';
import { pickPoint } from '../../runs/view';

function Repeat({ axis, point }: { axis: Axis; point: number }) {
  return (
    <input
      type="range"
      aria-label="Repeat of this point"
      title="Its repeats with other seeds"
      max={axis.values.length - 1}
      value={indexAlong(axis, point)}
      onChange={(event) => pickPoint(movedAlong(axis, point, event.target.valueAsNumber))}
    />
  );
}

/** A point's traces, or why they are not there. */
export function PointFigure({ run, point }: { run: OpenRun; point: number }) {
  const [askedFor, ask] = useState<number>();
  const { traces, message, asks } = usePointData(run.id, point, askedFor === point);
  if (traces) return <PointTraces {...traces} />;
  return (
    <div className="placeholder">
      <p>{message}</p>
      {asks && <Button onClick={() => ask(point)}>Run this point for its traces</Button>}
    </div>
  );
}

export function PointPane({ run, point }: { run: OpenRun; point: number }) {
  const { experiment, summary } = run;
  const { repeats } = sweepAxesOf(experiment.axes);
  const failure = summary.failures.find((other) => other.point === point);
  const { measures, values } = summary;
  const [measure] = usePlottedMeasure(run);
  const value = measure < 0 ? NaN : values[point * measures.length + measure];
  const { name, unit } = measure < 0 ? { name: '', unit: '' } : measureOf(measures[measure]);
  const varying = experiment.axes.filter((axis) => axis.values.length > 1);
  return (
    <section className="point" aria-label="Point">
      <div className="line">
        <b>Point {point}</b>
        {repeats && <Repeat axis={repeats} point={point} />}
        <Button
          icon={Play}
          className="last"
          title="Runs this point in the main view"
          onClick={() => notifyOnError(replayPoint(run, point))}
        >
          Replay
        </Button>
        <Button icon={X} className="quiet" label="Close the point" onClick={() => pickPoint(undefined)} />
      </div>
      <p className="remark facts">
        <span className="muted">{describePoint(varying, point)}</span>{' '}
        {!Number.isNaN(value) && <span>{`${name} ${describeValue(value, unit, 5)}`}</span>}
        {failure && (
          <span className="failures">
            {failure.status}: {failure.cause}
          </span>
        )}
      </p>
      <PointFigure run={run} point={point} />
    </section>
  );
}
