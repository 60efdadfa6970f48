/** Reads values that vary in space: formulas in x, y and z, and arrays from files. */
import type { UnitContext } from '../formula/dimensions';
import { parseFormula } from '../formula/parse';
import { FormulaError, number, rewrite, type Formula } from '../formula/tree';
import { quote, refuse } from '../problem';
import { asciiUnits, kindOf, parseUnit, sameDimension, shiftDecimal, unitOf } from '../units';
import { ARRAY_LAYOUT_FIELDS, arrayLayout } from './data-file';
import { AXES, type Field, type Json, type NumberField, type Quantity, type ValueOf } from './fields';
import { withFormulaErrors } from './quantity';

export const ARRAY_FILE_FIELDS = {
  file: { type: 'file', label: 'File', help: 'An .npy, CSV or raw file, with one value for each grid point.' },
  unit: { type: 'name', label: 'Unit', help: 'The unit of the values.', absent: "the key's own" },
  ...ARRAY_LAYOUT_FIELDS,
} as const satisfies Record<string, Field>;

export type ArrayFile = ValueOf<{ fields: typeof ARRAY_FILE_FIELDS }>;

export function arrayFileSource(field: NumberField, given: ArrayFile, path: string): Quantity['source'] {
  const { file, unit: text = field.units[0] } = given;
  const unit = parseUnit(asciiUnits(text));
  const wanted = unitOf(field.units[0]);
  if (!unit || !sameDimension(unit, wanted))
    refuse(`${path}.unit`, `${quote(text)} is not the unit of ${kindOf(wanted)}, such as "${field.units[0]}".`);
  return { kind: 'file', file, layout: arrayLayout(given, path), scale: 10 ** (unit.power - wanted.power) };
}

export const isSpatialFormula = (raw: Json | undefined): raw is string =>
  typeof raw === 'string' && /(?<![\w.])[xyz](?!\w)/.test(raw);

/**
 * People write `1500 + 0.6*y`, whose constants have no units, so dimensions are not checked here. Coordinates are in
 * metres, and a number with a unit is brought to the default unit of its kind.
 */
export function readSpatialFormula(field: NumberField, text: string, path: string, units: UnitContext): Formula {
  const axes = AXES.slice(0, field.spatial);
  return withFormulaErrors(path, text, () =>
    rewrite(parseFormula(text), (node) => {
      if (node.kind === 'name' && !axes.includes(node.name)) {
        if (AXES.includes(node.name)) throw new FormulaError(`The grid has no ${node.name} axis.`);
        units.unitOfName(node.name);
      }
      if (node.kind !== 'number' || !node.unit) return node;
      const unit = unitOf(node.unit);
      const standard = units.defaultUnits.map(unitOf).find((option) => sameDimension(option, unit));
      return number(shiftDecimal(node.value, unit.power - (standard?.power ?? 0)));
    }),
  );
}
