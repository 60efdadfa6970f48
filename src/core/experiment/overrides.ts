/** Values that replace the file's own: those of sweeps, `changes` and `--set`. */
import type { UnitContext } from '../formula/dimensions';
import { InputError, quote, refuse } from '../problem';
import { isObject, type Json, type JsonObject, type NumberField, type ObjectField } from '../schema/fields';
import { readAmount, type Amount } from '../schema/quantity';
import { fieldAt, valueAt } from '../schema/tree';

/** The file that is being overridden. */
export interface BaseExperiment {
  schema: ObjectField;
  filled: JsonObject;
  units: UnitContext;
}

/** Whether two paths set the same thing: one lies within the other, or both give the length of the run. */
export function overlap(a: string, b: string): boolean {
  const isLength = (path: string): boolean => path === 'duration' || path === 'steps';
  return `${a}.`.startsWith(`${b}.`) || b.startsWith(`${a}.`) || (isLength(a) && isLength(b));
}

export function numberFieldAt({ schema, filled }: BaseExperiment, path: string, errorPath: string): NumberField {
  const field = fieldAt(schema, filled, path, errorPath);
  if (field.type === 'number') return field;
  if (field.type === 'choice')
    refuse(
      errorPath,
      `${path} is a choice, and only numbers can be swept or changed. Run once for each, as with --set ${path}=${field.options[0]}.`,
    );
  return refuse(
    errorPath,
    `${path} is not a number. Name ${field.type === 'tuple' ? `one of its entries, such as ${path}.0` : 'a numeric key'}.`,
  );
}

/** Reads the file's own value at a path, if it has a valid one. For a spread this is its first part, such as `from`. */
export function amountInFile(base: BaseExperiment, path: string, field: NumberField): Amount | undefined {
  const raw = valueAt(base.filled, path);
  try {
    return readAmount(field, isObject(raw) ? (raw.from ?? raw.min ?? raw.mean) : raw, path, base.units);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Reads a value that stands in for `original`. A bare number is refused where it could mean two things. */
export function readOverride(
  base: BaseExperiment,
  field: NumberField,
  original: Amount | undefined,
  raw: Json | undefined,
  errorPath: string,
): Amount {
  const amount = readAmount(field, raw, errorPath, base.units);
  if (!amount.bare || !original) return amount;
  if (original.otherUnit) {
    refuse(
      errorPath,
      `The file gives this value in ${original.otherUnit}, so the bare number ${quote(raw)} is ambiguous. ` +
        `Add the unit, as in "${quote(raw).replaceAll('"', '')} ${original.otherUnit}".`,
    );
  }
  return { ...amount, unit: original.unit };
}
