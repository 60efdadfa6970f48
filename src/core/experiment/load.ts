/** Reads and checks an experiment, from its text or its JSON. */
import type { Model } from './model';
import { describeProblem, InputError, refuse, type Problem } from '../problem';
import { isObject, joinPath, sameJson, type Field, type Json, type JsonObject } from '../schema/fields';
import { expectObject, SchemaReader } from '../schema/reader';
import { isGradedFormula } from '../schema/graded';
import { isSpatialFormula } from '../schema/spatial';
import { childFields, childOf, fieldAt, fill, valueAt, withValue } from '../schema/tree';
import { changeWarnings, readChanges } from './changes';
import type { CommonSettings } from './common-keys';
import type { Experiment } from './experiment';
import { NO_INPUTS, type Inputs } from './inputs';
import { amountInFile, overlap, readOverride, type BaseExperiment } from './overrides';
import { parameterUnits } from './parameters';
import { launchGroupsOf, resourceWarnings, type LaunchGroup } from './launch-groups';
import { parseSource } from './source';
import { readSweep, sweepFiles } from './sweep';
import { readSearchedSpan, readThreshold } from './threshold';
import { envelopeOf } from './trials';
import { unusedAxes } from './unused';

/** Finds the model that a file is written for. */
export type ModelOf = (raw: JsonObject) => Model;

export interface Loaded {
  experiment: Experiment;
  launchGroups: LaunchGroup[];
  warnings: Problem[];
}

export interface LoadedText extends Loaded {
  /** The experiment with its settings applied, but before defaults, presets and materials are filled in. */
  written: Json | undefined;
}

/** A value given outside the file. `source` names where, for messages. */
export interface Setting {
  path: string;
  value: Json;
  source: string;
}

function baseOf(model: Model, raw: Json | undefined, inputs: Inputs): BaseExperiment {
  // `$schema` is dropped: only editors read it, and its relative path would be wrong in the copy beside the results.
  const { $schema, ...given } = expectObject(raw, '');
  if ($schema !== undefined && typeof $schema !== 'string') refuse('$schema', "Expected a file's name in quotes.");
  const expanded = model.expand?.(given, inputs) ?? given;
  const schema = model.schemaFor?.(expanded, inputs) ?? model.schema;
  const filled = expectObject(fill(schema, expanded), '');
  return { schema, filled, units: parameterUnits(model, filled) };
}

/** Gives a unit to a bare number or formula. */
export function amountText(value: Json, unit: string): Json {
  if (unit && typeof value === 'string') return `(${value}) * 1 ${unit}`;
  return unit && typeof value === 'number' ? `${value} ${unit}` : value;
}

/** `duration` and `steps` say the same thing, so setting one drops the other. */
export function withSetting(
  model: Model,
  raw: Json | undefined,
  path: string,
  value: Json | undefined,
): Json | undefined {
  const rival = value !== undefined && (path === 'steps' ? 'duration' : path === 'duration' && 'steps');
  return withValue(
    model.schema,
    rival ? withValue(model.schema, raw, [rival], undefined) : raw,
    path.split('.'),
    value,
  );
}

/**
 * Whether a setting may add a key to this field: a `kind`, say, or a new entry. The key is checked with the rest of the
 * file.
 */
const takesNewKeys = (field: Field): boolean =>
  field.type === 'number'
    ? field.varies === true || field.spatial !== undefined
    : ['object', 'record', 'variant', 'raw'].includes(field.type);

/** Refuses a path that would set nothing. */
function checkSettable({ schema, filled }: BaseExperiment, path: string): void {
  const [, parent, key] = /^(.+)\.([^.]*)$/s.exec(path) ?? [];
  if (!parent) return;
  if (!takesNewKeys(fieldAt(schema, filled, parent, path))) fieldAt(schema, filled, path);
  const list = valueAt(filled, parent);
  if (Array.isArray(list) && !(/^\d+$/.test(key) && Number(key) <= list.length))
    refuse(path, `${parent} is a list. Name an entry by its number from 0, or give the whole list as JSON.`);
}

function applySetting(
  modelOf: ModelOf,
  raw: Json | undefined,
  { path, value }: Setting,
  inputs: Inputs,
): Json | undefined {
  const model = modelOf(expectObject(raw, ''));
  // An empty object drops a search, as it does a sweep.
  if (path === 'threshold' && sameJson(value, {})) return withSetting(model, raw, path, undefined);
  const base = baseOf(model, raw, inputs);
  checkSettable(base, path);
  const field = numberFieldOrNone(base, path);
  const varies = field?.spatial ? isSpatialFormula(value) : field?.graded && isGradedFormula(value, base.units);
  if (!field || isObject(value) || varies) return withSetting(model, raw, path, value);
  const { unit, bare } = readOverride(base, field, amountInFile(base, path, field), value, path);
  return withSetting(model, raw, path, bare && unit !== field.units[0] ? amountText(value, unit) : value);
}

