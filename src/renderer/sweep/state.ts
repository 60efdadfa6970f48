import { create } from 'zustand';
import { editText } from '../../core/experiment/edit';
import type { Axis } from '../../core/experiment/experiment';
import { loadExperiment, type Loaded } from '../../core/experiment/load';
import type { Failure, JobProgress, PointResults } from '../../core/messages';
import { InputError, messageOf } from '../../core/problem';
import { presentationOf } from '../models/registry';
import { call, on } from '../state/bridge';
import { edit, useDocument } from '../state/document';
import { useLive } from '../state/live';
import { attempt, notify } from '../state/notices';
import { draftOf, sweepOf, usualCells, type Draft } from './draft';

export interface Results {
  axes: Axis[];
  points: number;
  measures: string[];
  /** The measures of the first point, then of the next; NaN until they come. */
  values: Float64Array;
  done: number;
  failures: Failure[];
}

interface SweepState {
  draft: Draft;
  status: 'idle' | 'running' | 'finished' | 'cancelled';
  /** The one to plot, if the user has chosen. */
  measure?: string;
  results?: Results;
  progress?: JobProgress;
  device?: string;
  seconds?: number;
  /** The experiment, without its sweep, that the results belong to. */
  basis?: string;
}

function freshDraft(): Draft {
  const { json, single } = useDocument.getState();
  return draftOf(json, single.experiment);
}

export const useSweep = create<SweepState>(() => ({ draft: freshDraft(), status: 'idle' }));

/** The experiment with the form's sweep, or what is wrong with it. */
export function prepare(
  draft: Draft,
  { text, experiment }: Loaded & { text: string },
): { loaded: Loaded; problem?: undefined } | { problem: string } {
  try {
    return { loaded: loadExperiment(editText(text, 'sweep', sweepOf(draft, experiment)), [], experiment.inputs) };
  } catch (error) {
    const problem = error instanceof InputError && error.problems[0];
    return { problem: problem ? `${problem.path.replace(/^sweep\.\d+\./, '')}: ${problem.message}` : messageOf(error) };
  }
}

/** The sweep becomes part of the experiment, so that saving keeps it and the command line runs the same. */
export async function runSweep(): Promise<void> {
  const { draft, status, measure } = useSweep.getState();
  const { single, generation } = useDocument.getState();
  const untouched =
    JSON.stringify(draft) === JSON.stringify(freshDraft()) && single.text !== useDocument.getState().text;
  if (status === 'running') return;
  if (!untouched && !edit('sweep', sweepOf(draft, single.experiment)))
    throw new Error(useDocument.getState().refusal?.message);

  const needs = presentationOf(single.experiment)
    .sweep.offers?.(single.experiment)
    .find((offer) => offer.measure === measure)?.needs;
  if (needs && !edit(needs, true)) throw new Error(useDocument.getState().refusal?.message);

  const { text, name, single: basis } = useDocument.getState();
  const { model, settings, axes, points } = loadExperiment(text, [], basis.experiment.inputs).experiment;
  const measures = model.measures(settings);
  const results = {
    axes,
    points,
    measures,
    values: new Float64Array(points * measures.length).fill(NaN),
    done: 0,
    failures: [],
  };
  useSweep.setState({ status: 'running', results, progress: undefined, device: undefined, basis: basis.text });
  let done = null;
  try {
    done = await call('sweep', { text, name, device: useLive.getState().device });
  } finally {
    const replaced = useDocument.getState().generation !== generation;
    useSweep.setState({ status: replaced ? 'idle' : done ? 'finished' : 'cancelled', seconds: done?.seconds });
  }
}

export const cancelSweep = (): void => attempt(call('cancel', 'sweep'));

export async function saveSweep(all: boolean): Promise<void> {
  const path = await call('saveSweep', { name: useDocument.getState().name, all });
  if (path) notify(`Saved ${path}`);
}

function receive({ points, measures, failures }: PointResults): void {
  const { results } = useSweep.getState();
  if (!results) return;
  const width = results.measures.length;
  points.forEach((point, i) => results.values.set(measures.subarray(i * width, (i + 1) * width), point * width));
  for (const { point } of failures) results.values.fill(NaN, point * width, (point + 1) * width);
  useSweep.setState({
    results: { ...results, done: results.done + points.length, failures: results.failures.concat(failures) },
  });
}

on('sweepResults', receive);
on('sweepChoice', ({ devices }) => useSweep.setState({ device: devices.map(({ name }) => name).join(' and ') }));
on('progress', (progress) => {
  if (progress.kind === 'sweep') useSweep.setState({ progress });
});
useDocument.subscribe((now, before) => {
  if (now.single === before.single) return;
  // A size that was only suggested follows the experiment: cells that become a network must keep their number.
  const [was, is] = [before, now].map(({ single }) => usualCells(single.experiment));
  const { draft } = useSweep.getState();
  if (was !== is && draft.cells === was) useSweep.setState({ draft: { ...draft, cells: is } });
});
useDocument.subscribe((now, before) => {
  if (now.generation === before.generation) return;
  const running = useSweep.getState().status === 'running';
  if (running) cancelSweep();
  useSweep.setState({
    draft: freshDraft(),
    status: running ? 'running' : 'idle',
    results: undefined,
    measure: undefined,
  });
});
