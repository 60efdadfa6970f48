import { Download, Play, Square } from 'lucide-react';
import { useMemo } from 'react';
import { estimate } from '../../core/experiment/estimate';
import { formatCount, formatScaled, formatSeconds, plural } from '../../core/format';
import { elementOf } from '../../core/model';
import { edit, useDocument } from '../state/document';
import { attempt } from '../state/notices';
import { Button, Progress } from '../ui/controls';
import { cancelSweep, prepare, runSweep, saveSweep, useSweep, type Results } from './state';
import { SweepForm } from './SweepForm';
import { SweepPlot } from './SweepPlot';
import './sweep.css';

function Launcher() {
  const single = useDocument((state) => state.single);
  const inFile = useDocument(({ text }) => text !== single.text);
  const draft = useSweep((state) => state.draft);
  const running = useSweep(({ status }) => status === 'running');
  const prepared = useMemo(() => prepare(draft, single), [draft, single]);
  const element = elementOf(single.experiment);
  const size =
    prepared.problem === undefined &&
    `${plural(prepared.loaded.experiment.points, 'point')}\n${formatScaled(estimate(prepared.loaded).work, `${element}-steps`)}`;
  return (
    <div className="launcher">
      {prepared.problem !== undefined && (
        <p className="remark error" role="alert">
          {prepared.problem}
        </p>
      )}
      <div className="line">
        {running ? (
          <Button icon={Square} onClick={cancelSweep}>
            Cancel sweep
          </Button>
        ) : (
          <Button icon={Play} className="primary" disabled={!size} onClick={() => attempt(runSweep())}>
            Run sweep
          </Button>
        )}
        <span className="muted size">{size}</span>
      </div>
      {inFile && !running && (
        <p className="muted">
          The experiment keeps this sweep.{' '}
          <button type="button" className="link" onClick={() => edit('sweep', undefined)}>
            Remove
          </button>
        </p>
      )}
    </div>
  );
}

function Outcome({ results }: { results: Results }) {
  const { status, progress, device, seconds, basis } = useSweep();
  const outdated = useDocument(({ single }) => single.text !== basis);
  const count = `${formatCount(results.done)} of ${plural(results.points, 'point')}`;
  const failure = results.failures.at(0);
  const summary = {
    idle: '',
    running: progress?.phase === 'writing' ? 'Writing CSV' : count,
    cancelled: `Stopped after ${count}`,
    finished: outdated
      ? 'The experiment has changed since this sweep'
      : `${plural(results.points, 'point')} in ${formatSeconds(seconds ?? 0)} on ${device ?? ''}`,
  }[status];
  return (
    <div className="outcome">
      {status === 'running' && <Progress label="Sweep" share={progress?.share ?? 0} />}
      <span className="summary muted" role="status">
        {summary}
      </span>
      {failure && (
        <span className="failures" title={`Point ${failure.point}: ${failure.cause}`}>
          {formatCount(results.failures.length)} {failure.status}
        </span>
      )}
      <Button
        icon={Download}
        disabled={status !== 'finished'}
        title="One row for each point"
        onClick={() => attempt(saveSweep(false))}
      >
        Save curve as CSV…
      </Button>
      <Button
        disabled={status !== 'finished'}
        title="A folder with all the results of every point"
        onClick={() => attempt(saveSweep(true))}
      >
        Export all…
      </Button>
    </div>
  );
}

export function SweepPanel() {
  const results = useSweep((state) => state.results);
  return (
    <div className="sweep">
      <div className="setup">
        <div className="form">
          <SweepForm />
        </div>
        <Launcher />
      </div>
      {results ? (
        <div className="result">
          {results.measures.length > 0 ? (
            <SweepPlot axes={results.axes} points={results.points} measures={results.measures} />
          ) : (
            <div className="placeholder">There is nothing to plot. Add a probe, and run the sweep again.</div>
          )}
          <Outcome results={results} />
        </div>
      ) : (
        <div className="placeholder">
          Choose a value and its span, then run the sweep. The curve fills in as points finish.
        </div>
      )}
    </div>
  );
}
