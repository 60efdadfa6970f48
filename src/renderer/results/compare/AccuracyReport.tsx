import { X } from 'lucide-react';
import type { Experiment } from '../../../core/experiment/experiment';
import { isObject } from '../../../core/schema/fields';
import { childOf } from '../../../core/schema/tree';
import { Button, Progress } from '../../ui/controls';
import { endCheck, RERUNS, type Check } from './accuracy';
import { overlay, useComparison } from './comparison';
import { useRuns } from '../runs/state';
import { LEVELS } from './verdict';

const ADVICE: Record<Check['kind'], string> = {
  step: 'Shorten dt, and check again.',
  precision: 'Rounding matters here: set precision to f64.',
  spacing: 'Use the finer spacing, and check again.',
};

/** Why a rerun may differ, however exact both are. */
function caveatOf({ filled }: Experiment, kind: Check['kind']): string | undefined {
  const entries = (key: string) => Object.values(isObject(filled[key]) ? filled[key] : {});
  if (kind !== 'precision' && entries('stimuli').some((stimulus) => childOf(stimulus, 'kind') === 'noise'))
    return 'Noise is drawn anew at another step, so single spikes and traces differ. Go by the counts and rates.';
  return entries('projections').length > 0
    ? 'A network can amplify the least difference. If its rates hold, its single spikes need not.'
    : undefined;
}

function Outcome({ check, experiment }: { check: Check; experiment: Experiment }) {
  const { kind, rerun, verdict, problem } = check;
  const run = useRuns(({ runs }) => runs.find(({ id }) => id === rerun));
  const overlaid = useComparison((state) => rerun !== undefined && state.overlaid === rerun);
  if (!verdict)
    return (
      <li>
        <b>{problem ? `${RERUNS[kind]} it cannot be checked.` : `${RERUNS[kind]}…`}</b>
        {problem && <p className="muted">{problem}</p>}
        {run?.state === 'queued' && <p className="muted">It waits for the runs before it.</p>}
        {run?.state === 'running' && <Progress label={RERUNS[kind]} share={run.progress?.share ?? 0} />}
      </li>
    );
  const clear = verdict.level === LEVELS.length - 1;
  return (
    <li>
      <b className={clear ? 'clear' : undefined}>
        {RERUNS[kind]}, the results {LEVELS[verdict.level]}.
      </b>
      <p>
        {verdict.sentences.join(' ')} {clear && (caveatOf(experiment, kind) ?? ADVICE[kind])}{' '}
        <button type="button" className="link" onClick={() => overlay(overlaid ? undefined : rerun)}>
          {overlaid ? 'Hide the rerun' : 'Overlay the rerun'}
        </button>
      </p>
    </li>
  );
}

export function AccuracyReport({ checks, experiment }: { checks: Check[]; experiment: Experiment }) {
  const underWay = checks.some(({ verdict, problem }) => !verdict && !problem);
  return (
    <section className="accuracy" aria-label="Accuracy" aria-busy={underWay}>
      <h3>
        Accuracy
        <Button icon={X} className="quiet" label={underWay ? 'Stop the check' : 'Close the check'} onClick={endCheck} />
      </h3>
      <ul aria-live="polite">
        {checks.map((check) => (
          <Outcome key={check.kind} check={check} experiment={experiment} />
        ))}
      </ul>
    </section>
  );
}
