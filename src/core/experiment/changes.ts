/** Reads the `changes` key, which gives paths new values at given steps. */
import { formatCount } from '../format';
import { quote, refuse, type Problem } from '../problem';
import { isObject, type Json, type Quantity } from '../schema/fields';
import { readEach, expectObject, SchemaReader, refuseUnknownKeys } from '../schema/reader';
import { isGradedFormula } from '../schema/graded';
import { isSpatialFormula } from '../schema/spatial';
import { MAX_STEPS } from './common-keys';
import type { Change } from './data';
import type { Experiment } from './experiment';
import { amountInFile, numberFieldAt, readOverride, type BaseExperiment } from './overrides';
import { dependenciesOf, Scope } from './scope';
import { MAX_SETUPS } from './launch-groups';

type Quantities = Experiment['quantities'];

function readChangedValue(
  base: BaseExperiment,
  quantities: Quantities,
  path: string,
  raw: Json | undefined,
  errorPath: string,
): Quantity {
  const field = numberFieldAt(base, path, errorPath);
  const original = quantities.get(path);
  const fixed = field.structural
    ? path
    : [...quantities.values()].find((other) => other.field.structural && dependenciesOf(quantities, other).has(path))
        ?.path;
  if (fixed) refuse(errorPath, `${fixed} sets the size or length of the run, and cannot change during it.`);
  if (!original) refuse(errorPath, `Give ${path} a value in the file before changing it.`);

  let changed: Quantity;
  if (isObject(raw) && field.spatial) refuse(errorPath, 'A change cannot read a file. Give a value or a formula.');
  if (isObject(raw) || (field.spatial && isSpatialFormula(raw)) || (field.graded && isGradedFormula(raw, base.units))) {
    changed = { ...new SchemaReader(base.units).read(field, raw, errorPath), path };
  } else {
    const { formula, unit } = readOverride(base, field, amountInFile(base, path, field), raw, errorPath);
    if (path.startsWith('parameters.') && formula.kind !== 'number')
      refuse(errorPath, 'Change a parameter to a fixed value.');
    changed = { path, field, unit, source: { kind: 'formula', formula } };
  }
  if (changed.unit !== original.unit)
    refuse(errorPath, `Give this as the same kind of quantity as the file does (${original.unit || 'no unit'}).`);
  return changed;
}

export function readChanges(base: BaseExperiment, quantities: Quantities): Change[] {
  const given = base.filled.changes ?? [];
  if (!Array.isArray(given)) refuse('changes', `Expected a list of {step, set}, but found ${quote(given)}.`);
  if (given.length >= MAX_SETUPS)
    refuse('changes', `There are ${formatCount(given.length)} changes. The limit is ${formatCount(MAX_SETUPS - 1)}.`);
  const changes = readEach(given.entries(), ([i, raw]) => {
    const at = `changes.${i}`;
    const change = expectObject(raw, at);
    refuseUnknownKeys(change, ['step', 'set'], at);
    const { step } = change;
    if (typeof step !== 'number' || !Number.isInteger(step) || step < 0 || step > MAX_STEPS) {
      refuse(`${at}.step`, `Expected a whole number of steps from 0, but found ${quote(step)}.`);
    }
    const values = readEach(Object.entries(expectObject(change.set, `${at}.set`)), ([path, value]) =>
      readChangedValue(base, quantities, path, value, `${at}.set.${path}`),
    );
    return { step, values: new Map(values.map((value) => [value.path, value])) };
  });
  return changes.sort((a, b) => a.step - b.step);
}

/** Warns of changes that will not do what they seem to. `steps` is the length of the longest point. */
export function changeWarnings(experiment: Experiment, steps: number): Problem[] {
  const { changes, settings } = experiment;
  if (changes.length === 0) return [];
  const warn = (message: string): Problem[] => [{ path: 'changes', message }];
  const initial = changes
    .flatMap(({ step, values }) => (step > 0 ? [...values.values()] : []))
    .find(({ field }) => field.initial);
  if (initial) return warn(`${initial.path} acts at time 0 only, so changing it later has no effect.`);
  if (changes.some(({ step }) => step > steps)) return warn(`The run ends at step ${steps}, before its last change.`);
  if (settings.dt && new Scope(experiment).isConstant(settings.dt)) return [];
  return warn('Changes are placed by step, so their times move with dt. Give one fixed dt.');
}
