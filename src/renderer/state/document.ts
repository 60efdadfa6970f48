/** The open experiment. Its text is the truth, and is always valid: an edit that would break it is refused. */
import { create } from 'zustand';
import { EXAMPLES } from '../../core/examples';
import { editText } from '../../core/experiment/edit';
import { loadExperiment, type Loaded } from '../../core/experiment/load';
import { parseSource } from '../../core/experiment/source';
import { InputError, type Problem } from '../../core/problem';
import type { Json } from '../../core/schema/fields';

interface Reading {
  text: string;
  /** As written, with no defaults. */
  json: Json;
  /** The experiment without its sweep: what the live view runs. */
  single: Loaded & { text: string };
}

interface DocumentState extends Reading {
  name: string;
  /** Whether it came from a file, or has been saved to one. */
  hasFile: boolean;
  savedText: string;
  /** Raised each time another experiment is opened. */
  generation: number;
  /** Why the last edit was refused, and at which field it was made. */
  refusal?: Problem;
}

function read(text: string): Reading {
  const whole = loadExperiment(text);
  const { axes } = whole.experiment;
  const json = parseSource(text).value;
  if (axes.length === 0) return { text, json, single: { ...whole, text } };
  const unswept = editText(text, 'sweep', undefined);
  try {
    return { text, json, single: { ...loadExperiment(unswept), text: unswept } };
  } catch {
    // The file leaves a value to its sweep, so the first point stands in.
    const first = axes.reduce(
      (edited, { path, values, unit }) => editText(edited, path, unit ? `${values[0]} ${unit}` : values[0]),
      unswept,
    );
    return { text, json, single: { ...loadExperiment(first), text: first } };
  }
}

const fresh = (name: string, text: string, hasFile: boolean) => ({
  ...read(text),
  name,
  hasFile,
  savedText: text,
  refusal: undefined,
});

export const useDocument = create<DocumentState>(() => ({
  ...fresh(`${EXAMPLES[0].name}.json`, EXAMPLES[0].text, false),
  generation: 0,
}));

export function replaceDocument(name: string, text: string, hasFile: boolean): void {
  useDocument.setState(({ generation }) => ({ ...fresh(name, text, hasFile), generation: generation + 1 }));
}

/** Sets a value, or removes it. Returns whether the edit was taken. */
export function edit(path: string, value: Json | undefined): boolean {
  try {
    useDocument.setState({ ...read(editText(useDocument.getState().text, path, value)), refusal: undefined });
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [problem] = error.problems;
    const elsewhere = problem.path.startsWith('sweep')
      ? 'This would break the sweep; change or remove that in its tab'
      : problem.path;
    refuseEdit(path, problem.path === path ? problem.message : `${elsewhere}: ${problem.message}`);
    return false;
  }
}

export function refuseEdit(path: string, message: string): void {
  useDocument.setState({ refusal: { path, message } });
}

export function clearRefusal(): void {
  useDocument.setState({ refusal: undefined });
}
