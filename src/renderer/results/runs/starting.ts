/** Starts runs, waits for them, and says how long they would take. */
import type { RunInfo, RunRequest } from '../../../core/bridge/runs';
import { estimate } from '../../../core/experiment/estimate';
import type { Loaded } from '../../../core/experiment/load';
import { forecastWorkload } from '../../../core/study/studies';
import { call } from '../../state/bridge';
import { documentStem, useDocument } from '../../state/document';
import { useLive } from '../../state/live';
import { csvStyle } from '../../state/preferences';
import { isActive, runInfo, selectRun, useRuns } from './state';

/** Names a run that is not simply the open experiment, such as 'lens as played.json'. */
export const nameOfRun = (what: string): string => `${documentStem()} ${what}.json`;

/**
 * Queues an experiment, which may name the open document's data files, and gives the run's id. By default it has the
 * document's name and the chosen device. Unless it is a throwaway run, it is kept in the library, and selected.
 */
export async function startRun(request: Partial<RunRequest> & { text: string }): Promise<string> {
  const { name } = useDocument.getState();
  const { device } = useLive.getState();
  const id = await call('startRun', { name, device, csv: csvStyle(), ...request });
  if (!request.throwaway) selectRun(id);
  return id;
}

/** A cancelled run becomes `unfinished`, and keeps the points that it has. */
export const cancelRun = (id: string): Promise<void> => call('cancelRun', id);

/** Resolves when a run is neither queued nor running, with undefined if it was removed. */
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

/** About how many seconds an experiment would take on the chosen device. The first call may measure the device. */
export function estimateSeconds(loaded: Loaded, device = useLive.getState().device): Promise<number> {
  const { filled, settings } = loaded.experiment;
  const launchGroups = forecastWorkload(loaded).launchGroups.map(
    ({ points, resources: { nodes, steps, weight, latency, threads, events } }) => ({
      points: points.length,
      nodes,
      steps,
      weight,
      latency,
      events,
      threads: Number.isFinite(threads) ? threads : undefined,
    }),
  );
  const text = JSON.stringify({ ...filled, sweep: undefined, changes: undefined });
  const bytes = estimate(loaded).outputBytes;
  return call('estimateRun', { text, device, isFloat64: settings.precision === 'f64', launchGroups, bytes });
}