function numberFieldOrNone({ schema, filled }: BaseExperiment, path: string) {
  try {
    const field = fieldAt(schema, filled, path);
    return field.type === 'number' ? field : undefined;
  } catch {
    return undefined;
  }
}

/** Reads an experiment from plain JSON. `launchGroupsOf` checks its points. */
export function readWith(modelOf: ModelOf, raw: Json | undefined, inputs = NO_INPUTS): Experiment {
  const general = modelOf(expectObject(raw, ''));
  const base = baseOf(general, raw, inputs);
  const model = base.schema === general.schema ? general : { ...general, schema: base.schema };
  const { axes, points } = readSweep(base, inputs);
  const span = readSearchedSpan(base, axes);
  // A swept or searched key reads as its first value, so that it exists even where the file leaves it out.
  const firstPoint = [...axes, ...(span ? [span] : [])].reduce<Json | undefined>(
    (json, { path, values, unit }) => withSetting(model, json, path, amountText(values[0], unit)),
    base.filled,
  );
  const { filled, units } = baseOf(general, firstPoint, inputs);
  const reader = new SchemaReader(units);
  const settings = reader.read(model.schema, filled, '') as unknown as CommonSettings;
  const { quantities } = reader;
  const files = new Map([...reader.files, ...sweepFiles(base.filled.sweep)]);
  const changes = readChanges(base, quantities);
  const experiment = { model, settings, filled: base.filled, quantities, files, inputs, axes, points, changes };
  return span ? { ...experiment, study: readThreshold(base, span, experiment) } : experiment;
}

/**
 * Lists the data files that an experiment names, by the path of their keys. No file is read, and nothing is checked.
 */
export function filesNamedWith(modelOf: ModelOf, raw: Json | undefined): Map<string, string> {
  const within = (field: Field, value: Json | undefined, path: string): [string, string][] => {
    if (field.type === 'file' && typeof value === 'string') return [[path, value]];
    if (typeof value !== 'object') return [];
    return Object.entries(childFields(field, value)).flatMap(([key, child]) =>
      within(child, childOf(value, key), joinPath(path, key)),
    );
  };
  const { schema } = modelOf(expectObject(raw, ''));
  return new Map([...within(schema, fill(schema, raw), ''), ...sweepFiles(childOf(raw, 'sweep'))]);
}

/** A warning for each setting that the sweep or the search replaces at every point. */
function overruled({ axes, study }: Experiment, settings: Setting[]): Problem[] {
  const setBy = (varied: { path: string }[], message: string): Problem[] =>
    settings
      .filter(({ path }) => varied.some((each) => overlap(each.path, path) && !each.path.startsWith(`${path}.`)))
      .map(({ path }) => ({ path, message }));
  return [
    ...setBy(axes, 'The sweep sets this too, and wins. To drop the sweep, add --set sweep={}.'),
    ...setBy(study?.sought ?? [], 'The threshold search sets this too, and wins. To drop it, add --set threshold={}.'),
  ];
}

/** Reads and checks an experiment's text. Throws an `InputError` whose problems carry their lines. */
export function loadWith(
  modelOf: ModelOf,
  text: string,
  settings: Setting[] = [],
  inputs: Inputs = NO_INPUTS,
): LoadedText {
  const source = parseSource(text);
  const locate = (problem: Problem): Problem => {
    const setting = settings.find(({ path }) => `${problem.path}.`.startsWith(`${path}.`));
    return setting ? { ...problem, source: setting.source } : source.locate(problem);
  };
  const distinct = (problems: Problem[]): Problem[] => [
    ...new Map(problems.map((problem) => [describeProblem(problem), problem])).values(),
  ];
  try {
    const raw = settings.reduce<Json | undefined>(
      (json, setting) => applySetting(modelOf, json, setting, inputs),
      source.value,
    );
    const experiment = readWith(modelOf, raw, inputs);
    const launchGroups = launchGroupsOf(experiment);
    const steps = launchGroups.reduce((most, { resources }) => Math.max(most, resources.steps), 0);
    const all = [
      ...(experiment.model.importWarnings?.(expectObject(raw, ''), experiment) ?? []),
      ...resourceWarnings(launchGroups),
      ...changeWarnings(experiment, steps),
      ...unusedAxes(envelopeOf(experiment)),
      ...overruled(experiment, settings),
    ];
    return { experiment, launchGroups, warnings: all.map(locate), written: raw };
  } catch (error) {
    throw error instanceof InputError ? new InputError(distinct(error.problems).map(locate)) : error;
  }
}
