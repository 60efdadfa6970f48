import { Undo2 } from 'lucide-react';
import { messageOf } from '../../../core/problem';
import { notify } from '../../state/notices';
import { Button } from '../../ui/controls';
import { describePoint } from '../labels';
import { adoptPoint, endReplay, useReplay } from './replay';
import { sameButForSweep } from '../runs/view';
import './sweep.css';

/**
 * Shown above the inspector during a replay, when its values are the point's. It has the button that ends the replay.
 */
export function ReplayBar() {
  const replay = useReplay((state) => state.replay);
  if (!replay) return null;
  const { run, point, own } = replay;
  const varying = run.experiment.axes.filter(({ values }) => values.length > 1);
  const adopt = (): void => {
    try {
      adoptPoint(run, point);
    } catch (error) {
      notify(messageOf(error), 'error');
    }
  };
  return (
    <section className="replay-bar" aria-label="Replay">
      <p>
        <b>Replaying point {point}</b> <span className="muted">{describePoint(varying, point)}</span>
      </p>
      <Button icon={Undo2} className="primary" onClick={endReplay}>
        Back to the experiment
      </Button>
      {varying.length > 0 && sameButForSweep(run.experiment, own.experiment) && (
        <Button title="Gives the experiment this point's values" onClick={adopt}>
          Use values
        </Button>
      )}
    </section>
  );
}
