/** Joins an NMODL file to the keys of an experiment: its parameters become fields, and their values become slots. */
import { present } from '../../assert';
import type { Values } from '../../experiment/scope';
import type { NumberField, Quantity, RecordField } from '../../schema/fields';
import { parseUnit } from '../../units';
import type { BoundMechanism } from '../insert';
import type { MechanismScope } from '../membrane';
import { nmodlFields, nmodlParameter } from '../schema';
import type { NmodlModel } from './declare';

/** An object of the experiment that names an NMODL file. */
export interface NmodlEntry {
  file: string;
  parameters: Map<string, Quantity>;
  contents?: () => NmodlModel;
}

export const modelOfEntry = ({ contents, file }: NmodlEntry): NmodlModel =>
  present(contents, `the contents of ${file}`)();

/** Whether an experiment can write a number with this unit. Any other is only shown beside the name. */
export const isWritableUnit = (unit: string): boolean => /^[A-Za-z]/.test(unit) && parseUnit(unit) !== undefined;

/** Declares a file's parameters with their units. With `withDefaults`, each has the file's value if it is left out. */
export function parametersField({ parameters }: NmodlModel, withDefaults: boolean): RecordField {
  const fields = parameters.map(({ name, unit, value = 0 }): [string, NumberField] => {
    const isWritable = isWritableUnit(unit);
    const field = {
      ...nmodlParameter,
      label: isWritable || unit === '' ? name : `${name} (${unit})`,
      help: `The file gives this parameter the value ${value}${unit && ` ${unit}`}.`,
      units: [isWritable ? unit : ''],
    };
    return [name, withDefaults ? { ...field, default: value } : field];
  });
  return { ...nmodlFields.parameters, named: Object.fromEntries(fields), closed: true };
}

/** `overrides` lists the values that regions give a parameter, and `valueOf` lays them over the entry's own. */
export function bindNmodl(
  entry: NmodlEntry,
  scope: MechanismScope,
  valueOf: (own: Quantity, parameter: string) => Values,
  overrides: (parameter: string) => Quantity[] = () => [],
): BoundMechanism {
  const { mechanism, ions } = modelOfEntry(entry);
  const own = (parameter: string): Quantity => present(entry.parameters.get(parameter), `parameter ${parameter}`);
  return {
    mechanism,
    ions,
    valueOf: (parameter) => valueOf(own(parameter), parameter),
    isConstant: (parameter) =>
      [own(parameter), ...overrides(parameter)].every((quantity) => scope.isConstant(quantity, scope.step)),
  };
}
