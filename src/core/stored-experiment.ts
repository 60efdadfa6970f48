/** Experiments that an earlier release stored with its results. */
import { SUMMARY_FILE } from './experiment/model';
import { InputError } from './problem';
import { isObject, joinPath, own, type Field, type Json } from './schema/fields';
import { expectObject } from './schema/reader';
import { childFields, fill, valueAt } from './schema/tree';
import type { Inputs } from './experiment/inputs';
import { modelOf, readExperiment } from './models';

/** Spikewave 0.1.0 wrote these values out where the user gave none. The keys are now chosen when they are left out. */
const FORMER_DEFAULTS: Record<string, Json> = { order: 4 };

/** Spikewave 0.1.0 wrote these attenuations, in dB/cm, and their reference frequency out beside a material's name. */
const FORMER_LOSSES: Record<string, number> = {
  'soft tissue': 0.5,
  fat: 0.48,
  muscle: 1.09,
  liver: 0.5,
  brain: 0.6,
  blood: 0.2,
  bone: 6.9,
  acrylic: 1.3,
};
const FORMER_REFERENCE_FREQUENCY = 1e6;

/** Takes those two values out of a medium and its regions, wherever they only repeat the material's. */
function withoutFormerLosses(medium: Json | undefined): Json | undefined {
  if (!isObject(medium)) return medium;
  const loss = own(FORMER_LOSSES, medium.material);
  const written: Record<string, number> =
    loss === undefined ? {} : { attenuation: loss, referenceFrequency: FORMER_REFERENCE_FREQUENCY };
  const kept = Object.fromEntries(Object.entries(medium).filter(([key, value]) => value !== own(written, key)));
  if (!isObject(medium.regions)) return kept;
  const regions = Object.entries(medium.regions).map(([name, region]) => [name, withoutFormerLosses(region)] as const);
  return { ...kept, regions: Object.fromEntries(regions) };
}

function normalised(field: Field, value: Json | undefined, path: string): Json | undefined {
  if (field.default === undefined && value === own(FORMER_DEFAULTS, path)) return undefined;
  if (!isObject(value) || field.type === 'raw') return value;
  const fields = childFields(field, value);
  // The order of a record's entries has a meaning: a later region lies over an earlier one.
  const keys = field.type === 'record' ? Object.keys(value) : Object.keys(value).sort();
  return Object.fromEntries(
    keys.map((key) => {
      const child = own(fields, key);
      return [key, child ? normalised(child, value[key], joinPath(path, key)) : value[key]];
    }),
  );
}

/** A form in which the copies that two releases make of one experiment are equal. */
export function normalForm(stored: Json | undefined): Json | undefined {
  const given = expectObject(stored, '');
  const { schema } = modelOf(given);
  return normalised(schema, fill(schema, { ...given, medium: withoutFormerLosses(given.medium) }), '');
}

function withoutKey(value: Json, [key, ...rest]: string[]): Json {
  if (!isObject(value)) return value;
  const { [key]: child, ...others } = value;
  return rest.length > 0 && child !== undefined ? { ...value, [key]: withoutKey(child, rest) } : others;
}

/** Takes away what stands at a path, or else the nearest thing around it. Gives nothing if there is no such thing. */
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
 * A stored experiment without the parts that this release refuses. That is enough to name the axes and columns of its
 * results, and must never be run. `inputs` should have the run's summary. Throws the first refusal if nothing helps.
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
