import { useEffect, useState, type SyntheticEvent } from 'react';
import { REMOTE, type SshPrompt, type SshTarget } from '../../core/bridge/remote';
import { messageOf } from '../../core/problem';
import { call } from '../state/bridge';
import { showDialog } from '../state/layout';
import { notifyOnError } from '../state/notices';
import { restartOn, useRemote } from '../state/remote';
import { Button } from '../ui/controls';
import { Dialog } from '../ui/Dialog';
import './remote.css';

const disconnect = (): void => notifyOnError(call('disconnectRemote'));

/** The answer goes from the field straight to ssh, and into no state. */
function Question({ prompt: { text, kind } }: { prompt: SshPrompt }) {
  const submit = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    notifyOnError(call('answerSsh', event.currentTarget.querySelector('input')?.value ?? 'yes'));
  };
  return (
    <form onSubmit={submit}>
      <h3>ssh asks</h3>
      <p className="question">{text.trim()}</p>
      {kind === 'secret' && (
        <>
          <input type="password" aria-label="Answer" autoComplete="off" maxLength={1000} autoFocus />
          <p className="muted">This goes to ssh, and is not kept.</p>
        </>
      )}
      <footer>
        <Button autoFocus={kind !== 'secret'} onClick={disconnect}>
          Cancel
        </Button>
        {kind !== 'notice' && (
          <Button type="submit" className="primary">
            {kind === 'secret' ? 'Continue' : 'Yes'}
          </Button>
        )}
      </footer>
    </form>
  );
}

export function RemoteDialog() {
  const status = useRemote((state) => state.status);
  const [recent, setRecent] = useState<SshTarget[]>([]);
  const [typed, setTyped] = useState<SshTarget>();
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  useEffect(() => notifyOnError(call('recentHosts').then(setRecent)), []);
  const { host, program } = typed ?? recent.at(0) ?? { host: '', program: '' };

  async function connect(): Promise<void> {
    setBusy(true);
    setError(undefined);
    try {
      if (!(await call('connectRemote', { host: host.trim(), program: program.trim() }))) return;
      restartOn(`${REMOTE}auto`);
      showDialog(undefined);
    } catch (failure) {
      setError(messageOf(failure));
    } finally {
      setBusy(false);
    }
  }
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    if (!busy) void connect();
  };
  const close = (): void => {
    if (busy) disconnect();
    showDialog(undefined);
  };
  const typeHost = (text: string): void =>
    setTyped(recent.find((known) => known.host === text) ?? { host: text, program });
  const trouble = error ?? status?.trouble;

  return (
    <Dialog title="Run on another machine" className="remote" onClose={close}>
      {status?.prompt ? (
        <Question key={status.prompt.text} prompt={status.prompt} />
      ) : (
        <form onSubmit={submit}>
          <p>
            The window starts Spikewave there through your own ssh, and sends it the experiment and its data files.
            Sweeps go on there when the link drops or the window closes.
          </p>
          <label>
            Host
            <input
              type="text"
              aria-label="Host"
              list="recent-hosts"
              placeholder="user@gpu.example.org, or a name from ~/.ssh/config"
              maxLength={255}
              // React's autoFocus acts before the dialog opens, which then looks for the attribute.
              ref={(input) => input?.setAttribute('autofocus', '')}
              readOnly={busy}
              value={host}
              onChange={({ target }) => typeHost(target.value)}
            />
          </label>
          <datalist id="recent-hosts">
            {recent.map((known) => (
              <option key={known.host} value={known.host} />
            ))}
          </datalist>
          <label>
            <span>
              Path of spikewave there <span className="muted">(only if it is not on the PATH)</span>
            </span>
            <input
              type="text"
              aria-label="Path of spikewave"
              placeholder="~/.local/bin/spikewave"
              maxLength={1000}
              readOnly={busy}
              value={program}
              onChange={({ target }) => setTyped({ host, program: target.value })}
            />
          </label>
          {trouble && !busy && (
            <p className="failure" role="alert">
              {trouble}
            </p>
          )}
          <footer>
            <span className="muted" role="status">
              {busy ? `Connecting to ${host}…` : status?.state === 'connected' && `Connected to ${status.host}`}
            </span>
            {(busy || status) && <Button onClick={disconnect}>{busy ? 'Cancel' : 'Disconnect'}</Button>}
            <Button type="submit" className="primary" disabled={busy || host.trim() === ''}>
              Connect
            </Button>
          </footer>
        </form>
      )}
    </Dialog>
  );
}
