/** Starts sweeps and searches. */
import { create } from 'zustand';
import { editText } from '../../../../core/models';
import type { Json, JsonObject } from '../../../../core/schema/fields';
import { childOf } from '../../../../core/schema/tree';
import { nameOfRun, runToEnd, startRun } from '../../runs/starting';
import { runInfo, type OpenRun } from '../../runs/state';
import { edit, isAnotherDocument, useDocument } from '../../../state/document';
import { bisect, type Finding, type Outcome } from './bisection';
import { sweepOf } from './draft';
import { documentDraft, useForm } from './form';
import { describeValue, shortName } from '../../labels';
import { flagNeeded, prepareSearch, prepareSweep, problemText, type PreparedSearch } from './prepare';

/** The form may have changed since it was last checked. */
function checked<Result>(prepare: () => Result): Result {
  try {
    return prepare();
  } catch (error) {
    throw new Error(problemText(error), { cause: error });
  }
}

/** The sweep becomes part of the experiment, so that saving keeps it and the command line runs the same. */
export async function runSweep(): Promise<void> {
  const { draft, suggested } = useForm.getState();
  const { single, json } = useDocument.getState();
  const given = childOf(json, 'sweep');
  const untouched = given !== undefined && JSON.stringify(draft) === JSON.stringify(documentDraft());
  if (draft.axes.length + draft.files.length === 0) checked(() => prepareSweep(draft));
  const flag = flagNeeded(single.experiment);
  const edits: JsonObject = {
    ...(!untouched && { sweep: sweepOf(draft, single.experiment) }),
    ...(flag && { [flag]: true }),
  };
  const path = Object.keys(edits).at(0);
  if (path && !edit(path, edits[path], edits)) throw new Error(useDocument.getState().refusal?.message);
  // Any change of the form has all its points checked again.
  if (suggested) useForm.setState({ suggested: false });
  await startRun({ text: useDocument.getState().text });
}

/** Runs a run's own experiment with another sweep, whatever the document has become. */
export async function runFiner(run: OpenRun, sweep: Json): Promise<void> {
  const name = `${(runInfo(run.id)?.name ?? 'sweep').replace(/ finer( \d+)?$/, '')} finer.json`;
  await startRun({ text: editText(run.text, 'sweep', sweep), name, inputsOf: run.id });
}

export interface Hunt {
  search: PreparedSearch;
  round: number;
  /** The ends of this round. */
  between: [number, number];
  stop: AbortController;
  finding?: Finding;
}

export const useHunt = create<{ hunt?: Hunt }>(() => ({}));

export function dropHunt(): void {
  useHunt.getState().hunt?.stop.abort();
  useHunt.setState({ hunt: undefined });
}

export async function findThreshold(): Promise<void> {
  const search = checked(() => prepareSearch(useForm.getState()));
  dropHunt();
  const stop = new AbortController();
  let hunt: Hunt = { search, round: 0, between: [search.search.from, search.search.to], stop };
  const measure = async (tried: number[]): Promise<Outcome[]> => {
    useHunt.setState({
      hunt: (hunt = { ...hunt, round: hunt.round + 1, between: [tried[0], tried[tried.length - 1]] }),
    });
    // The first round shows the whole span, so it is kept in the library, and selected.
    const request = { text: search.textFor(tried), name: nameOfRun('threshold'), throwaway: hunt.round > 1 };
    const run = await runToEnd(request, stop.signal);
    if (!run) stop.abort();
    stop.signal.throwIfAborted();
    const { values, measures, failures } = (run as OpenRun).summary;
    const failure = failures.find(({ status }) => status !== 'diverged');
    if (failure) {
      const at = `${shortName(search.path)} ${describeValue(tried[failure.point], search.unit, 6)}`;
      throw new Error(`The search stopped, since the run at ${at} ${failure.status}: ${failure.cause}.`);
    }
    const diverged = new Set(failures.map(({ point }) => point));
    const column = measures.indexOf(search.measure);
    return tried.map((_, point) => (diverged.has(point) ? 'diverged' : values[point * measures.length + column]));
  };
  useForm.setState({ measure: search.measure });
  try {
    const finding = await bisect(search.search, measure);
    useHunt.setState({ hunt: { ...hunt, finding } });
  } catch (error) {
    if (useHunt.getState().hunt === hunt) useHunt.setState({ hunt: undefined });
    if (!stop.signal.aborted) throw error;
  }
}

useDocument.subscribe((now, before) => {
  if (isAnotherDocument(now, before)) dropHunt();
});
