/** Turns the form into an experiment that can run, or into a message that says what is wrong. */
import type { Experiment } from '../../../../core/experiment/experiment';
import { inputsFrom } from '../../../../core/experiment/inputs';
import type { Loaded } from '../../../../core/experiment/load';
import { editText, loadExperiment } from '../../../../core/models';
import { InputError, messageOf } from '../../../../core/problem';
import type { JsonObject } from '../../../../core/schema/fields';
import { useDocument } from '../../../state/document';
import { shortName } from '../../labels';
import { keysOf, measuresOffered, type FormState } from './form';

/** The form's keys, with the flag that its measure needs turned on. Throws if the form asks for nothing. */
export function editsOf(form: FormState, experiment: Experiment): JsonObject {
  const { axes, files, repeats } = form.draft;
  const keys = keysOf(form, experiment);
  if (form.task === 'Threshold' && !keys.threshold)
    throw new Error(axes.length > 0 ? 'There is nothing to measure. Add a probe.' : 'Add an axis to search along.');
  if (axes.length + files.length === 0 && ['', '1'].includes(repeats))
    throw new Error('Add an axis here, or with the button beside any number in the inspector.');
  const flag = measuresOffered(experiment).find(({ measure }) => measure === form.measure)?.needs;
  return { ...keys, ...(flag && { [flag]: true }) };
}

export function prepare(form: FormState): Loaded {
  const { single, inputs } = useDocument.getState();
  const edits = Object.entries(editsOf(form, single.experiment));
  const text = edits.reduce((edited, [path, value]) => editText(edited, path, value), single.text);
  return loadExperiment(text, [], inputsFrom(inputs));
}

/** Words a mistake in the form, without the parts of its path that the form does not show. */
export function problemText(error: unknown): string {
  const problem = error instanceof InputError && error.problems[0];
  if (!problem) return messageOf(error);
  const hidden = /^sweep\.\d+\.(samples\.spans\.|points\.(file|columns)$)?|^threshold\.(path$)?/;
  const place = shortName(problem.path.replace(hidden, ''));
  return place ? `${place}: ${problem.message}` : problem.message;
}
