import { ListPlus, Play } from 'lucide-react';
import { useEffect, useState } from 'react';
import { estimate } from '../../../../core/experiment/estimate';
import type { Loaded } from '../../../../core/experiment/load';
import { isSpikesFile } from '../../../../core/experiment/model';
import { formatScaled, formatSeconds, plural } from '../../../../core/format';
import { estimateSeconds } from '../../runs/starting';
import { isActive, useRuns } from '../../runs/state';
import { useDocument } from '../../../state/document';
import { useLive } from '../../../state/live';
import { notifyOnError } from '../../../state/notices';
import { Button } from '../../../ui/controls';
import { rounded } from '../../../ui/numbers';
import { useForm } from './form';
import { runForm } from './launch';
import { prepare, problemText } from './prepare';

/** Checking a large sweep takes a moment, so it waits for a pause in typing or dragging. */
const SETTLE_MS = 200;

/** Shows a sweep's points, time and disk space. The time comes later, since the device may have to be measured. */
export function Cost({ loaded }: { loaded: Loaded }) {
  const device = useLive((state) => state.device);
  const [time, setTime] = useState<{ loaded: Loaded; text: string }>();
  useEffect(() => {
    let wanted = true;
    // A device that cannot run it says why when the run starts.
    void estimateSeconds(loaded, device)
      .then((seconds) => `≈ ${formatSeconds(Math.max(seconds, 0.1))}`)
      .catch(() => '? s')
      .then((text) => wanted && setTime({ loaded, text }));
    return () => void (wanted = false);
  }, [loaded, device]);
  const { model, settings, points, study } = loaded.experiment;
  const spikes = model.tables(settings).some(({ file }) => isSpikesFile(file));
  return (
    <output className="muted cost" aria-label="Estimate">
      {plural(points, 'point')}
      {study && ` × ${study.trialsPerPoint} trials`}
      <br />
      {time?.loaded === loaded ? time.text : '…'},{' '}
      <span title={spikes ? 'On disk, and about 28 B for each spike' : 'On disk'}>
        {formatScaled(rounded(estimate(loaded).outputBytes, 2), 'B')}
      </span>
    </output>
  );
}

export function Launcher() {
  const single = useDocument((state) => state.single);
  const form = useForm();
  const busy = useRuns(({ runs }) => runs.some(isActive));
  const [plan, setPlan] = useState<{ loaded?: Loaded; problem?: string }>({});
  useEffect(() => {
    const timer = setTimeout(() => {
      try {
        setPlan({ loaded: prepare(form) });
      } catch (error) {
        setPlan({ problem: problemText(error) });
      }
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [form, single]);
  const searches = form.task === 'Threshold';
  return (
    <div className="launcher">
      {plan.problem !== undefined && (
        <p className="remark error" role="alert">
          {plan.problem}
        </p>
      )}
      <div className="line">
        <Button
          icon={searches ? undefined : busy ? ListPlus : Play}
          className="primary"
          disabled={plan.problem !== undefined}
          onClick={() => notifyOnError(runForm())}
        >
          {searches ? 'Find threshold' : busy ? 'Queue sweep' : 'Run sweep'}
        </Button>
        {plan.loaded && <Cost loaded={plan.loaded} />}
      </div>
    </div>
  );
}
