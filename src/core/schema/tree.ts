/** Walks an experiment's plain JSON beside its schema. Nothing here validates: bad values pass through. */
import { refuse, suggest } from '../problem';
import { isObject, ownValue, SPREADS } from './fields';
import { arrayFileFields } from './spatial';
import type {
  Field,
  Json,
  JsonObject,
  NumberField,
  ObjectField,
  RecordField,
  SpreadKind,
  VariantField,
} from './fields';

export function spreadKindOf(value: JsonObject): SpreadKind | undefined {
  const kind = value.kind ?? 'range';
  return ownValue(SPREADS, kind) ? (kind as SpreadKind) : undefined;
}

export function spreadFields(field: NumberField, kind: SpreadKind): Record<string, NumberField> {
  const part = (key: string): NumberField => ({
    ...field,
    label: key,
    varies: false,
    graded: false,
    default: undefined,
    absent: undefined,
    ...(key === 'sd' && { min: 0, max: field.max - field.min, usual: undefined }),
  });
  return Object.fromEntries(SPREADS[kind].map((key) => [key, part(key)]));
}

export const tagOf = (field: VariantField): string => field.tag ?? 'kind';

export function variantOf(field: VariantField, value: JsonObject): ObjectField | undefined {
  return ownValue(field.variants, value[tagOf(field)] ?? field.defaultKind);
}

export const entryField = ({ named = {}, entry }: RecordField, name: string): Field => ownValue(named, name) ?? entry;

/** The fields that may stand inside a value. A variant's `kind` is not among them. */
export function childFields(field: Field, value: Json | undefined): Record<string, Field> {
  if (field.type === 'object') return field.fields;
  if (field.type === 'tuple') return Object.fromEntries(field.entries.entries());
  if (field.type === 'list')
    return Object.fromEntries((Array.isArray(value) ? value : []).map((_, i) => [i, field.item]));
  if (!isObject(value)) return {};
  if (field.type === 'record') {
    const always = Object.entries(field.named ?? {}).flatMap(([name, own]) => (own.default === undefined ? [] : name));
    return Object.fromEntries([...always, ...Object.keys(value)].map((name) => [name, entryField(field, name)]));
  }
  if (field.type === 'choice') return field.or?.fields ?? {};
  if (field.type === 'variant') return variantOf(field, value)?.fields ?? {};
  if (field.type === 'number' && field.spatial) return arrayFileFields(field);
  const kind = spreadKindOf(value);
  return field.type === 'number' && field.varies && kind ? spreadFields(field, kind) : {};
}

export function childOf(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return value[Number(key)];
  return isObject(value) ? ownValue(value, key) : undefined;
}

export function valueAt(root: Json | undefined, path: string): Json | undefined {
  return path.split('.').reduce(childOf, root);
}

/** The set of keys, among an object's `forms`, that a value uses. */
export function formOf(field: Field | undefined, value: Json | undefined): readonly string[] | undefined {
  return field?.type === 'object'
    ? field.forms?.find((keys) => keys.some((key) => childOf(value, key) !== undefined))
    : undefined;
}

function merge(field: Field | undefined, base: Json | undefined, over: Json | undefined): Json | undefined {
  if (!isObject(base) || !isObject(over)) return over === undefined ? base : over;
  const baseForm = formOf(field, base);
  const overForm = formOf(field, over);
  const displaced = (overForm && overForm !== baseForm && baseForm) || [];
  const keys = Object.keys({ ...base, ...over }).filter((key) => !displaced.includes(key) || over[key] !== undefined);
  const fields = field ? childFields(field, base) : {};
  return Object.fromEntries(
    keys.map((key) => [key, merge(ownValue(fields, key), ownValue(base, key), ownValue(over, key))]),
  );
}

/** Writes presets out and adds defaults. */
export function fill(field: Field, given: Json | undefined): Json | undefined {
  let value = given === undefined ? field.default : given;
  if (field.type === 'variant' && isObject(value)) {
    const variant = variantOf(field, value);
    const tag = tagOf(field);
    return variant ? fill(variant, { ...value, [tag]: value[tag] ?? field.defaultKind }) : value;
  }
  let undefaulted: readonly string[] = [];
  if (field.type === 'object' && field.presets) {
    const key = field.presetKey ?? 'preset';
    if (typeof value === 'string') value = { [key]: value };
    if (isObject(value) && value[key] !== undefined) undefaulted = field.presetKeeps ?? [];
    if (isObject(value)) value = merge(field, { [key]: value[key], ...ownValue(field.presets, value[key]) }, value);
  }
  if (!isObject(value)) return value;
  const object = value;
  const children = Object.entries(childFields(field, object)).map(([key, child]) => [
    key,
    undefaulted.includes(key) && ownValue(object, key) === undefined ? undefined : fill(child, ownValue(object, key)),
  ]);
  return { ...object, ...(Object.fromEntries(children) as JsonObject) };
}

/** The field that a dotted path names in a filled experiment; an error is reported at `errorPath`. */
export function fieldAt(schema: Field, filled: Json | undefined, path: string, errorPath = path): Field {
  let field = schema;
  let value = filled;
  let reached = '';
  for (const key of path.split('.')) {
    const children = childFields(field, value);
    const child = ownValue(children, key) ?? (field.type === 'record' ? ownValue(field.named ?? {}, key) : undefined);
    if (field.type === 'raw')
      refuse(errorPath, `A path cannot reach into ${reached.slice(1)}. Give its whole value, as JSON.`);
    if (!child) {
      const keys = Object.keys(children);
      refuse(
        errorPath,
        `${reached.slice(1) || 'The experiment'} has no key "${key}".${keys.length ? ` ${suggest(key, keys)}` : ''}`,
      );
    }
    field = child;
    value = childOf(value, key);
    reached = `${reached}.${key}`;
  }
  return field;
}

/**
 * Gives a copy with one value replaced. Where the path passes through a preset's bare name, that becomes an object
 * which starts from the preset.
 */
export function withValue(
  field: Field | undefined,
  root: Json | undefined,
  keys: string[],
  value: Json | undefined,
): Json | undefined {
  if (keys.length === 0) return value;
  const [key, ...rest] = keys;
  const start = root ?? field?.default;
  const parent =
    typeof start === 'string' && field?.type === 'object' && field.presets
      ? { [field.presetKey ?? 'preset']: start }
      : start;
  const childField =
    field?.type === 'record' ? entryField(field, key) : field && ownValue(childFields(field, parent), key);
  const child = withValue(childField, childOf(parent, key), rest, value);
  if (Array.isArray(parent)) return Object.assign([...parent], { [Number(key)]: child });
  return { ...(isObject(parent) && parent), [key]: child };
}
