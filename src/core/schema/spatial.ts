/** Reads values that vary in space: formulas in x, y and z, and arrays from files. */
import type { UnitContext } from '../formula/dimensions';
import { parseFormula } from '../formula/parse';
import { FormulaError, number, rewrite, type Formula } from '../formula/tree';
import { quote, refuse } from '../problem';
import { asciiUnits, kindOf, parseUnit, sameDimension, shiftDecimal, unitOf } from '../units';
import { ARRAY_LAYOUT_FIELDS, arrayLayout, placementFields } from './data-file';
import { AXES, type Field, type Json, type NumberField, type Quantity, type ValueOf } from './fields';
import { withFormulaErrors } from './quantity';

/** The keys that stand for a number which a file gives. */
export function arrayFileFields({ units, min, max, spatial = 1 }: NumberField) {
  const value = { type: 'number', units: units.slice(0, 1), min, max } as const;
  const stored = { type: 'number', units: [''], min: -1e30, max: 1e30 } as const;
  return {
    file: { type: 'file', label: 'File', help: 'An array: NumPy, NIfTI, SEG-Y, CSV or raw.' },
    unit: { type: 'name', label: 'Unit', help: 'The unit of the values.', absent: "the key's own" },
    ...ARRAY_LAYOUT_FIELDS,
    ...placementFields(spatial),
    outside: { ...value, label: 'Outside', help: 'The value where the grid reaches past the file.', absent: 'nowhere' },
    table: {
      type: 'list',
      label: 'Table',
      help: 'Pairs of a number in the file, such as a label or a Hounsfield unit, and the value that it stands for.',
      absent: 'the numbers themselves',
      min: 2,
      max: 1000,
      item: {
        type: 'tuple',
        label: 'Pair',
        help: 'Values are linear between pairs, and constant past the first and the last.',
        entries: [
          { ...stored, label: 'Number', help: 'As it is in the file.' },
          { ...value, label: 'Value', help: 'What it stands for.' },
        ],
      },
    },
  } as const satisfies Record<string, Field>;
}

export type ArrayFile = ValueOf<{ fields: ReturnType<typeof arrayFileFields> }>;

export function arrayFileSource(field: NumberField, given: ArrayFile, path: string): Quantity['source'] {
  const { file, unit: text = field.units[0], spacing, origin, outside } = given;
  if (given.table && given.unit)
    refuse(`${path}.unit`, 'A table gives the values. Remove this, and write units there.');
  const unit = parseUnit(asciiUnits(text));
  const wanted = unitOf(field.units[0]);
  if (!unit || !sameDimension(unit, wanted))
    refuse(`${path}.unit`, `${quote(text)} is not the unit of ${kindOf(wanted)}, such as "${field.units[0]}".`);
  const table = given.table?.map((pair) => [...pair]);
  const scale = 10 ** (unit.power - wanted.power);
  return { kind: 'file', file, layout: arrayLayout(given, path), scale, spacing, origin, table, outside };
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
