import { Progress } from '../../ui/controls';
import { showRun } from './actions';
import { useRuns } from './state';
import './runs.css';

/** Shows the running run in the status bar, since a run goes on whichever tab is open. */
export function QueueStatus() {
  const runs = useRuns((state) => state.runs);
  const running = runs.find(({ state, kind }) => state === 'running' && kind !== 'throwaway');
  const waiting = runs.filter(({ state, kind }) => state === 'queued' && kind !== 'throwaway').length;
  if (!running) return null;
  return (
    <span className="queue-status">
      <button type="button" className="link" title="Show this run" onClick={() => showRun(running.id)}>
        <span>Running {running.name}</span>
      </button>
      <Progress label="Running now" share={running.progress?.share ?? 0} />
      {waiting > 0 && <span className="muted">{waiting} waiting</span>}
    </span>
  );
}
