import { Download } from 'lucide-react';
import type { RunInfo } from '../../../core/bridge/runs';
import { formatCount, formatSeconds, plural } from '../../../core/format';
import { showTab } from '../../state/layout';
import { RunButton } from '../runs/RunButton';
import { saveAll, saveSummary } from '../runs/saving';
import { isActive, useRuns, type OpenRun } from '../runs/state';
import { useDocument } from '../../state/document';
import { notifyOnError } from '../../state/notices';
import { Button, Progress } from '../../ui/controls';
import { useReplay } from './replay';
import { pickPoint, sameButForSweep } from '../runs/view';

function describe({ state, progress, points, seconds, devices }: RunInfo, done: number, ahead: number): string {
  const count = `${formatCount(done)} of ${plural(points, 'point')}`;
  if (state === 'queued') return ahead > 0 ? `Queued behind ${plural(ahead, 'run')}` : 'Starting';
  if (state === 'running' && progress?.phase === 'searching') return 'Searching';
  if (state === 'running') return progress?.phase === 'writing' ? 'Writing CSV' : count;
  if (state !== 'finished') return `Stopped after ${count}`;
  if (done < points) return `Reading ${count}`;
  const time = seconds === undefined ? '' : ` in ${formatSeconds(seconds)}`;
  return `${plural(points, 'point')}${time}${devices.length > 0 ? ` on ${devices.join(' and ')}` : ''}`;
}

export function SweepStatus({ run, info }: { run: OpenRun; info: RunInfo }) {
  const { id, experiment, summary } = run;
  const ahead = useRuns(
    ({ runs }) => runs.filter((other) => isActive(other) && other.startedAt < info.startedAt).length,
  );
  const shown = useDocument(({ single }) => single);
  const own = useReplay(({ replay }) => replay?.own) ?? shown;
  const failure = summary.failures.at(0);
  const text = describe(info, summary.done, ahead);
  return (
    <div className="outcome">
      {info.state === 'running' && <Progress label="Sweep" share={info.progress?.share ?? 0} />}
      <span className="summary muted" role="status" title={`${info.name}: ${info.trouble ?? text}`}>
        {text}
      </span>
      {!sameButForSweep(experiment, own.experiment) && (
        <span className="other" title="This sweep ran with other settings than the open experiment has">
          Other settings
        </span>
      )}
      {info.warnings && info.warnings.length > 0 && (
        <button
          type="button"
          className="link other"
          title={info.warnings.join('\n')}
          onClick={() => showTab('Results')}
        >
          {plural(info.warnings.length, 'warning')}
        </button>
      )}
      {failure && (
        <button
          type="button"
          className="link failures"
          title={`Point ${failure.point}: ${failure.cause}`}
          onClick={() => pickPoint(failure.point)}
        >
          {formatCount(summary.failures.length)} {failure.status}
        </button>
      )}
      <RunButton run={info} what="this sweep" />
      {info.state === 'finished' && (
        <>
          <Button
            icon={Download}
            title="One row for each point, as CSV"
            onClick={() => notifyOnError(saveSummary(id, experiment.study?.file))}
          >
            {experiment.study ? 'Save thresholds…' : 'Save summary…'}
          </Button>
          <Button title="A folder with all the results of every point" onClick={() => notifyOnError(saveAll(id))}>
            Export all…
          </Button>
        </>
      )}
    </div>
  );
}
