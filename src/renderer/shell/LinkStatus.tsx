import { Server, ServerOff } from 'lucide-react';
import { showDialog } from '../state/layout';
import { useRemote } from '../state/remote';
import { Progress } from '../ui/controls';
import './remote.css';

const STATES = {
  connecting: 'connecting…',
  connected: 'connected',
  retrying: 'reconnecting…',
  failed: 'not connected',
};

/** The state of the remote machine's link, for the status bar. */
export function LinkStatus() {
  const status = useRemote((state) => state.status);
  if (!status) return null;
  const { host, state, trouble, transfer } = status;
  const Icon = state === 'connected' ? Server : ServerOff;
  return (
    <span className={`link-status ${state}`}>
      <Icon size={13} aria-hidden />
      <button
        type="button"
        className="link"
        title={trouble ?? 'Change or disconnect the host'}
        onClick={() => showDialog('remote')}
      >
        {host}: {STATES[state]}
      </button>
      {transfer && (
        <>
          {transfer.label}
          <Progress label={transfer.label} share={transfer.share} />
        </>
      )}
    </span>
  );
}
