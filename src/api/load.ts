/** Reads and checks an experiment, given as a file or as an object. */
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { LoadedText, Setting } from '../core/experiment/load';
import { nodeNounOf } from '../core/experiment/model';
import { NPY } from '../core/files/binary/npy';
import { loadExperiment } from '../core/models';
import {
  describeProblem,
  InputError,
  messageOf,
  quote,
  refuse,
  refuseSource,
  suggest,
  type Problem,
} from '../core/problem';
import { product } from '../core/product';
import type { Json } from '../core/schema/fields';
import { readExperimentFile } from '../engine/store/inputs/experiment';
import { inputsAt, type InputSources } from '../engine/store/inputs/disk';
import { outsidePath } from '../engine/store/inputs/outside';
import { orNothing } from '../engine/store/owner';
import { typed } from './errors';
import { checkOptions, LOAD_OPTIONS, type LoadOptions, type NdArray } from './options';

/**
 * An experiment that has passed every check, with its data files as they were then. Any call takes it in place of a
 * path or an object.
 */
export class CheckedExperiment {
  /** @internal */
  constructor(
    /** @internal */
    readonly loaded: LoadedText,
    /** @internal */
    readonly sources: InputSources,
    /** @internal The folder in which a data file that is named later is looked for. */
    readonly folder: string,
    /** Absent for an experiment that was given as an object. */
    readonly file: string | undefined,
    /** The data files that it reads from outside its own folder. A folder of results holds copies of them. */
    readonly outsideFiles: string[],
  ) {}

  /** The number of sweep points; 1 without a sweep. */
  get points(): number {
    return this.loaded.experiment.points;
  }

  /** What its nodes are called: `cell`, `compartment` or `point`. */
  get nodeName(): string {
    return nodeNounOf(this.loaded.experiment);
  }

  get warnings(): string[] {
    return this.loaded.warnings.map((warning) => describeProblem(warning, this.file));
  }

  /** @internal Devices read a file by its path. One that has changed since it was checked goes to them as bytes. */
  currentSources(): InputSources {
    const onDisk = inputsAt(this.sources);
    const current = Object.entries(this.sources).map(([name, source]) => {
      const then = orNothing(() => this.loaded.experiment.inputs.read(name));
      const now = orNothing(() => onDisk.read(name));
      const isSame = now === then || (now && then && Buffer.compare(now, then) === 0);
      return [name, isSame ? source : (then ?? source)] as const;
    });
    return Object.fromEntries(current);
  }
}

/** The path of an experiment file, or the same contents as an object. */
export type ExperimentInput = string | URL | object;

/** JSON has no typed arrays, and would turn NaN into null without a word. */
function asJson(key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return Number(value);
  if (value instanceof Promise) refuse(key, 'This is a promise. Put "await" before the call that gave it.');
  if (ArrayBuffer.isView(value)) return Array.from(value as Float64Array);
  const isPlain = typeof value !== 'object' || value === null || !(Symbol.iterator in value) || Array.isArray(value);
  if (!isPlain || typeof value === 'function') refuse(key, 'Expected a number, text, a list or a plain object.');
  if (typeof value === 'number' && !Number.isFinite(value))
    refuse(key, `Expected a finite number, but found ${value}.`);
  return value;
}

/** An error names the whole path of its value, which `root` begins. */
function jsonText(value: unknown, root = ''): string {
  const paths = new Map<unknown, string>();
  function replace(this: unknown, key: string, child: unknown): unknown {
    const path = [paths.get(this) ?? root, key].filter(Boolean).join('.');
    const json = asJson(path, child);
    if (typeof json === 'object') paths.set(json, path);
    return json;
  }
  try {
    return JSON.stringify(value ?? null, replace);
  } catch (error) {
    if (error instanceof InputError) throw error;
    return refuse(root, `This cannot be read as JSON: ${messageOf(error).split('\n')[0]}.`);
  }
}

export const settingOf = (path: string, value: unknown, source: string): Setting => ({
  path,
  value: JSON.parse(jsonText(value, path)) as Json,
  source,
});

function bytesOf(name: string, file: unknown): Uint8Array {
  // A parsed file is remembered by its array, which the caller may change before the next call.
  if (file instanceof Uint8Array) return new Uint8Array(file);
  const { data, shape } = (file ?? {}) as Partial<NdArray<ArrayLike<number>>>;
  if (!data || !Array.isArray(shape) || !shape.every(Number.isInteger) || product(shape) !== data.length)
    refuseSource('files', `Give ${quote(name)} as bytes, or as {data, shape} with as many values as the shape has.`);
  const values = data instanceof Float32Array || data instanceof Float64Array ? data : Float64Array.from(data, Number);
  const header = NPY.writeHeader(shape, values instanceof Float32Array ? 'f32' : 'f64');
  return Buffer.concat([header, new Uint8Array(values.buffer, values.byteOffset, values.byteLength)]);
}

