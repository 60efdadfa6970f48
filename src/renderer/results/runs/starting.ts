/** Starts runs, waits for them, and says how long they would take. */
import type { RunInfo, RunRequest } from '../../../core/bridge/runs';
import { estimate } from '../../../core/experiment/estimate';
import type { Loaded } from '../../../core/experiment/load';
import { call } from '../../state/bridge';
import { useDocument } from '../../state/document';
import { useLive } from '../../state/live';
import { notifyOnError } from '../../state/notices';
import { csvStyle } from '../../state/preferences';
import { followRun, isActive, runInfo, selectRun, useRuns, type OpenRun } from './state';

/** For a run that is something other than the open experiment as it stands: 'lens threshold.json'. */
export const nameOfRun = (what: string): string => `${useDocument.getState().name.replace(/\.\w+$/, '')} ${what}.json`;

/**
 * Queues an experiment, which may name the open document's data files, and gives the run's id. By default it has the
 * document's name and the chosen device. Unless it is a throwaway run, it is kept in the library, and selected.
 */
export async function startRun(request: Partial<RunRequest> & { text: string }): Promise<string> {
  const [{ name }, { device }] = [useDocument.getState(), useLive.getState()];
  const id = await call('startRun', { name, device, csv: csvStyle(), ...request });
  if (!request.throwaway) selectRun(id);
  return id;
}

/** It becomes `unfinished`, and keeps the points that it has. */
export const cancelRun = (id: string): Promise<void> => call('cancelRun', id);

/** Settles when a run is neither queued nor running. It gives nothing for one that was removed. */
export function runEnded(id: string): Promise<RunInfo | undefined> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (isActive(runInfo(id))) return;
      stop();
      resolve(runInfo(id));
    };
    const stop = useRuns.subscribe(check);
    check();
  });
}

/** Runs an experiment for its summary. A throwaway run leaves nothing behind. Gives nothing if `signal` cancels it. */
export async function runToEnd(
  request: Parameters<typeof startRun>[0],
  signal: AbortSignal,
): Promise<OpenRun | undefined> {
  const id = await startRun(request);
  const [reading, cancel] = [new AbortController(), (): void => notifyOnError(cancelRun(id))];
  signal.addEventListener('abort', cancel, { signal: reading.signal });
  if (signal.aborted) cancel();
  try {
    const info = await runEnded(id);
    // A run of the library tells of its own trouble.
    if (info?.trouble && request.throwaway) throw new Error(info.trouble);
    let run: OpenRun | undefined;
    if (info?.state === 'finished' && !signal.aborted) await followRun(id, reading.signal, (read) => (run = read));
    return run;
  } finally {
    reading.abort();
    if (request.throwaway) await call('removeRun', id);
  }
}

/** About how many seconds an experiment would take on the chosen device. The first call may measure the device. */
export function estimateSeconds(loaded: Loaded, device = useLive.getState().device): Promise<number> {
  const { filled, settings } = loaded.experiment;
  const lots = loaded.launchGroups.map(({ points, resources: { nodes, steps, weight, latency, threads } }) => ({
    ...{ points: points.length, nodes, steps, weight, latency },
    threads: Number.isFinite(threads) ? threads : undefined,
  }));
  const text = JSON.stringify({ ...filled, sweep: undefined, changes: undefined });
  const bytes = estimate(loaded).outputBytes;
  return call('estimateRun', { text, device, wide: settings.precision === 'f64', lots, bytes });
}
