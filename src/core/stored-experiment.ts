/** Experiments that an earlier release stored with its results. */
import { SUMMARY_FILE } from './experiment/model';
import { InputError } from './problem';
import { isObject, ownValue, type Field, type Json } from './schema/fields';
import { expectObject } from './schema/reader';
import { childFields, fill, valueAt } from './schema/tree';
import type { Inputs } from './experiment/inputs';
import { modelOf, moduleOf, readExperiment } from './models';

function normalised(field: Field, value: Json | undefined): Json | undefined {
  if (!isObject(value) || field.type === 'raw') return value;
  const fields = childFields(field, value);
  // The order of a record's entries has a meaning: a later region lies over an earlier one.
  const keys = field.type === 'record' ? Object.keys(value) : Object.keys(value).sort();
  return Object.fromEntries(
    keys.map((key) => {
      const child = ownValue(fields, key);
      return [key, child ? normalised(child, value[key]) : value[key]];
    }),
  );
}

/** A form in which the copies that two releases make of one experiment are equal. */
export function normalForm(stored: Json | undefined): Json | undefined {
  const given = expectObject(stored, '');
  const { schema } = modelOf(given);
  return normalised(schema, fill(schema, moduleOf(given).withoutFormerDefaults?.(given) ?? given));
}

function withoutKey(value: Json, [key, ...rest]: string[]): Json {
  if (!isObject(value)) return value;
  const { [key]: child, ...others } = value;
  return rest.length > 0 && child !== undefined ? { ...value, [key]: withoutKey(child, rest) } : others;
}

/** Removes the value at a path, or else its nearest ancestor that exists. Gives undefined if there is none. */
function withoutPart(stored: Json, path: string): Json | undefined {
  for (const keys = path.split('.'); keys.length > 0; keys.pop()) {
    const parent = keys.length > 1 ? valueAt(stored, keys.slice(0, -1).join('.')) : stored;
    if (isObject(parent) && valueAt(stored, keys.join('.')) !== undefined) return withoutKey(stored, keys);
  }
  return undefined;
}

/** A summary has the swept values of every point, so it can stand in for any sweep. */
const SWEEP_OF_SUMMARY = { points: { file: SUMMARY_FILE } };

function withSummarySweep(stored: Json): Json | undefined {
  return isObject(stored) && stored.sweep !== SWEEP_OF_SUMMARY ? { ...stored, sweep: SWEEP_OF_SUMMARY } : undefined;
}

/**
 * Gives a stored experiment without the parts that this release refuses. The result is enough to name the axes and
 * columns of its results, and must never be run. `inputs` should have the run's summary. If no removal helps, this
 * throws the first error.
 */
export function readablePart(stored: Json, inputs: Inputs): Json {
  let first: unknown;
  for (let part: Json | undefined = stored; part !== undefined;) {
    try {
      readExperiment(part, inputs);
      return part;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      first ??= error;
      const [{ path }] = error.problems;
      part = path.split('.')[0] === 'sweep' ? withSummarySweep(part) : withoutPart(part, path);
    }
  }
  throw first;
}
