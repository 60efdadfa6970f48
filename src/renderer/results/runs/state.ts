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
  /** Why this release cannot read `text`. `experiment` then lacks the parts that it refuses. */
  refusal?: string;
  summary: Summary;
}

interface RunsState {
  /** Newest first, with throwaway ones. Progress replaces an entry up to ten times a second. */
  runs: RunInfo[];
  /** The id of the selected run, and a moment later the run itself, or why it cannot be shown. */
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
 * Reads a run, and keeps its summary up to date until `signal` is aborted. `show` gets it at once, and again as points
 * come. This settles when all that there is so far has been shown.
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
  const follower: Follower = {
    id,
    take(results) {
      fillIn(summary, results);
      timer ??= window.setTimeout(showNow, redrawMs(experiment.points));
    },
    flush: () => timer !== undefined && showNow(),
    ended: () => notifyOnError(readThresholds()),
  };
  followers.add(follower);
  signal.addEventListener('abort', () => followers.delete(follower));
  showNow();
  const measures = experiment.model.measures(experiment.settings);
  const most = Math.min(Math.ceil(PIECE_VALUES / (measures.length + 1)), 2 ** 16);
  for (let from = 0; from < experiment.points && followers.has(follower); from += most)
    follower.take(await call('runSummary', { id, measures, from, count: Math.min(most, experiment.points - from) }));
  showNow();
  await readThresholds();
}

interface Follower {
  id: string;
  take(results: Parameters<typeof fillIn>[1]): void;
  flush(): unknown;
  ended(): void;
}
const followers = new Set<Follower>();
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

/** One point's traces and spikes, thinned for plotting. It can be read as soon as the point is done. */
export const readPoint = (id: string, point: number, view: Partial<PointRequest> = {}): Promise<PointData> =>
  call('runPoint', { id, point, buckets: view.buckets ?? 1000, span: view.span });

/** A remote machine's runs may be old when the page first hears of them, so they go in by their date. */
function withNew(runs: RunInfo[], run: RunInfo): RunInfo[] {
  const isAhead = (other: RunInfo): boolean => run.host !== undefined && other.startedAt > run.startedAt;
  const index = runs.findLastIndex(isAhead) + 1;
  return runs.toSpliced(index, 0, run);
}

on('runResults', ({ id, results }) => followers.forEach((follower) => follower.id === id && follower.take(results)));
on('runChanged', (run) => {
  const before = runInfo(run.id);
  // A run never looks finished while its last points are still to be shown.
  if (!isActive(run)) followers.forEach((follower) => follower.id === run.id && follower.flush());
  useRuns.setState(({ runs }) => ({
    runs: before ? runs.map((old) => (old === before ? run : old)) : withNew(runs, run),
  }));
  if (isActive(before) && !isActive(run)) followers.forEach((follower) => follower.id === run.id && follower.ended());
  // Points that were lost are done anew, and another program may have changed a folder.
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
