import { Cpu, X } from 'lucide-react';
import { isRemote } from '../../core/bridge/remote';
import { formatScaled, formatSeconds, plural } from '../../core/format';
import { nodeNounOf } from '../../core/experiment/model';
import { describeTime, usePresentation } from '../presentation';
import { QueueStatus } from '../results/runs/QueueStatus';
import { call } from '../state/bridge';
import { useDocument } from '../state/document';
import { useExport } from '../state/files';
import { fallsShort, useFeed, useLive } from '../state/live';
import { notifyOnError } from '../state/notices';
import { useRemote } from '../state/remote';
import { Button, Progress } from '../ui/controls';
import { LinkStatus } from './LinkStatus';

function Pace() {
  const { experiment, launchGroups } = useDocument((state) => state.single);
  const presentation = usePresentation();
  const frame = useFeed((state) => state.frame);
  const stopped = useFeed((state) => state.trouble !== undefined);
  const speed = useLive((state) => state.speed);
  const { nodes } = launchGroups[0].resources;
  const noun = nodeNounOf(experiment);
  const parts = [plural(nodes, noun), experiment.settings.precision as string];
  if (!frame && !stopped) parts.push('setting up…');
  if (frame?.playing && frame.stepRate > 0) {
    const reached = frame.stepRate * frame.dt;
    const short = speed !== null && fallsShort(frame, speed);
    parts.push(
      `${describeTime(presentation, reached, 2)}/s${short ? ' (the most this device does)' : ''}`,
      formatScaled(frame.stepRate * nodes, `${noun}-steps/s`),
      `${formatSeconds(Math.ceil((frame.steps - frame.step) / frame.stepRate))} left`,
    );
  }
  return <span className="pace">{parts.join('  ·  ')}</span>;
}

function ExportProgress() {
  const progress = useExport((state) => state.progress);
  if (!progress) return null;
  return (
    <span className="exporting">
      Export: {progress.phase}
      <Progress label="Export" share={progress.share} />
      <Button
        icon={X}
        className="quiet"
        label="Cancel export"
        onClick={() => notifyOnError(call('cancel', 'export'))}
      />
    </span>
  );
}

export function StatusBar() {
  const choice = useFeed((state) => state.choice);
  const stopped = useFeed((state) => state.trouble !== undefined);
  const host = useRemote(({ status }) => status?.host);
  const where = choice && host && isRemote(choice.devices[0].id) ? ` on ${host}` : '';
  const why = choice && choice.reason !== 'as asked' ? `: ${choice.reason}` : '';
  return (
    <footer className="status">
      <Cpu size={13} aria-hidden />
      <span className="choice" title={why.slice(2)}>
        {choice ? choice.devices[0].name + where : stopped ? 'Not running' : 'Choosing a device…'}
        <span className="muted">{why}</span>
      </span>
      <LinkStatus />
      <QueueStatus />
      <ExportProgress />
      <Pace />
    </footer>
  );
}
