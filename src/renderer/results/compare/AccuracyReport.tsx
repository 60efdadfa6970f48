import { X } from 'lucide-react';
import { RERUNS } from '../../../core/study/accuracy/verdict';
import { Button, Progress } from '../../ui/controls';
import { endCheck, type Check } from './accuracy';
import { overlay, useComparison } from './comparison';
import { useRuns } from '../runs/state';

function Outcome({ check: { kind, rerun, verdict } }: { check: Check }) {
  const run = useRuns(({ runs }) => runs.find(({ id }) => id === rerun));
  const overlaid = useComparison((state) => rerun !== undefined && state.overlaid === rerun);
  if (!verdict)
    return (
      <li>
        <b>{RERUNS[kind]}…</b>
        {run?.state === 'queued' && <p className="muted">It waits for the runs before it.</p>}
        {run?.state === 'running' && <Progress label={RERUNS[kind]} share={run.progress?.share ?? 0} />}
      </li>
    );
  return (
    <li>
      <b className={verdict.level === 'moved clearly' ? 'clear' : undefined}>{verdict.headline}</b>
      <p className={verdict.movement ? undefined : 'muted'}>
        {verdict.details}{' '}
        {verdict.movement && (
          <button type="button" className="link" onClick={() => overlay(overlaid ? undefined : rerun)}>
            {overlaid ? 'Hide the rerun' : 'Overlay the rerun'}
          </button>
        )}
      </p>
    </li>
  );
}

export function AccuracyReport({ checks }: { checks: Check[] }) {
  const underWay = checks.some(({ verdict }) => !verdict);
  return (
    <section className="accuracy" aria-label="Accuracy" aria-busy={underWay}>
      <h3>
        Accuracy
        <Button icon={X} className="quiet" label={underWay ? 'Stop the check' : 'Close the check'} onClick={endCheck} />
      </h3>
      <ul aria-live="polite">
        {checks.map((check) => (
          <Outcome key={check.kind} check={check} />
        ))}
      </ul>
    </section>
  );
}
