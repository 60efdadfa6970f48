/**
 * When a data file is refused, offers the keys that say how to read it. The file is not in the experiment yet, so the
 * inspector has no rows for them.
 */
import { isObject, type Field, type Json, type JsonObject } from '../../core/schema/fields';
import { childFields, fieldAt, valueAt } from '../../core/schema/tree';
import { edit, useDocument, type Refusal } from '../state/document';
import { Select, TextInput } from '../ui/controls';
import { columnsText, typedColumns } from './columns';
import { useInspectorRules } from '../presentation';

const OFFERED = ['columns', 'unit', 'fastest', 'type', 'interval', 'id', 'presynaptic'];

/** The object that holds the refused file, as the edit would have left it. */
function objectWithFile({ path, tried }: Refusal): { at: string; keys: JsonObject } | undefined {
  const at = path.replace(/\.file$/, '');
  const whole = at === path ? tried?.value : valueAt(useDocument.getState().single.experiment.filled, at);
  if (!tried?.value || !isObject(whole)) return undefined;
  const added = Object.entries(tried.also).filter(([other]) => other.startsWith(`${at}.`));
  const keys = {
    ...whole,
    ...(at !== path && { file: tried.value }),
    ...Object.fromEntries(added.map(([other, value]) => [other.slice(at.length + 1), value])),
  };
  return keys.file === undefined ? undefined : { at, keys };
}

interface ControlProps {
  field: Field;
  path: string;
  value: Json | undefined;
  onChange: (value: Json | undefined) => boolean;
}

function Control({ field, path, value, onChange }: ControlProps) {
  const text = field.type === 'columns' ? columnsText(value) : typeof value === 'string' ? value : '';
  const parse = (typed: string) => (field.type === 'columns' ? typedColumns(typed) : typed || undefined);
  if (field.type === 'choice') {
    const options = [['', 'Choose…'] as const, ...field.options.map(String)];
    return <Select label={path} value={text} options={options} onChange={(chosen) => onChange(parse(chosen))} />;
  }
  return <TextInput label={path} value={text} spellCheck={false} onCommit={(typed) => onChange(parse(typed))} />;
}

export function FileKeys({ refusal }: { refusal: Refusal }) {
  const rules = useInspectorRules();
  const owner = objectWithFile(refusal);
  const { path, message, tried } = refusal;
  if (!owner || !tried) return null;
  const { at, keys } = owner;
  const { model, filled } = useDocument.getState().single.experiment;
  const isWanted = (key: string): boolean =>
    OFFERED.includes(key) &&
    (message.includes(`"${key}"`) || message.includes(`${at}.${key}`) || `${at}.${key}` in tried.also);
  const retry = (key: string, value: Json | undefined): boolean =>
    edit(path, tried.value, {
      ...tried.also,
      ...rules.linkedEdits?.(at, { ...keys, [key]: value }),
      [`${at}.${key}`]: value,
    });
  return Object.entries(childFields(fieldAt(model.schema, filled, at), keys))
    .filter(([key]) => isWanted(key))
    .map(([key, field]) => (
      <label key={key} className="file-key" title={field.help.replaceAll('`', '')}>
        {field.label}
        <Control
          field={field}
          path={`${at}.${key} for this file`}
          value={keys[key]}
          onChange={(value) => retry(key, value)}
        />
      </label>
    ));
}
