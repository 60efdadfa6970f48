/**
 * The library of runs, and the one that is selected. Runs belong to the main process: they go on whatever the page
 * does, one at a time, and a reloaded page finds them again.
 */
import { create } from 'zustand';
import type { InputFiles } from '../../../core/bridge/documents';
import { isRemote } from '../../../core/bridge/remote';
import type { PointData, PointRequest, RunInfo } from '../../../core/bridge/runs';
import type { Experiment } from '../../../core/experiment/experiment';
import { inputsFrom } from '../../../core/experiment/inputs';
import { readExperiment } from '../../../core/models';
import { parseSource } from '../../../core/experiment/source';
import { messageOf } from '../../../core/problem';
import { call, on } from '../../state/bridge';
import { useLayout } from '../../state/layout';
import { notifyOnError, notify } from '../../state/notices';
import { onConnected } from '../../state/remote';
import { emptySummary, fillIn, fillInThresholds, type Summary } from './summary';

/** A run with its results. Only `summary` changes: it is a new object, with the same arrays, when points have come. */
export interface OpenRun {
  id: string;
  /** The experiment as it was run, with its sweep, and the data files that it names. */
  text: string;
  inputs: InputFiles;
  experiment: Experiment;
  /** Why this release cannot read `text`, if it cannot. `experiment` then lacks the parts that it refuses. */
  refusal?: string;
  summary: Summary;
}

interface RunsState {
  /** All runs, newest first, with the throwaway ones. Progress replaces an entry up to ten times a second. */
  runs: RunInfo[];
  /** The id of the selected run. Once it has been read, `open` is the run, or `trouble` says why it cannot be shown. */
  selected?: string;
  open?: OpenRun;
  trouble?: string;
}

/** A summary is fetched in pieces of about this many numbers, so that no message holds up either end. */
const PIECE_VALUES = 2 ** 17;
/** Drawing a larger run takes longer, so it is done less often. */
const redrawMs = (points: number): number => 100 + points / 2000;

export const useRuns = create<RunsState>(() => ({ runs: [] }));

const infoIn = ({ runs }: RunsState, id: string | undefined): RunInfo | undefined => runs.find((run) => run.id === id);

/** The state and progress of a run, or of the selected one. */
export const runInfo = (id = useRuns.getState().selected): RunInfo | undefined => infoIn(useRuns.getState(), id);
export const useRunInfo = (id?: string): RunInfo | undefined => useRuns((state) => infoIn(state, id ?? state.selected));

export const isActive = (run: RunInfo | undefined): boolean => run?.state === 'queued' || run?.state === 'running';

/**
 * Reads a run, and keeps its summary up to date until `signal` is aborted. `show` gets the run at once, and again as
 * points come. The promise resolves when all the points done so far have been shown.
 */
export async function followRun(id: string, signal: AbortSignal, show: (run: OpenRun) => void): Promise<void> {
  const { text, inputs, standIn } = await call('runExperiment', id);
  if (signal.aborted) return;
  const readable = standIn ?? { text, inputs };
  const experiment = readExperiment(parseSource(readable.text).value, inputsFrom(readable.inputs));
  const summary = emptySummary(experiment);
  let timer: number | undefined;
  const showNow = (): void => {
    clearTimeout(timer);
    timer = undefined;
    if (!signal.aborted) show({ id, text, inputs, experiment, refusal: standIn?.refusal, summary: { ...summary } });
  };
  const readThresholds = async (): Promise<void> => {
    if (!experiment.study || signal.aborted || runInfo(id)?.state !== 'finished') return;
    fillInThresholds(summary, await call('runThresholds', id));
    showNow();
  };
  const listener: RunListener = {
    id,
    add(results) {
      fillIn(summary, results);
      timer ??= window.setTimeout(showNow, redrawMs(experiment.points));
    },
    flush: () => timer !== undefined && showNow(),
    ended: () => notifyOnError(readThresholds()),
  };
  listeners.add(listener);
  signal.addEventListener('abort', () => listeners.delete(listener));
  showNow();
  const measures = experiment.model.measures(experiment.settings);
  const most = Math.min(Math.ceil(PIECE_VALUES / (measures.length + 1)), 2 ** 16);
  for (let from = 0; from < experiment.points && listeners.has(listener); from += most)
    listener.add(await call('runSummary', { id, measures, from, count: Math.min(most, experiment.points - from) }));
  showNow();
  await readThresholds();
}

