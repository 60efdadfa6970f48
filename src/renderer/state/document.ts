/** The open experiment. Its text is the truth, and is always valid: an edit that would break it is refused. */
import { create } from 'zustand';
import type { InputFiles, OpenedFile, SavedFile } from '../../core/bridge/documents';
import { EXAMPLES, type Example } from '../../core/examples';
import type { Axis } from '../../core/experiment/axes';
import { inputsFrom } from '../../core/experiment/inputs';
import { amountText, type Loaded } from '../../core/experiment/load';
import { envelopeOf } from '../../core/experiment/trials';
import { editText, loadExperiment } from '../../core/models';
import { parseSource } from '../../core/experiment/source';
import { InputError, type Problem } from '../../core/problem';
import type { Json, JsonObject } from '../../core/schema/fields';
import { childOf, valueAt } from '../../core/schema/tree';

interface ParsedDocument {
  text: string;
  inputs: InputFiles;
  /** The experiment as it is written, with no defaults. */
  json: Json;
  /** The experiment without its sweep and its search: what the live view runs. */
  single: Loaded & { text: string };
  /**
   * Whether the file's own values are invalid without its sweep, so that the sweep's first point stands in for them.
   */
  needsSweep: boolean;
}

export interface Refusal extends Problem {
  /** The edit that was refused, which may be tried again with more keys. */
  tried?: { value: Json | undefined; also: JsonObject };
}

export interface OpenDocument extends ParsedDocument {
  name: string;
  /** Whether the document came from a file, or has been saved to one. */
  hasFile: boolean;
  savedText: string;
  /** Counts the experiments that have been opened. */
  opening: number;
  /** Rises whenever the views must start afresh: on opening, on a change of model, and around a replay. */
  generation: number;
  /** Why the last edit was refused, and at which field it was made. */
  refusal?: Refusal;
  /** The experiment with the last valid text of a formula that is still being typed. */
  preview?: Loaded;
  /** Why edits are refused. It is set while `single` is a replayed point, and not this text's experiment. */
  readOnlyReason?: string;
}

/** Without `lenient`, the file's own values must agree with each other even where its sweep replaces them. */
function read(text: string, inputs: InputFiles, lenient: boolean): ParsedDocument {
  const whole = loadExperiment(text, [], inputsFrom(inputs));
  const { axes, filled } = envelopeOf(whole.experiment);
  const json = parseSource(text).value;
  const withFirstValues = (of: Axis[]): ParsedDocument['single'] => {
    const first = of.reduce(
      (edited, { path, values, unit }) => editText(edited, path, amountText(values[0], unit)),
      editText(editText(text, 'sweep', undefined), 'threshold', undefined),
    );
    return { ...loadExperiment(first, [], whole.experiment.inputs), text: first };
  };
  if (axes.length === 0) return { text, inputs, json, needsSweep: false, single: { ...whole, text } };
  try {
    return {
      text,
      inputs,
      json,
      needsSweep: false,
      single: withFirstValues(axes.filter(({ path }) => valueAt(filled, path) === undefined)),
    };
  } catch (error) {
    if (!lenient) throw error;
    return { text, inputs, json, needsSweep: true, single: withFirstValues(axes) };
  }
}

const fresh = ({ name, text, inputs }: OpenedFile, hasFile: boolean) => ({
  ...read(text, inputs, true),
  name,
  hasFile,
  savedText: text,
  refusal: undefined,
  preview: undefined,
});

export const fileOf = ({ name, text, inputs }: Example): OpenedFile => ({ name: `${name}.json`, text, inputs });

export const useDocument = create<OpenDocument>(() => ({
  ...fresh(fileOf(EXAMPLES[0]), false),
  opening: 0,
  generation: 0,
}));

/** Whether another experiment was opened, or the model changed. `generation` cannot tell, since a replay raises it too. */
export const isAnotherDocument = (now: OpenDocument, before: OpenDocument): boolean =>
  now.opening !== before.opening || childOf(now.json, 'model') !== childOf(before.json, 'model');

/** The document's name without its extension. */
export const documentStem = (): string => useDocument.getState().name.replace(/\.\w+$/, '');

export function replaceDocument(file: OpenedFile, hasFile: boolean, savedText = file.text): void {
  useDocument.setState(({ opening, generation }) => ({
    ...fresh(file, hasFile),
    savedText,
    opening: opening + 1,
    generation: generation + 1,
  }));
}

/** Replaces the whole text. Throws an `InputError` if it is not valid. */
export function setText(text: string, inputs = useDocument.getState().inputs): void {
  const before = useDocument.getState();
  if (text === before.text) return;
  const reading = read(text, inputs, true);
  const generation = before.generation + Number(reading.single.experiment.model !== before.single.experiment.model);
  useDocument.setState({ ...reading, generation, refusal: undefined, preview: undefined });
}

/** `sent` is the text that was given to be saved. Saving changes it where its data files need other names. */
export function markSaved({ name, text, formerNames }: SavedFile, sent: string): void {
  const before = useDocument.getState().inputs;
  const inputs = Object.fromEntries(Object.entries(formerNames).map(([now, former]) => [now, before[former]]));
  useDocument.setState(text === sent ? { name, savedText: text, hasFile: true } : fresh({ name, text, inputs }, true));
}

/** Sets or removes a value, together with the values in `also`, by path. Returns whether the edit was accepted. */
export function edit(path: string, value: Json | undefined, also: JsonObject = {}): boolean {
  const accepted = refusing(path, value, () => {
    const { text, inputs, needsSweep } = useDocument.getState();
    const edited = Object.entries({ [path]: value, ...also }).reduce((now, entry) => editText(now, ...entry), text);
    if (edited !== text) useDocument.setState(read(edited, inputs, needsSweep));
    clearRefusal();
  });
  if (!accepted)
    useDocument.setState(({ refusal }) => ({ refusal: refusal && { ...refusal, tried: { value, also } } }));
  return accepted;
}

/** Shows what an edit would do, or why it would be refused, and leaves the experiment as it is. */
export function previewEdit(path: string, value: Json | undefined): void {
  refusing(path, value, () => {
    const { text, inputs, needsSweep } = useDocument.getState();
    useDocument.setState({ preview: read(editText(text, path, value), inputs, needsSweep).single, refusal: undefined });
  });
}

/** Words the refusal to set `path` to `value`, which caused `problem`. Undefined leaves the usual words. */
export type RefusalWording = (path: string, value: Json | undefined, problem: Problem) => string | undefined;

let modelWording: RefusalWording | undefined;

/** The models lie above this file, so their wording is handed down. */
export function wordRefusalsWith(wording: RefusalWording): void {
  modelWording = wording;
}

/** Makes a change, or records why it is refused. Returns whether it was made. */
function refusing(path: string, value: Json | undefined, change: () => void): boolean {
  const { readOnlyReason } = useDocument.getState();
  if (readOnlyReason) {
    refuseEdit(path, readOnlyReason);
    return false;
  }
  try {
    change();
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [problem] = error.problems;

    const elsewhere = problem.path.startsWith('sweep')
      ? 'This would break the sweep; change or remove that in its tab'
      : problem.path.startsWith('threshold')
        ? 'This would break the threshold search; change or remove that in the Sweep tab'
        : problem.path;
    const usual = problem.path === path ? problem.message : `${elsewhere}: ${problem.message}`;
    refuseEdit(path, modelWording?.(path, value, problem) ?? usual);
    return false;
  }
}

export function refuseEdit(path: string, message: string): void {
  useDocument.setState({ refusal: { path, message } });
}

export function clearRefusal(): void {
  useDocument.setState({ refusal: undefined, preview: undefined });
}
