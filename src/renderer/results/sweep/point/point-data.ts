/** Fetches the traces of one point. If the sweep has not written any, the point is run again on its own. */
import { useEffect, useState } from 'react';
import type { PointData } from '../../../../core/bridge/runs';
import { estimate } from '../../../../core/experiment/estimate';
import type { Experiment } from '../../../../core/experiment/experiment';
import { messageOf } from '../../../../core/problem';
import { presentationOf } from '../../../presentation';
import { runEnded, startRun } from '../../runs/starting';
import { readPoint, useRunInfo, useRuns, type OpenRun } from '../../runs/state';
import { call } from '../../../state/bridge';
import { notifyOnError } from '../../../state/notices';
import { pointAlone } from '../replay';

/** A point of more node-steps than this is run again only when the user asks. */
const MOST_UNASKED_WORK = 3e8;
/** Fetching waits this long, since a key that is held down in the table passes many points. */
const SETTLE_MS = 60;

export interface TracedPoint {
  /** The run and the point that hold the traces, and that run's experiment. */
  id: string;
  point: number;
  experiment: Experiment;
  data: PointData;
}

interface Fetched {
  traces?: TracedPoint;
  message?: string;
  /** Whether the point must run again, and is too large for that to happen unasked. */
  asks?: boolean;
}

async function fetchPoint(run: OpenRun, point: number, written: boolean, asked: boolean, signal: AbortSignal) {
  const { id, experiment } = run;
  const probes = presentationOf(experiment).sweep.probesToAdd?.(experiment);
  if (written && !probes) return { traces: { id, point, experiment, data: await readPoint(id, point) } };
  const alone = pointAlone(run, point, probes && { probes });
  if (!asked && estimate(alone).work > MOST_UNASKED_WORK)
    return { asks: true, message: written ? 'The sweep recorded no traces.' : 'The sweep has not written its traces.' };
  if (signal.aborted) return {};
  const own = await startRun({ text: alone.text, throwaway: true, inputsOf: id });
  const remove = (): void => notifyOnError(call('removeRun', own));
  if (signal.aborted as boolean) remove();
  else signal.addEventListener('abort', remove);
  const ended = await runEnded(own);
  if (ended?.state !== 'finished') return { message: ended?.trouble ?? 'The run of this point was stopped.' };
  return {
    traces: { id: own, point: 0, experiment: alone.experiment, data: await readPoint(own, 0) },
  };
}

export function usePointData(id: string, point: number, asked: boolean): Fetched {
  const state = useRunInfo(id)?.state;
  // A search's thresholds are read a moment after it has finished.
  const lacksThresholds = useRuns(({ open }) => open?.experiment.study !== undefined && !open.summary.thresholds);
  const waits = state === 'queued' || state === 'running' || lacksThresholds;
  const written = state === 'finished';
  const [fetched, setFetched] = useState<Fetched & { of?: number }>({});
  useEffect(() => {
    const { open } = useRuns.getState();
    if (waits || open?.id !== id) return undefined;
    const stop = new AbortController();
    const show = (result: Fetched): void => void (stop.signal.aborted || setFetched({ ...result, of: point }));
    const timer = setTimeout(() => {
      fetchPoint(open, point, written, asked, stop.signal).then(show, (error: unknown) =>
        show({ message: messageOf(error) }),
      );
    }, SETTLE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [id, point, waits, written, asked]);
  if (lacksThresholds) return { message: 'The trace at the threshold comes when the search has finished.' };
  if (waits) return { message: 'Traces come when the sweep ends. Replay shows them now, in the Live tab.' };
  return fetched.of === point && !(asked && fetched.asks) ? fetched : { message: 'Fetching its traces…' };
}
