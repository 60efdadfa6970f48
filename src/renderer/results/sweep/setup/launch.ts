/** Starts sweeps and searches. */
import { editText } from '../../../../core/models';
import { sameJson, type Json, type JsonObject } from '../../../../core/schema/fields';
import { edit, useDocument } from '../../../state/document';
import { startRun } from '../../runs/starting';
import { runInfo, type OpenRun } from '../../runs/state';
import { documentForm, keysOf, useForm } from './form';
import { editsOf } from './prepare';

/** The form's keys become part of the experiment, so that saving keeps them and the command line runs the same. */
export async function runForm(): Promise<void> {
  const form = useForm.getState();
  const { experiment } = useDocument.getState().single;
  const { sweep, threshold, ...flags } = editsOf(form, experiment);
  const inDocument = documentForm();
  // Keys that the form has not changed keep the way in which they were written.
  const untouched = !inDocument.suggested && sameJson(keysOf(inDocument, experiment), { sweep, threshold });
  const edits: JsonObject = untouched ? flags : { sweep, threshold, ...flags };
  const path = Object.keys(edits).at(0);
  if (path && !edit(path, edits[path], edits)) throw new Error(useDocument.getState().refusal?.message);
  // The form is changed only if it must be, since any change has all its points checked again.
  if (form.suggested) useForm.setState({ suggested: false });
  await startRun({ text: useDocument.getState().text });
}

/** Runs a run's own experiment with another sweep, whatever the document has become. */
export async function runFiner(run: OpenRun, sweep: Json): Promise<void> {
  const name = `${(runInfo(run.id)?.name ?? 'sweep').replace(/ finer( \d+)?$/, '')} finer.json`;
  await startRun({ text: editText(run.text, 'sweep', sweep), name, inputsOf: run.id });
}
