/** Shows one point of a sweep in the main view. The document keeps its text meanwhile, and cannot be edited. */
import { create } from 'zustand';
import { axisValue, type Axis } from '../../../core/experiment/axes';
import { inputsFrom } from '../../../core/experiment/inputs';
import { amountText } from '../../../core/experiment/load';
import { editText, loadExperiment } from '../../../core/models';
import type { JsonObject } from '../../../core/schema/fields';
import type { OpenRun } from '../runs/state';
import { call } from '../../state/bridge';
import { edit, useDocument, type OpenDocument } from '../../state/document';
import { useLayout } from '../../state/layout';

interface Replay {
  run: OpenRun;
  point: number;
  shown: OpenDocument['single'];
  /** What the view showed before. */
  own: OpenDocument['single'];
}

export const useReplay = create<{ replay?: Replay }>(() => ({}));

/** Renames a run's data files to names that the live run can read, whichever document is open. */
async function withSharedInputs(run: OpenRun): Promise<OpenRun> {
  const { id, text, inputs } = run;
  const { files } = run.experiment;
  const names = files.size > 0 ? await call('lendInputs', id) : {};
  return {
    ...run,
    text: [...files].reduce((edited, [path, name]) => editText(edited, path, names[name]), text),
    inputs: Object.fromEntries([...files.values()].map((name) => [names[name], inputs[name]])),
  };
}

const sweptValues = (axes: Axis[], point: number): JsonObject =>
  Object.fromEntries(axes.map((axis) => [axis.path, amountText(axisValue(axis, point), axis.unit)]));

/** The value at which a search left a point. */
function searchedValue({ experiment: { study }, summary: { thresholds } }: OpenRun, point: number): JsonObject {
  if (!study) return {};
  if (!thresholds) throw new Error('The point has no value until the search has finished.');
  const [{ path, unit }] = study.sought;
  return { [path]: amountText(thresholds.solvedAt[point], unit) };
}

/** One point as an experiment of its own. It gives the same results as it did in the sweep. */
export function pointAlone(run: OpenRun, point: number, more: JsonObject = {}): OpenDocument['single'] {
  const { text: whole, inputs } = run;
  const values = { ...sweptValues(run.experiment.axes, point), ...searchedValue(run, point) };
  const settings = Object.entries({ sweep: undefined, threshold: undefined, ...values, ...more });
  const text = settings.reduce((edited, [path, value]) => editText(edited, path, value), whole);
  return { ...loadExperiment(text, [], inputsFrom(inputs)), text };
}

function show(single: OpenDocument['single'], replay: Replay | undefined): void {
  useReplay.setState({ replay });
  useDocument.setState(({ generation }) => ({
    single,
    generation: generation + 1,
    readOnlyReason: replay && 'This is a replay. Go back to the experiment to change it.',
    refusal: undefined,
    preview: undefined,
  }));
}

export async function replayPoint(run: OpenRun, point: number): Promise<void> {
  const shown = pointAlone(await withSharedInputs(run), point);
  show(shown, { run, point, shown, own: useReplay.getState().replay?.own ?? useDocument.getState().single });
  useLayout.setState({ enlarged: false });
}

export function endReplay(): void {
  const { replay } = useReplay.getState();
  if (replay) show(replay.own, undefined);
}

/** Sets values in the document, as one edit. */
function adopt(values: JsonObject): void {
  endReplay();
  const [path] = Object.keys(values);
  if (!edit(path, values[path], values)) throw new Error(useDocument.getState().refusal?.message);
}

/** Gives the document a point's values. An axis with only one value, such as the size of a point, is left out. */
export function adoptPoint(run: OpenRun, point: number): void {
  const varying = run.experiment.axes.filter(({ values }) => values.length > 1);
  adopt({ ...sweptValues(varying, point), ...searchedValue(run, point) });
}

// Opening, an undo or an edit of the text puts the document back in view.
useDocument.subscribe(() => {
  const { replay } = useReplay.getState();
  const { single } = useDocument.getState();
  if (replay && single !== replay.shown) show(single, undefined);
});
