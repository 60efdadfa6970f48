/** Reads values that vary along a cell: formulas in its distance, diameter and area. */
import type { UnitContext } from '../formula/dimensions';
import { InputError } from '../problem';
import { unitOf } from '../units';
import { ALONG_A_CELL, type Json, type NumberField } from './fields';
import { readAmount, type Amount } from './quantity';

const isAlongCell = (name: string, units: UnitContext): boolean =>
  Object.hasOwn(ALONG_A_CELL, name) && !units.isParameter(name);

export const isGradedFormula = (raw: Json | undefined, units: UnitContext): raw is string =>
  typeof raw === 'string' && (raw.match(/\w+/g) ?? []).some((name) => isAlongCell(name, units));

/** People write both `exp(distance/300)` and `exp(distance/300 um)`, so a length may be plain or have its unit. */
export function readGradedFormula(field: NumberField, text: string, path: string, units: UnitContext): Amount {
  const readWith = (unitAlong: (name: string) => string): Amount =>
    readAmount(field, text, path, {
      ...units,
      unitOfName: (name) => (isAlongCell(name, units) ? unitOf(unitAlong(name)) : units.unitOfName(name)),
    });
  try {
    return readWith(() => '');
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return readWith((name) => ALONG_A_CELL[name]);
  }
}
