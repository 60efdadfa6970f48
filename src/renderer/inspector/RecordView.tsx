/** A record's entries, and the control that adds one. */
import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { joinPath, type Field, type JsonObject, type RecordField } from '../../core/schema/fields';
import { childFields, childOf, entryField } from '../../core/schema/tree';
import { useInspectorRules } from '../presentation';
import { clearRefusal, edit, refuseEdit, useDocument } from '../state/document';
import { chooseInput } from '../state/files';
import { select } from '../state/selection';
import { Button, Select, TextInput } from '../ui/controls';
import { Remark, type FieldProps } from './Row';
import { Section } from './Section';

/** Gives the key of the file without which an object cannot stand. */
export const neededFile = (field: Field): string | undefined =>
  Object.entries(field.type === 'object' ? field.fields : {}).find(
    ([, { type, absent }]) => type === 'file' && !absent,
  )?.[0];

/** Names an entry after its file. */
function nameFor(file: string, taken: string[]): string {
  const stem = (/([^/]*?)(\.\w+)?$/.exec(file)?.[1] ?? '')
    .replace(/\W/g, '_')
    .replace(/^(?![A-Za-z])/, 'x')
    .slice(0, 60);
  let name = stem;
  for (let i = 2; taken.includes(name); i++) name = `${stem}${i}`;
  return name;
}

interface RecordProps extends FieldProps<RecordField> {
  tools?: ReactNode;
  renderEntry: (entry: FieldProps & { name: string }) => ReactNode;
}

export function RecordView({ field, path, value, tools, renderEntry }: RecordProps) {
  const rules = useInspectorRules();
  const [adding, setAdding] = useState(false);
  const names = Object.keys(childFields(field, value));
  const noun = field.entry.label.toLowerCase();
  const offered = field.closed ? Object.keys(field.named ?? {}) : rules.choicesAt?.(`${path}.+`);
  const choices = offered?.filter((name) => !names.includes(name));
  const fileKey = neededFile(field.entry);
  const stop = (): void => {
    setAdding(false);
    clearRefusal();
  };
  const add = (name: string, keys?: JsonObject): boolean => {
    const at = joinPath(path, name.replaceAll('.', ' '));
    const taken = names.includes(name);
    if (
      !taken &&
      edit(at, keys ?? (entryField(field, name).type === 'number' && !choices ? 1 : rules.templateAt(at)))
    ) {
      select(at);
      stop();
      return true;
    }
    refuseEdit(`${path}.+`, taken ? 'This name is taken.' : (useDocument.getState().refusal?.message ?? ''));
    return false;
  };
  const start = (): void =>
    fileKey ? chooseInput((file) => add(nameFor(file, names), { [fileKey]: file })) : setAdding(true);
  return (
    <Section title={field.label} path={path} tools={tools}>
      {names.map((name) =>
        renderEntry({ name, field: entryField(field, name), path: joinPath(path, name), value: childOf(value, name) }),
      )}
      {choices ? (
        choices.length > 0 && (
          <Select
            className="add"
            label={`Add to ${path}`}
            value=""
            options={[['', `Add ${noun}…`], ...choices]}
            onChange={add}
          />
        )
      ) : adding ? (
        <TextInput
          autoFocus
          className="new-name"
          label={`Name of the new ${noun}`}
          placeholder={`Name the ${noun}, then Enter`}
          value=""
          onCommit={add}
          onBlur={stop}
          onRevert={stop}
        />
      ) : (
        <Button icon={Plus} className="quiet add" onClick={start}>
          Add {noun}
          {fileKey && '…'}
        </Button>
      )}
      <Remark path={`${path}.+`} />
    </Section>
  );
}
