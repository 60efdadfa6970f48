/** Rows for keys with one control: flags, choices, files and text. */
import { Trash2 } from 'lucide-react';
import { isObject, type Json } from '../../core/schema/fields';
import { clearRefusal, edit, previewEdit } from '../state/document';
import { chooseInput } from '../state/files';
import { Button, Select, TextInput } from '../ui/controls';
import { columnsText, typedColumns } from './columns';
import { useInspectorRules } from '../presentation';
import { Row, type FieldProps, type Sweepable } from './Row';

export const asText = (value: Json | undefined): string =>
  typeof value === 'string'
    ? value
    : value === undefined
      ? ''
      : JSON.stringify(value)
          .replace(/[[\]"]/g, '')
          .replaceAll(',', ', ');

/** "3" gives 3, and "1, 2" gives [1, 2]. Names stay as they are. */
function numbersIn(text: string): Json | undefined {
  const parts = text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((part) => (Number.isNaN(Number(part)) ? part : Number(part)));
  return parts.length > 1 ? parts : parts.at(0);
}

function Control({ field, path, value }: FieldProps) {
  const rules = useInspectorRules();
  if (field.type === 'flag')
    return (
      <input
        type="checkbox"
        aria-label={path}
        checked={value === true}
        onChange={(event) => edit(path, event.target.checked)}
      />
    );
  if (field.type === 'file')
    return (
      <>
        <Button
          className={value === undefined ? 'file muted' : 'file'}
          aria-label={path}
          title={`${asText(value)}\nChoose file…`.trim()}
          onClick={() => chooseInput((name) => edit(path, name, rules.linkedEdits?.(path, name)))}
        >
          {value === undefined ? 'Choose…' : asText(value).split(/[/\\]/).at(-1)}
        </Button>
        {field.absent && value !== undefined && (
          <Button
            icon={Trash2}
            className="quiet remove"
            label={`Stop using a file for ${path}`}
            onClick={() => edit(path, undefined, rules.linkedEdits?.(path, undefined))}
          />
        )}
      </>
    );
  const choices = field.type === 'choice' ? field.options : rules.choicesAt?.(path);
  if (choices) {
    const other = field.type === 'choice' ? field.or : undefined;
    const otherName = other ? [other.label.toLowerCase()] : [];
    const choose = (text: string): void => {
      const choice = choices.find((option) => String(option) === text) ?? (text ? other?.default : undefined);
      if (!rules.handleChoice?.(path)) edit(path, choice, rules.linkedEdits?.(path, choice));
    };
    const names = [...choices.map(String), ...otherName];
    const absent = field.absent && !names.includes(field.absent) ? [['', field.absent] as const] : [];
    const shown = (isObject(value) ? otherName[0] : asText(value)) || (absent.length > 0 ? '' : (field.absent ?? ''));
    return <Select label={path} value={shown} options={[...absent, ...names]} onChange={choose} />;
  }
  const parse = (text: string): Json | undefined =>
    field.type === 'indices' ? numbersIn(text) : field.type === 'columns' ? typedColumns(text) : text || undefined;
  const shown = field.type === 'columns' ? columnsText(value) : asText(value);
  return (
    <TextInput
      label={path}
      className={field.type}
      title={shown}
      value={shown}
      placeholder={field.absent}
      onCommit={(text) => edit(path, parse(text))}
      onRevert={clearRefusal}
      onDraft={field.type === 'formula' ? (text) => previewEdit(path, parse(text)) : undefined}
      spellCheck={false}
    />
  );
}

export function PlainRow({ field, path, value, sweeps }: FieldProps & { sweeps?: Sweepable[] }) {
  return (
    <Row field={field} path={path} sweeps={sweeps}>
      <Control field={field} path={path} value={value} />
    </Row>
  );
}
