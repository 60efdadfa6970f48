/** Fits the schema to the NMODL files that an experiment names, so that their parameters are keys like any other. */
import { readInput, type Inputs } from '../../experiment/inputs';
import { isWritableUnit, parametersField } from '../../mechanism/nmodl/bind';
import { NMODL, type NmodlModel } from '../../mechanism/nmodl/declare';
import { isObject, type Field, type Json, type JsonObject, type ObjectField } from '../../schema/fields';
import { readEach } from '../../schema/reader';
import { childFields, childOf, entryField, valueAt } from '../../schema/tree';
import { parseUnit, sameDimension, unitOf } from '../../units';
import { neuronSchema } from '.';

/** Changes the field at a path. `value` is what the experiment has where `field` stands. */
function withField(field: Field, value: Json | undefined, keys: string[], change: (old: Field) => Field): Field {
  if (keys.length === 0) return change(field);
  const [key, ...rest] = keys;
  const child =
    field.type === 'record' ? entryField(field, key) : (childFields(field, value)[key] as Field | undefined);
  if (!child) return field;
  const changed = withField(child, childOf(value, key), rest, change);
  if (field.type === 'record') return { ...field, named: { ...field.named, [key]: changed } };
  if (field.type === 'object') return { ...field, fields: { ...field.fields, [key]: changed } };
  return withVariant(field, value, (variant) => ({ ...variant, fields: { ...variant.fields, [key]: changed } }));
}

/** Changes an object, or the variant that a value has chosen. */
function withVariant(field: Field, value: Json | undefined, change: (old: ObjectField) => ObjectField): Field {
  if (field.type === 'object') return change(field);
  const kind = childOf(value, 'kind');
  if (field.type !== 'variant' || typeof kind !== 'string') return field;
  return { ...field, variants: { ...field.variants, [kind]: change(field.variants[kind]) } };
}

const isConductance = (unit: string): boolean =>
  [parseUnit(unit)].some((given) => given && sameDimension(given, unitOf('S')));

/** Gives how many of a synapse's own units one unit of its `weight` is. */
export const weightFactor = ({ weightUnit = '' }: NmodlModel): number =>
  isConductance(weightUnit) ? 10 ** (unitOf('nS').power - unitOf(weightUnit).power) : 1;

/** A weight that is no conductance has the unit that the file gives it, or none. */
function weightField(field: Field, { weightUnit = '' }: NmodlModel): Field {
  if (field.type !== 'number' || isConductance(weightUnit)) return field;
  const units = [isWritableUnit(weightUnit) ? weightUnit : ''];
  return { ...field, units, min: -field.max, usual: undefined, help: 'The weight, as the file takes it.' };
}

export function schemaWithFiles(raw: JsonObject, inputs: Inputs): ObjectField | undefined {
  const entriesOf = (path: string): string[] => {
    const record = valueAt(raw, path);
    return isObject(record) ? Object.keys(record).map((name) => `${path}.${name}`) : [];
  };
  const mechanisms = entriesOf('populations').flatMap((population) => entriesOf(`${population}.cell.mechanisms`));
  const synapses = [...entriesOf('stimuli'), ...entriesOf('projections')]
    .map((entry) => `${entry}.synapse`)
    .filter((path) => valueAt(raw, `${path}.kind`) === 'nmodl');
  let schema: Field = neuronSchema;
  const change = (path: string, how: (old: Field) => Field): void => {
    schema = withField(schema, raw, path.split('.'), how);
  };
  readEach([...mechanisms, ...synapses], (path) => {
    const file = valueAt(raw, `${path}.file`);
    if (typeof file !== 'string' || file === '') return;
    const model = readInput(inputs, file, `${path}.file`, 'nmodl', NMODL.read, NMODL.limit);
    change(path, (old) => withVariant(old, valueAt(raw, path), (object) => ({ ...object, contents: () => model })));
    change(`${path}.parameters`, () => parametersField(model, true));
    if (synapses.includes(path)) change(path.replace(/synapse$/, 'weight'), (old) => weightField(old, model));
    const [cell, name] = path.split('.mechanisms.');
    for (const region of mechanisms.includes(path) ? entriesOf(`${cell}.regions`) : [])
      change(`${region}.mechanisms.${name}`, () => ({
        ...parametersField(model, false),
        label: name,
        default: undefined,
      }));
  });
  return mechanisms.length + synapses.length > 0 ? schema : undefined;
}