interface RunListener {
  id: string;
  add(results: Parameters<typeof fillIn>[1]): void;
  flush(): unknown;
  ended(): void;
}
const listeners = new Set<RunListener>();
let selection = new AbortController();

/** Makes a run the one that the panels show, or none. */
export function selectRun(id: string | undefined): void {
  selection.abort();
  const { signal } = (selection = new AbortController());
  useRuns.setState({ selected: id, open: undefined, trouble: undefined });
  if (id === undefined) return;
  followRun(id, signal, (open) => useRuns.setState({ open })).catch((error: unknown) => {
    if (!signal.aborted) useRuns.setState({ trouble: messageOf(error) });
  });
}

/** A trace is thinned to the first, least, greatest and last sample in each of this many spans of time. */
export const TRACE_BUCKETS = 4000;

/** Reads one point's traces and spikes, thinned for plotting. They can be read as soon as the point is done. */
export const readPoint = (id: string, point: number, span?: PointRequest['span']): Promise<PointData> =>
  call('runPoint', { id, point, buckets: TRACE_BUCKETS, span });

/** A remote machine's runs may be old when the page first hears of them, so they go in by their date. */
function withNew(runs: RunInfo[], run: RunInfo): RunInfo[] {
  const isAhead = (other: RunInfo): boolean => run.host !== undefined && other.startedAt > run.startedAt;
  const index = runs.findLastIndex(isAhead) + 1;
  return runs.toSpliced(index, 0, run);
}

on('runResults', ({ id, results }) => listeners.forEach((listener) => listener.id === id && listener.add(results)));
on('runChanged', (run) => {
  const before = runInfo(run.id);
  // A run never looks finished while its last points are still to be shown.
  if (!isActive(run)) listeners.forEach((listener) => listener.id === run.id && listener.flush());
  useRuns.setState(({ runs }) => ({
    runs: before ? runs.map((old) => (old === before ? run : old)) : withNew(runs, run),
  }));
  if (isActive(before) && !isActive(run)) listeners.forEach((listener) => listener.id === run.id && listener.ended());
  // The summary is read again when a run redoes failed points, or when another program has changed its folder.
  const renewed = isActive(before)
    ? before?.state === 'queued' && run.state === 'running' && before.failed > 0
    : before && !isActive(run) && (before.done !== run.done || before.state !== run.state);
  if (renewed && useRuns.getState().selected === run.id) selectRun(run.id);
  if (isActive(before) && run.trouble && run.kind !== 'throwaway') notify(`${run.name}: ${run.trouble}`, 'error');
});
on('runRemoved', (id) => {
  if (useRuns.getState().selected === id) selectRun(undefined);
  useRuns.setState(({ runs }) => ({ runs: runs.filter((run) => run.id !== id) }));
});
// The page has missed the points that were solved while the link was down.
onConnected(() => {
  const { runs, selected } = useRuns.getState();
  const running = runs.find(({ id, state, kind }) => isRemote(id) && state === 'running' && kind === 'library');
  if (selected === undefined && running) useLayout.setState({ side: 'Runs' });
  const id = selected ?? running?.id;
  if (id && isRemote(id)) selectRun(id);
});
on('runWarning', (text) => notify(text, 'error'));

notifyOnError(
  call('listRuns').then((runs) => {
    useRuns.setState({ runs: runs.reduceRight(withNew, []) });
    const running = runs.find(({ state }) => state === 'running');
    if (running ?? runs.at(0)?.resumable) useLayout.setState({ side: 'Runs' });
    if (running && !useRuns.getState().selected) selectRun(running.id);
  }),
);
