import { Play, Square } from 'lucide-react';
import type { RunInfo } from '../../../core/bridge/runs';
import { notifyOnError } from '../../state/notices';
import { Button } from '../../ui/controls';
import { resumeRun } from './actions';
import { cancelRun } from './starting';
import { isActive } from './state';

/** Stops a run that is under way, or resumes one that is not. `what` names the run in the button's label. */
export function RunButton({ run, what }: { run: RunInfo; what: string }) {
  const active = isActive(run);
  if (!active && !run.resumable) return null;
  const verb = active ? 'Stop' : 'Resume';
  return (
    <Button
      icon={active ? Square : Play}
      label={`${verb} ${what}`}
      onClick={() => notifyOnError((active ? cancelRun : resumeRun)(run.id))}
    >
      {verb}
    </Button>
  );
}
