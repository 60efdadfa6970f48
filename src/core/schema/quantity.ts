/** Reads the value of a numeric key: a bare number, a number with a unit, or a formula. */
import { formatCount, formatNumber } from '../format';
import { inUnit, isPlain, measure, type UnitContext } from '../formula/dimensions';
import { functionOf } from '../formula/evaluate';
import { parseFormula } from '../formula/parse';
import { FormulaError, namesIn, nodesOf, type Formula } from '../formula/tree';
import { quote, refuse } from '../problem';
import { kindOf, NO_UNIT, sameDimension, unitOf } from '../units';
import type { Json, NumberField } from './fields';

export interface Amount {
  formula: Formula;
  /** One of the field's units. */
  unit: string;
  /** Whether the value was written with no unit at all. */
  bare: boolean;
  /** A unit in the text that is not the field's default. */
  otherUnit?: string;
}

/** Reports a formula's own error at a key. */
export function withFormulaErrors<T>(path: string, text: string, read: () => T, advice = ''): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof FormulaError) refuse(path, `Cannot read ${quote(text)}. ${error.message}${advice}`);
    throw error;
  }
}

function wanted({ units }: NumberField): string {
  const options = units.slice(0, 2).map((unit) => `${kindOf(unitOf(unit))}${unit && ` (${unit})`}`);
  return options.join(' or ');
}

export function checkRange(field: NumberField, value: number, unit: string, path: string): void {
  if (field.among?.includes(value) === false)
    refuse(path, `${value} is not supported. Choose from: ${field.among.join(', ')}.`);
  const fits = value >= field.min && value <= field.max;
  if (fits && (!field.integer || Number.isInteger(value))) return;
  const show = (x: number): string =>
    `${Number.isInteger(x) && Math.abs(x) < 1e15 ? formatCount(x) : formatNumber(x, 12)}${unit && ` ${unit}`}`;
  if (!Number.isFinite(value)) refuse(path, 'This does not come to a finite number.');
  if (fits) refuse(path, `${show(value)} is not a whole number.`);
  if (value > field.max) refuse(path, `${show(value)} is too large. The limit is ${show(field.max)}.`);
  refuse(path, `${show(value)} is too small. Use at least ${show(field.min)}.`);
}

/** Reads a bare number, a number with a unit, or a formula. A constant is range-checked at once. */
export function readAmount(field: NumberField, raw: Json | undefined, path: string, context: UnitContext): Amount {
  if (typeof raw === 'number') {
    checkRange(field, raw, field.units[0], path);
    return { formula: { kind: 'number', value: raw }, unit: field.units[0], bare: true };
  }
  if (typeof raw !== 'string') refuse(path, `Expected ${wanted(field)}, but found ${quote(raw)}.`);

  const written = withFormulaErrors(
    path,
    raw,
    () => parseFormula(raw),
    field.units[0] && ` This key takes ${wanted(field)}.`,
  );
  const measured = withFormulaErrors(path, raw, () => measure(written, context));
  const bare = isPlain(measured.unit);
  const unit = bare ? field.units[0] : field.units.find((option) => sameDimension(unitOf(option), measured.unit));
  if (unit === undefined) refuse(path, `${quote(raw)} is ${kindOf(measured.unit)}, but this needs ${wanted(field)}.`);

  if (bare && unit === 'deg' && /\bpi\b/.test(raw))
    refuse(path, `${quote(raw)} looks like radians. Give degrees, as in "90 deg".`);

  let formula = inUnit(measured, bare ? NO_UNIT : unitOf(unit));
  if (namesIn(formula).length === 0) {
    const value = functionOf(formula)(0);
    const whole = field.integer && Math.abs(value - Math.round(value)) < 1e-9;
    formula = { kind: 'number', value: whole ? Math.round(value) : value };
    checkRange(field, formula.value, unit, path);
  }
  const isOther = (text: string): boolean => {
    const standard = unitOf(field.units[0] || unit);
    return !sameDimension(unitOf(text), standard) || unitOf(text).power !== standard.power;
  };
  const unitsWritten = nodesOf(written).flatMap((node) => (node.kind === 'number' && node.unit ? [node.unit] : []));
  return { formula, unit, bare, otherUnit: bare ? undefined : [...unitsWritten, unit].find(isOther) };
}
