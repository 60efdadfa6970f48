/** Dimensional analysis of formulas. */
import { combine, kindOf, NO_UNIT, sameDimension, shiftDecimal, unitOf, type Unit } from '../units';
import { call, FormulaError, number, type Formula } from './tree';

/** A formula of plain numbers, and the unit in which its value comes out. */
export interface Measured {
  formula: Formula;
  unit: Unit;
}

export interface UnitContext {
  isParameter(name: string): boolean;
  unitOfName(name: string): Unit;
  /** The units that bare numbers take, one for each dimension. */
  defaultUnits: readonly string[];
}

const SAME_UNITS = new Set(['add', 'sub', 'min', 'max']);
const COMPARES = new Set(['isLess', 'isAtMost']);
const BRANCHES = new Set(['ifTrue', 'ifFalse']);
const KEEPS_UNIT = new Set(['neg', 'abs']);

export const isPlain = (unit: Unit): boolean => sameDimension(unit, NO_UNIT);

/** Converts a formula to another unit of the same dimension. */
export function inUnit({ formula, unit }: Measured, target: Unit): Formula {
  const power = unit.power - target.power;
  if (power === 0) return formula;
  if (formula.kind === 'number') return number(shiftDecimal(formula.value, power));
  return call(power > 0 ? 'mul' : 'div', formula, number(10 ** Math.abs(power)));
}

function inCommonUnit(name: string, [a, b]: Measured[], context: UnitContext): Measured {
  const dimensioned = isPlain(a.unit) ? b.unit : a.unit;
  const standard = ['', ...context.defaultUnits].map(unitOf).find((unit) => sameDimension(unit, dimensioned));
  const unit = standard ?? dimensioned;
  const args = [a, b].map((arg) => {
    if (sameDimension(arg.unit, unit)) return inUnit(arg, unit);
    if (isPlain(arg.unit) && sameDimension(unit, unitOf('A'))) {
      throw new FormulaError('A bare number beside a current is ambiguous. Give it a unit, as in "20 pA".');
    }
    if (standard && isPlain(arg.unit)) return inUnit(arg, NO_UNIT);
    throw new FormulaError(`It adds or compares ${kindOf(a.unit)} and ${kindOf(b.unit)}.`);
  });
  return { formula: call(name, ...args), unit };
}

/** Checks a formula's units, and folds every conversion into it. */
export function measure(formula: Formula, context: UnitContext): Measured {
  if (formula.kind === 'number') return { formula: number(formula.value), unit: unitOf(formula.unit ?? '') };
  if (formula.kind === 'name') return { formula, unit: context.unitOfName(formula.name) };

  const { name } = formula;
  const args = formula.args.map((arg) => measure(arg, context));
  const [a, b] = args;
  const giving = (unit: Unit): Measured => ({ formula: call(name, ...args.map((arg) => arg.formula)), unit });
  if (SAME_UNITS.has(name)) return inCommonUnit(name, args, context);
  if (COMPARES.has(name)) return { ...inCommonUnit(name, args, context), unit: NO_UNIT };
  if (BRANCHES.has(name)) return giving(b.unit);
  if (KEEPS_UNIT.has(name)) return giving(a.unit);
  if (name === 'mul' || name === 'div') return giving(combine(a.unit, b.unit, name === 'mul' ? 1 : -1));
  if (name === 'sqrt') return giving(combine(NO_UNIT, a.unit, 0.5));
  if (name === 'pow' && b.formula.kind === 'number' && isPlain(b.unit)) {
    return giving(combine(NO_UNIT, a.unit, b.formula.value));
  }
  const wrong = args.find((arg) => !isPlain(arg.unit));
  if (wrong) throw new FormulaError(`${name} needs a plain number, but gets ${kindOf(wrong.unit)}.`);
  return { formula: call(name, ...args.map((arg) => inUnit(arg, NO_UNIT))), unit: NO_UNIT };
}
