import { create } from 'zustand';
import { editText } from '../../core/experiment/edit';
import type { Axis } from '../../core/experiment/experiment';
import { loadExperiment, type Loaded } from '../../core/experiment/load';
import type { Failure, JobProgress } from '../../core/messages';
import { InputError, messageOf } from '../../core/problem';
import { presentationOf } from '../models/registry';
import { cancelRun, isActive, runInfo, saveAll, saveSummary, selectRun, startRun, useRuns } from '../runs/state';
import { edit, useDocument } from '../state/document';
import { attempt } from '../state/notices';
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
  const { single } = useDocument.getState();
  const untouched =
    JSON.stringify(draft) === JSON.stringify(freshDraft()) && single.text !== useDocument.getState().text;
  if (status === 'running') return;
  if (!untouched && !edit('sweep', sweepOf(draft, single.experiment)))
    throw new Error(useDocument.getState().refusal?.message);

  const needs = presentationOf(single.experiment)
    .sweep.offers?.(single.experiment)
    .find((offer) => offer.measure === measure)?.needs;
  if (needs && !edit(needs, true)) throw new Error(useDocument.getState().refusal?.message);

  const { text, single: basis } = useDocument.getState();
  useSweep.setState({ basis: basis.text });
  await startRun({ text });
}

export function cancelSweep(): void {
  const { selected } = useRuns.getState();
  if (selected) attempt(cancelRun(selected));
}

export async function saveSweep(all: boolean): Promise<void> {
  const { selected } = useRuns.getState();
  if (selected) await (all ? saveAll : saveSummary)(selected);
}

useRuns.subscribe(({ open }, before) => {
  const run = runInfo();
  const results = open?.experiment.axes.length
    ? { axes: open.experiment.axes, points: open.experiment.points, ...open.summary }
    : undefined;
  useSweep.setState({
    status: !run ? 'idle' : isActive(run) ? 'running' : run.state === 'finished' ? 'finished' : 'cancelled',
    progress: run?.progress,
    device: run?.devices.join(' and '),
    seconds: run?.seconds,
    ...(open !== before.open && { results }),
  });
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
  selectRun(undefined);
  useSweep.setState({ draft: freshDraft(), measure: undefined });
});