/** An object has no lines. */
const withoutLine = ({ path, message, source }: Problem): Problem => ({ path, message, ...(source && { source }) });

/** `settings` come after those of `options.set`. */
export async function loadWithSettings(
  experiment: ExperimentInput,
  { set = {}, folder, files = {} }: LoadOptions,
  settings: Setting[] = [],
): Promise<CheckedExperiment> {
  const given = [...Object.entries(set).map(([path, value]) => settingOf(path, value, 'set')), ...settings];
  const inputs: InputSources = Object.fromEntries(
    Object.entries(files).map(([name, each]) => [name, bytesOf(name, each)]),
  );
  const offered = Object.keys(files);
  if (experiment instanceof CheckedExperiment) {
    if (given.length + offered.length === 0) return experiment;
    // In the filled experiment, the values of a preset or a material would outlast a setting that names another.
    const text = JSON.stringify(experiment.loaded.written);
    return loadText(text, given, { ...experiment.currentSources(), ...inputs }, offered, folder ?? experiment.folder);
  }
  if (typeof experiment !== 'string' && !(experiment instanceof URL))
    return loadText(jsonText(experiment), given, inputs, offered, folder);
  if (experiment instanceof URL && experiment.protocol !== 'file:')
    refuseSource(experiment.href, 'Only a file: URL can be read. Save the experiment as a file.');
  const file = typeof experiment === 'string' ? experiment : fileURLToPath(experiment);
  const text = await readExperimentFile(file).catch((error: unknown) => Promise.reject(typed(error, file)));
  return loadText(text, given, inputs, offered, folder ?? dirname(file), file);
}

/** `offered` has the names of the files that this call brought. */
function loadText(
  text: string,
  settings: Setting[],
  given: InputSources,
  offered: string[],
  folder = '.',
  file?: string,
) {
  const found = new Map<string, string>();
  const locate = (name: string): string => {
    const path = resolve(folder, name);
    found.set(name, path);
    return path;
  };
  try {
    const loaded = loadExperiment(text, settings, inputsAt(given, locate));
    const named = [...loaded.experiment.files.values()];
    // A mistyped name would let a file on disk stand in for the caller's data.
    const unused = offered
      .filter((name) => !named.includes(name))
      .map((name) => ({
        source: 'files',
        path: '',
        message: `The experiment does not read ${quote(name)}. ${named.length > 0 ? suggest(name, named) : ''}`.trim(),
      }));
    const warnings = [...(file ? loaded.warnings : loaded.warnings.map(withoutLine)), ...unused];
    const outside = file ? [...found.values()].flatMap((path) => outsidePath(file, path) ?? []) : [];
    const inputs = { ...given, ...Object.fromEntries(found) };
    return new CheckedExperiment({ ...loaded, warnings }, inputs, resolve(folder), file, [...new Set(outside)]);
  } catch (error) {
    throw !file && error instanceof InputError ? new InputError(error.problems.map(withoutLine)) : typed(error, file);
  }
}

/** Checks an experiment and reads its data files, without running it. Throws an `InputError` that lists its problems. */
export async function check(experiment: ExperimentInput, options: LoadOptions = {}): Promise<CheckedExperiment> {
  checkOptions(options, LOAD_OPTIONS);
  return loadWithSettings(experiment, options);
}

/** A list of values for each dotted path. The n-th point takes the n-th value of each. */
export type Points = Record<string, ArrayLike<number | string>>;

const isList = (value: unknown): boolean => Array.isArray(value) || ArrayBuffer.isView(value);
const WITHIN_POINTS = /^sweep\.points(?:\.|$)/;

/** Loads an experiment with `points` in place of its sweep. Their problems are named as the caller wrote them. */
export async function loadWithPoints(
  experiment: ExperimentInput,
  points: Points,
  options: LoadOptions,
): Promise<CheckedExperiment> {
  if (isList(points) || !Object.values(Object(points) as Points).some(isList))
    refuseSource('points', 'Give a list of values for each path: {"stimuli.drive.amplitude": [5, 10]}.');
  try {
    return await loadWithSettings(experiment, options, [settingOf('sweep', { points }, 'points')]);
  } catch (error) {
    if (!(error instanceof InputError && error.problems.every(({ path }) => WITHIN_POINTS.test(path)))) throw error;
    throw new InputError(
      error.problems.map(({ path, message }) => ({ source: 'points', path: path.replace(WITHIN_POINTS, ''), message })),
    );
  }
}
