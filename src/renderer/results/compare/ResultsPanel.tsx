import { CirclePlay, Crosshair } from 'lucide-react';
import { useMemo } from 'react';
import type { RunInfo } from '../../../core/bridge/runs';
import { notifyOnError } from '../../state/notices';
import { clamp } from '../../ui/numbers';
import { describePoint } from '../labels';
import { STATUS } from '../runs/summary';
import { pickPoint, useRunView } from '../runs/view';
import { Button, Progress, Select, TextInput } from '../../ui/controls';
import { checkAccuracy, useAccuracy } from './accuracy';
import { AccuracyReport } from './AccuracyReport';
import { keepRun } from '../runs/actions';
import { overlay, useComparison, type ComparedPoint } from './comparison';
import { CurvePlot } from './CurvePlot';
import { Differences, Measures } from './Tables';
import { matchingPoint } from './matching';
import { PointPlots } from './PointPlots';
import { RunButton } from '../runs/RunButton';
import { isActive, useRunInfo, useRuns, type OpenRun } from '../runs/state';
import { stateOf } from '../runs/status-text';
import '../runs/runs.css';

function OverlayPicker({ id }: { id: string }) {
  const overlaid = useComparison((state) => state.overlaid);
  const others = useRuns((state) => state.runs).filter(
    (run) => run.id === overlaid || (run.id !== id && run.kind !== 'throwaway' && run.state !== 'missing'),
  );
  return (
    <Select
      label="Overlay"
      value={overlaid ?? ''}
      options={[['', overlaid ? 'No overlay' : 'Overlay a run…'], ...others.map((run) => [run.id, run.name] as const)]}
      onChange={(chosen) => overlay(chosen || undefined)}
    />
  );
}

function PointPicker({ run: { experiment }, point }: { run: OpenRun; point: number }) {
  const go = (to: number): boolean => {
    if (Number.isInteger(to)) pickPoint(clamp(to, 0, experiment.points - 1));
    return true;
  };
  return (
    <label
      className="point"
      onKeyDown={({ key }) => key.match(/^Arrow(Up|Down)$/) && go(point + (key === 'ArrowUp' ? 1 : -1))}
    >
      Point
      <TextInput
        label="Point to show"
        value={String(point)}
        onCommit={(text) => go(Number(text.replaceAll(',', '')))}
      />
      <span className="muted">{describePoint(experiment.axes, point)}</span>
    </label>
  );
}

function Results({ run, info }: { run: OpenRun; info: RunInfo }) {
  const { id, experiment, summary } = run;
  const point = useRunView((view) => view.point ?? 0);
  const overlaid = useComparison((state) => state.other);
  const other = overlaid?.experiment.model.name === experiment.model.name ? overlaid : undefined;
  const otherName = useRunInfo(other?.id)?.name ?? '';
  const checks = useAccuracy((state) => state.checks);
  const theirs = other?.experiment;
  const match = useMemo(() => (theirs ? matchingPoint(experiment, point, theirs) : 0), [experiment, point, theirs]);
  const sideOf = (of: OpenRun, name: string, at: number): ComparedPoint => ({
    id: of.id,
    name,
    point: at,
    ready: of.summary.status[at] === STATUS.ok || of.summary.status[at] === STATUS.diverged,
  });
  const sides = [sideOf(run, info.name, point), ...(other ? [sideOf(other, otherName, match)] : [])];
  const failure = summary.status[point] > STATUS.ok && summary.failures.find((each) => each.point === point);
  const curve = experiment.points > 1 && summary.measures.length > 0;
  const recorded = [experiment, theirs].some((each) => each?.model.tables(each.settings).length);
  return (
    <div className="results">
      <div className="about">
        <h2 title={info.name}>{info.name}</h2>
        <p className="muted facts">
          {stateOf(info).replace(/^took/, 'Took')}
          {info.devices.length > 0 && ` on ${info.devices.join(' and ')}`}
        </p>
        {(isActive(info) || info.resumable) && (
          <div className="line">
            <RunButton run={info} what="this run" />
            {info.state === 'running' && <Progress label="Progress of the run" share={info.progress?.share ?? 0} />}
          </div>
        )}
        {info.trouble && <p className="remark warning">{info.trouble}</p>}
        {run.refusal && (
          <p className="remark warning">Its experiment must be mended before it can run again. {run.refusal}</p>
        )}
        {info.warnings?.map((warning) => (
          <p key={warning} className="remark warning">
            {warning}
          </p>
        ))}
        {experiment.points > 1 && <PointPicker run={run} point={point} />}
        {failure && (
          <p className="remark error">
            It {failure.status}: {failure.cause}
          </p>
        )}
        <div className="line">
          <OverlayPicker id={id} />
          <Button
            icon={Crosshair}
            disabled={summary.status[point] !== STATUS.ok}
            title="Run this again with a finer step, a finer spacing and float64, and say how far the results move"
            onClick={() => notifyOnError(checkAccuracy(id, point))}
          >
            Check accuracy
          </Button>
        </div>
        {checks && <AccuracyReport checks={checks} />}
        {overlaid && !other && (
          <p className="remark warning">That run is of the other model, and has nothing to overlay.</p>
        )}
        {other && other.experiment.points > 1 && (
          <p className="muted">
            Its nearest point is {match}: {describePoint(other.experiment.axes, match)}
          </p>
        )}
        {other && <Differences own={run} other={other} sides={sides} />}
        <Measures runs={other ? [run, other] : [run]} sides={sides} />
      </div>
      <div className="figures">
        {curve && <CurvePlot run={run} sides={sides} />}
        {(recorded || !curve) && <PointPlots sides={sides} own={experiment} other={theirs} one={curve} />}
      </div>
    </div>
  );
}

/** Shows the selected run, and another run laid over it if the user picks one. */
export function ResultsPanel() {
  const open = useRuns((state) => state.open);
  const trouble = useRuns((state) => state.trouble);
  const info = useRunInfo();
  if (trouble)
    return (
      <div className="placeholder" role="alert">
        This run cannot be shown. {trouble}
      </div>
    );
  if (info) return open ? <Results key={open.id} run={open} info={info} /> : <div className="placeholder" />;
  return (
    <div className="placeholder">
      <p>Choose a run under Runs on the left, to see its traces, overlay another, or check its accuracy.</p>
      <Button icon={CirclePlay} onClick={() => notifyOnError(keepRun())}>
        Run these settings, and keep the results
      </Button>
    </div>
  );
}
