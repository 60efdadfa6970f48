import { CirclePlay, Folder, FolderOpen } from 'lucide-react';
import { memo, type KeyboardEvent } from 'react';
import type { RunInfo } from '../../../core/bridge/runs';
import { call } from '../../state/bridge';
import { notifyOnError } from '../../state/notices';
import { useRemote } from '../../state/remote';
import { Button, Progress, TextInput } from '../../ui/controls';
import { keepRun, openResults, showRun, useRenaming } from './actions';
import { RunButton } from './RunButton';
import { RunMenu } from './RunMenu';
import { isActive, useRuns } from './state';
import { dateOf, stateOf } from './status-text';
import './runs.css';

function NameField({ run: { id, name } }: { run: RunInfo }) {
  const end = (): void => useRenaming.setState({ id: undefined });
  const endByKey = ({ key, currentTarget }: KeyboardEvent<HTMLElement>): void => {
    if (key !== 'Enter' && key !== 'Escape') return;
    const row = currentTarget.parentElement;
    end();
    requestAnimationFrame(() => row?.querySelector<HTMLElement>('.name')?.focus());
  };
  return (
    <span className="renaming" onBlur={end} onKeyDown={endByKey}>
      <TextInput
        label="Name of the run"
        value={name}
        maxLength={255}
        autoFocus
        onFocus={({ target }) => target.select()}
        onCommit={(typed) => {
          if (typed) notifyOnError(call('renameRun', { id, name: typed }));
          return true;
        }}
      />
    </span>
  );
}

const Entry = memo(function Entry({ run }: { run: RunInfo }) {
  const { id, name, kind, state, progress, trouble, host } = run;
  const isCutOff = useRemote(({ status }) => host !== undefined && status?.state !== 'connected');
  const current = useRuns(({ selected }) => selected === id);
  const renaming = useRenaming((now) => now.id === id);
  const rename = (): void => useRenaming.setState({ id });
  return (
    <li className={current ? 'current' : undefined}>
      {renaming ? (
        <NameField run={run} />
      ) : (
        <button
          type="button"
          className="name"
          aria-current={current}
          title={host ? `${host}:${run.folder}` : kind === 'folder' ? run.folder : name}
          onClick={() => showRun(id)}
          onDoubleClick={rename}
          onKeyDown={({ key }) => key === 'F2' && rename()}
        >
          {kind === 'folder' && <Folder size={13} aria-hidden />}
          <span>{name}</span>
        </button>
      )}
      <RunMenu run={run} />
      <p className={`state ${state}`} onClick={() => showRun(id)}>
        {state === 'finished' ? `${dateOf(run)} · ${stateOf(run)}` : stateOf(run)}
      </p>
      {host && (
        <p className={isCutOff ? 'remark warning' : 'remark muted'}>
          On {host}
          {isCutOff && (isActive(run) ? ', where it goes on without the link' : ', which is not connected')}
        </p>
      )}
      {current && trouble && <p className="remark warning">{trouble}</p>}
      {(isActive(run) || run.resumable) && !isCutOff && (
        <div className="run-controls">
          <RunButton run={run} what={name} />
          {state === 'running' && <Progress label={`Progress of ${name}`} share={progress?.share ?? 0} />}
        </div>
      )}
    </li>
  );
});

export function RunList() {
  const runs = useRuns((state) => state.runs).filter(({ kind }) => kind !== 'throwaway');
  return (
    <nav className="run-list" aria-label="Runs">
      <div className="tools">
        <Button
          icon={CirclePlay}
          title="Run these settings from time 0, and keep the results here"
          onClick={() => notifyOnError(keepRun())}
        >
          Run and keep
        </Button>
        <Button icon={FolderOpen} label="Open a folder of results…" onClick={() => notifyOnError(openResults())} />
      </div>
      {runs.length === 0 && (
        <p className="empty muted">
          Sweeps and kept runs are listed here, and are still here after a restart. A folder from the command line or a
          cluster can be opened too.
        </p>
      )}
      <ul>
        {runs.map((run) => (
          <Entry key={run.id} run={run} />
        ))}
      </ul>
    </nav>
  );
}
