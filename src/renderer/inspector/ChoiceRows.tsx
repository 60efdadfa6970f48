/** Rows whose choice rewrites the object that holds it: its kind, its form or its preset. */
import {
  isObject,
  ownValue,
  type Json,
  type JsonObject,
  type ObjectField,
  type VariantField,
} from '../../core/schema/fields';
import { childOf, formOf, tagOf, valueAt } from '../../core/schema/tree';
import { edit, useDocument } from '../state/document';
import { chooseInput } from '../state/files';
import { Select } from '../ui/controls';
import { useInspectorRules } from '../presentation';
import { asText } from './PlainRow';
import { neededFile } from './RecordView';
import { Row, type FieldProps } from './Row';

const writtenAt = (path: string): Json | undefined => valueAt(useDocument.getState().json, path);

const keysOf = (value: Json | undefined, keep: (key: string) => boolean): JsonObject =>
  Object.fromEntries(Object.entries(isObject(value) ? value : {}).filter(([key]) => keep(key)));

export function KindRow({ field, path, value }: FieldProps<VariantField>) {
  const rules = useInspectorRules();
  const tag = tagOf(field);
  const change = (kind: string): void => {
    const commit = (next: Json | undefined): boolean => edit(path, next, rules.linkedEdits?.(path, next));
    if (!kind) return void commit(undefined);
    const { fields } = field.variants[kind];
    const kept = keysOf(writtenAt(path), (key) => Object.hasOwn(fields, key));
    const next = { [tag]: kind, ...rules.convertKind(path, kind, kept) };
    const fileKey = neededFile(field.variants[kind]);
    if (fileKey) chooseInput((file) => commit({ ...next, [fileKey]: file }));
    else commit(next);
  };
  // A variant that is a key of another object has no heading, so this row takes its label.
  const label = path.endsWith(`.${field.label.toLowerCase()}`)
    ? field.label
    : tag.replace(/^./, (first) => first.toUpperCase());
  return (
    <Row field={{ ...field, label }} path={label === field.label ? path : `${path}.${tag}`}>
      <Select
        label={`${path}.${tag}`}
        value={asText(childOf(value, tag))}
        options={[
          ...(field.absent ? [['', field.absent] as const] : []),
          ...Object.entries(field.variants).map(([kind, variant]) => [kind, variant.label] as const),
        ]}
        onChange={change}
      />
    </Row>
  );
}

/** Switches an object between sets of keys that say the same thing. */
export function FormRow({ field, path, value }: FieldProps<ObjectField>) {
  const rules = useInspectorRules();
  const options = (field.forms ?? []).map((keys) => [keys[0], keys.join(' and ')] as const);
  const change = (key: string): void => void edit(path, rules.convertForm(value, writtenAt(path), path, key));
  return (
    <Row field={{ ...field, label: 'Given as' }} path={`${path}.form`}>
      <Select label={`${path} form`} value={formOf(field, value)?.[0] ?? ''} options={options} onChange={change} />
    </Row>
  );
}

/** Choosing a preset removes the keys that it gives. Choosing none writes out the values of the last preset. */
export function PresetRow({ field, path, value, presetKey }: FieldProps<ObjectField> & { presetKey: string }) {
  const rules = useInspectorRules();
  const presets = field.presets ?? {};
  const own = field.fields[presetKey];
  const other = own.type === 'choice' ? own.or : undefined;
  const otherName = other ? [other.label.toLowerCase()] : [];
  const chosen = isObject(childOf(value, presetKey)) ? otherName[0] : asText(childOf(value, presetKey));
  const change = (name: string): void => {
    const given = ownValue(presets, name) ?? {};
    const rest = keysOf(
      writtenAt(path),
      (key) => key !== presetKey && !Object.hasOwn(given, key) && !(name && field.presetKeeps?.includes(key)),
    );
    const next = name
      ? { ...rest, [presetKey]: otherName.includes(name) ? other?.default : name }
      : { ...ownValue(presets, chosen), ...rest };
    edit(path, next, rules.linkedEdits?.(`${path}.${presetKey}`, name || undefined));
  };
  return (
    <Row field={own} path={`${path}.${presetKey}`}>
      <Select
        label={`${path}.${presetKey}`}
        value={chosen}
        options={[['', 'as below'], ...Object.keys(presets), ...otherName]}
        onChange={change}
      />
    </Row>
  );
}
