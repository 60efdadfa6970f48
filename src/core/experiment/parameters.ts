/** The units of an experiment's named parameters. */
import { FUNCTIONS } from '../formula/evaluate';
import type { UnitContext } from '../formula/dimensions';
import { FormulaError } from '../formula/tree';
import type { Model } from './model';
import { refuse, suggest } from '../problem';
import { isObject, ownValue, type JsonObject } from '../schema/fields';
import { readAmount } from '../schema/quantity';
import { unitOf, type Unit } from '../units';
import { commonFields } from './common-keys';

const RESERVED = ['pi', 'v', 't', 'x', 'y', 'z', ...FUNCTIONS.keys()];

/** Infers each parameter's unit on demand. Parameters may use each other in any order, but not in a circle. */
export function parameterUnits(model: Model, filled: JsonObject): UnitContext {
  const { defaultUnits } = model;
  const field = commonFields(model.timeUnit, defaultUnits).parameters.entry;
  const given = isObject(filled.parameters) ? filled.parameters : {};
  const reserved = Object.keys(given).find((name) => RESERVED.includes(name));
  if (reserved) refuse(`parameters.${reserved}`, 'Formulas give this name a meaning of their own. Choose another.');

  const known = new Map<string, Unit>();
  const reading = new Set<string>();
  const context: UnitContext = {
    defaultUnits,
    isParameter: (name) => ownValue(given, name) !== undefined,
    unitOfName(name) {
      const raw = ownValue(given, name);
      if (raw === undefined) {
        const names = Object.keys(given);
        const hint = names.length > 0 ? suggest(name, names) : 'Define it under "parameters", or give a number.';
        throw new FormulaError(`There is no parameter "${name}". ${hint}`);
      }
      let unit = known.get(name);
      if (unit) return unit;
      if (reading.has(name)) throw new FormulaError(`The parameter "${name}" depends on itself.`);
      reading.add(name);
      try {
        unit = unitOf(readAmount(field, raw, `parameters.${name}`, context).unit);
      } finally {
        reading.delete(name);
      }
      known.set(name, unit);
      return unit;
    },
  };
  return context;
}
