/** The open experiment. Its text is the truth, and is always valid: an edit that would break it is refused. */
import { create } from 'zustand';
import { EXAMPLES } from '../../core/examples';
import { editText } from '../../core/experiment/edit';
import type { Axis } from '../../core/experiment/experiment';
import { amountText, loadExperiment, type Loaded } from '../../core/experiment/load';
import { parseSource } from '../../core/experiment/source';
import { InputError, type Problem } from '../../core/problem';
import type { Json } from '../../core/schema/fields';
import { valueAt } from '../../core/schema/tree';

interface Reading {
  text: string;
  /** As written, with no defaults. */
  json: Json;
  /** The experiment without its sweep: what the live view runs. */
  single: Loaded & { text: string };
  /** The file's own values do not run, so the sweep's first point stands in. */
  needsSweep: boolean;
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

/** Without `lenient`, the file's own values must agree with each other even where its sweep replaces them. */
function read(text: string, lenient: boolean): Reading {
  const whole = loadExperiment(text);
  const { axes, filled } = whole.experiment;
  const json = parseSource(text).value;
  const withFirstValues = (of: Axis[]): Reading['single'] => {
    const first = of.reduce(
      (edited, { path, values, unit }) => editText(edited, path, amountText(values[0], unit)),
      editText(text, 'sweep', undefined),
    );
    return { ...loadExperiment(first), text: first };
  };
  if (axes.length === 0) return { text, json, needsSweep: false, single: { ...whole, text } };
  try {
    return {
      text,
      json,
      needsSweep: false,
      single: withFirstValues(axes.filter(({ path }) => valueAt(filled, path) === undefined)),
    };
  } catch (error) {
    if (!lenient) throw error;
    return { text, json, needsSweep: true, single: withFirstValues(axes) };
  }
}

const fresh = (name: string, text: string, hasFile: boolean) => ({
  ...read(text, true),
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
    const { text, needsSweep } = useDocument.getState();
    useDocument.setState({ ...read(editText(text, path, value), needsSweep), refusal: undefined });
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [problem] = error.problems;
    const broken = value === undefined && problem.path.endsWith('.target');
    const elsewhere = problem.path.startsWith('sweep')
      ? 'This would break the sweep; change or remove that in its tab'
      : problem.path;
    if (broken) refuseEdit(path, `${problem.path} still names it. Change or remove that first.`);
    else refuseEdit(path, problem.path === path ? problem.message : `${elsewhere}: ${problem.message}`);
    return false;
  }
}

export function refuseEdit(path: string, message: string): void {
  useDocument.setState({ refusal: { path, message } });
}

export function clearRefusal(): void {
  useDocument.setState({ refusal: undefined });
}
