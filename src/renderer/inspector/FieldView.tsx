/** The inspector's controls, chosen by what the schema says of each key. */
import { ChevronRight, Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import {
  isObject,
  joinPath,
  own,
  type Json,
  type ObjectField,
  type RecordField,
  type VariantField,
} from '../../core/schema/fields';
import { childFields, childOf, formOf, valueAt } from '../../core/schema/tree';
import { choicesAt, inOtherForm, startsOpen, templateAt } from '../neuron/forms';
import { clearRefusal, edit, refuseEdit, useDocument } from '../state/document';
import { Button, Select, TextInput } from '../ui/controls';
import { NumberRow } from './NumberRow';
import { Remark, Row, type FieldProps } from './Row';

const asText = (value: Json | undefined): string =>
  typeof value === 'string'
    ? value
    : value === undefined
      ? ''
      : JSON.stringify(value).replace(/[[\]]/g, '').replaceAll(',', ', ');

/** "3" gives 3, and "1, 2" gives [1, 2]. */
function numbersIn(text: string): Json | undefined {
  const parts = text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((part) => (Number.isNaN(Number(part)) ? part : Number(part)));
  return parts.length > 1 ? parts : parts.at(0);
}

export function Section({
  title,
  path,
  tools,
  children,
}: {
  title: string;
  path: string;
  tools?: ReactNode;
  children: ReactNode;
}) {
  const [open, setOpen] = useState(startsOpen(path));
  return (
    <section className="section">
      <div className="heading">
        <button type="button" className="quiet fold" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight size={13} aria-hidden />
          {title}
        </button>
        {tools}
      </div>
      <Remark path={path} />
      {open && <div className="body">{children}</div>}
    </section>
  );
}

function KindRow({ field, path, value }: FieldProps<VariantField>) {
  const change = (kind: string): void => {
    const kept = Object.entries(isObject(value) ? value : {}).filter(([key]) => own(field.variants[kind].fields, key));
    edit(path, { ...templateAt(path, kind), ...Object.fromEntries(kept), kind });
  };
  return (
    <Row field={{ ...field, label: 'Kind' }} path={`${path}.kind`}>
      <Select
        label={`${path}.kind`}
        value={asText(childOf(value, 'kind'))}
        options={Object.entries(field.variants).map(([kind, { label }]) => [kind, label] as const)}
        onChange={change}
      />
    </Row>
  );
}

/** Switches an object between sets of keys that say the same thing. */
function FormRow({ field, path, value }: FieldProps<ObjectField>) {
  const options = (field.forms ?? []).map((keys) => [keys[0], keys.join(' and ')] as const);
  const written = useDocument(({ json }) => valueAt(json, path));
  const change = (): void => void edit(path, inOtherForm(value, written));
  return (
    <Row field={{ ...field, label: 'Given as' }} path={`${path}.form`}>
      <Select label={`${path} form`} value={formOf(field, value)?.[0] ?? ''} options={options} onChange={change} />
    </Row>
  );
}

function Children({ field, path, value }: FieldProps) {
  const form = formOf(field, value);
  const unused = field.type === 'object' ? field.forms?.filter((keys) => keys !== form).flat() : undefined;
  return (
    <>
      {field.type === 'variant' && <KindRow field={field} path={path} value={value} />}
      {field.type === 'object' && form && <FormRow field={field} path={path} value={value} />}
      {Object.entries(childFields(field, value))
        .filter(([key]) => !unused?.includes(key))
        .map(([key, child]) => (
          <FieldView key={key} field={child} path={joinPath(path, key)} value={childOf(value, key)} />
        ))}
    </>
  );
}

/** A list that only the file can edit is at least shown to be there. */
function ListRow({ field, path, value }: FieldProps) {
  if (!Array.isArray(value) || value.length === 0) return null;
  return (
    <Row field={field} path={path}>
      <span title={JSON.stringify(value).slice(0, 1000)}>{value.length} in the file</span>
      <Button icon={Trash2} className="quiet" label={`Remove the ${path}`} onClick={() => edit(path, undefined)} />
    </Row>
  );
}

function Entry({ field, path, value, name }: FieldProps & { name: string }) {
  // What only a preset gives cannot be taken out of the file.
  const written = useDocument(({ json }) => valueAt(json, path) !== undefined);
  const remove = written && (
    <Button icon={Trash2} className="quiet remove" label={`Remove ${name}`} onClick={() => edit(path, undefined)} />
  );
  if (field.type === 'number')
    return (
      <NumberRow
        field={{ ...field, label: name, help: `${field.help} Clear it to remove it.` }}
        path={path}
        value={value}
      />
    );
  return (
    <Section title={name} path={path} tools={remove}>
      <Children field={field} path={path} value={value} />
    </Section>
  );
}

function RecordView({ field, path, value }: FieldProps<RecordField>) {
  const [adding, setAdding] = useState(false);
  const names = Object.keys(childFields(field, value));
  const noun = field.entry.label.toLowerCase();
  const stop = (): void => {
    setAdding(false);
    clearRefusal();
  };
  const add = (name: string): boolean => {
    const at = joinPath(path, name.replaceAll('.', ' '));
    const taken = names.includes(name);
    if (!taken && edit(at, field.entry.type === 'number' ? 1 : templateAt(at))) {
      stop();
      return true;
    }
    refuseEdit(`${path}.+`, taken ? 'This name is taken.' : (useDocument.getState().refusal?.message ?? ''));
    return false;
  };
  return (
    <Section title={field.label} path={path}>
      {names.map((name) => (
        <Entry key={name} name={name} field={field.entry} path={joinPath(path, name)} value={childOf(value, name)} />
      ))}
      {adding ? (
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
        <Button icon={Plus} className="quiet add" onClick={() => setAdding(true)}>
          Add {noun}
        </Button>
      )}
      <Remark path={`${path}.+`} />
    </Section>
  );
}

function Control({ field, path, value }: FieldProps) {
  const experiment = useDocument(({ single }) => single.experiment);
  if (field.type === 'flag')
    return (
      <input
        type="checkbox"
        aria-label={path}
        checked={value === true}
        onChange={(event) => edit(path, event.target.checked)}
      />
    );
  const choices = field.type === 'choice' ? field.options.map(String) : choicesAt(experiment, path);
  if (choices) {
    const options = [...(field.absent ? [['', field.absent] as const] : []), ...choices];
    return (
      <Select
        label={path}
        value={asText(value)}
        options={options}
        onChange={(choice) => edit(path, choice || undefined)}
      />
    );
  }
  const parse = (text: string): Json | undefined => (field.type === 'formula' ? text || undefined : numbersIn(text));
  return (
    <TextInput
      label={path}
      className={field.type}
      title={asText(value)}
      value={asText(value)}
      placeholder={field.absent}
      onCommit={(text) => edit(path, parse(text))}
      onRevert={clearRefusal}
    />
  );
}

export function FieldView({ field, path, value }: FieldProps) {
  if (field.type === 'raw') return <ListRow field={field} path={path} value={value} />;
  if (field.type === 'number') return <NumberRow field={field} path={path} value={value} />;
  if (field.type === 'record') return <RecordView field={field} path={path} value={value} />;
  if (field.type === 'object' || field.type === 'variant') return <Children field={field} path={path} value={value} />;
  return (
    <Row field={field} path={path}>
      <Control field={field} path={path} value={value} />
    </Row>
  );
}
