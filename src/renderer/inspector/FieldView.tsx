/** The inspector's controls, chosen by what the schema says of each key. */
import { Minus, Plus, Trash2 } from 'lucide-react';
import { Fragment } from 'react';
import { isObject, joinPath, type Field, type Json, type NumberField } from '../../core/schema/fields';
import { childFields, childOf, formOf, variantOf } from '../../core/schema/tree';
import { edit } from '../state/document';
import { chooseInput } from '../state/files';
import { select } from '../state/selection';
import { Button } from '../ui/controls';
import { FormRow, KindRow, PresetRow } from './ChoiceRows';
import { useInspectorRules } from '../presentation';
import { TypedListRow } from './TypedListRow';
import { NumberRow } from './NumberRow';
import { PlainRow } from './PlainRow';
import { neededFile, RecordView } from './RecordView';
import { Row, type FieldProps } from './Row';
import { Section } from './Section';
import { TupleRow } from './TupleRow';

function Children({ field, path, value }: FieldProps) {
  const rules = useInspectorRules();
  const variant = field.type === 'variant' && isObject(value) ? variantOf(field, value) : field;
  const object = variant?.type === 'object' ? variant : undefined;
  const form = formOf(object, value);
  const unused = form && object?.forms?.filter((keys) => keys !== form).flat();
  const noteAt = (at: string) => {
    const Note = rules.noteAt?.(at);
    return Note && <Note path={at} />;
  };
  return (
    <>
      {field.type === 'variant' && <KindRow field={field} path={path} value={value} />}
      {Object.entries(childFields(field, value))
        .filter(([key]) => !unused?.includes(key) && !rules.hides?.(joinPath(path, key)))
        .map(([key, child]) => (
          <Fragment key={key}>
            {object && key === form?.[0] && !rules.hides?.(`${path}.form`) && (
              <FormRow field={object} path={path} value={value} />
            )}
            {object?.presets && key === (object.presetKey ?? 'preset') ? (
              <PresetRow field={object} path={path} value={value} presetKey={key} />
            ) : (
              <FieldView field={child} path={joinPath(path, key)} value={childOf(value, key)} />
            )}
            {child.type === 'choice' && child.or && isObject(childOf(value, key)) && (
              <div className="parts">
                <Children field={child.or} path={joinPath(path, key)} value={childOf(value, key)} />
              </div>
            )}
            {noteAt(joinPath(path, key))}
          </Fragment>
        ))}
    </>
  );
}

/** Shows a list that only the text can edit, and offers to remove it. */
function ListRow({ field, path, value }: FieldProps) {
  if (!Array.isArray(value) || value.length === 0) return null;
  return (
    <Row field={field} path={path}>
      <span title={JSON.stringify(value).slice(0, 1000)}>
        {value.every((item) => typeof item === 'number') ? value.join(' × ') : `${value.length} in the file`}
      </span>
      <Button icon={Trash2} className="quiet" label={`Remove the ${path}`} onClick={() => edit(path, undefined)} />
    </Row>
  );
}

function Entry({ field, path, value, name }: FieldProps & { name: string }) {
  const rules = useInspectorRules();
  const remove = (
    <Button
      icon={Trash2}
      className="quiet remove"
      label={`Remove ${name}`}
      onClick={() => (rules.remove ? rules.remove(path) : edit(path, undefined))}
    />
  );
  if (field.type === 'number') {
    const help = `${field.help} Clear it to ${field.default === undefined ? 'remove it' : 'go back to that'}.`;
    return (
      <NumberRow
        field={{ ...field, label: field.label.startsWith(name) ? field.label : name, help }}
        path={path}
        value={value}
      />
    );
  }
  if (field.type === 'record')
    return (
      <RecordView
        field={{ ...field, label: name }}
        path={path}
        value={value}
        tools={remove}
        renderEntry={renderEntry}
      />
    );
  return (
    <Section title={name} path={path} tools={remove}>
      <Children field={field} path={path} value={value} />
    </Section>
  );
}

const renderEntry = (entry: FieldProps & { name: string }) => <Entry key={entry.name} {...entry} />;

/** Shows an optional object, or a button that adds it. */
function OptionalView({ field, path, value }: FieldProps) {
  const rules = useInspectorRules();
  if (value !== undefined) return <Entry field={field} path={path} value={value} name={field.label} />;
  const fileKey = neededFile(field);
  const add = (keys: Json | undefined): unknown => edit(path, keys, rules.linkedEdits?.(path, keys)) && select(path);
  return (
    <Row field={field} path={path}>
      <Button
        icon={Plus}
        className="optional"
        aria-label={`Add ${path}`}
        title={`Now: ${field.absent ?? ''}`}
        onClick={() => (fileKey ? chooseInput((file) => add({ [fileKey]: file })) : add(rules.templateAt(path)))}
      >
        Add
      </Button>
    </Row>
  );
}

function ItemsView({ field, path, value }: FieldProps<Extract<Field, { type: 'list' }>>) {
  const items = Array.isArray(value) ? value : [];
  const noun = field.item.label.toLowerCase();
  const rules = useInspectorRules();
  const append = (item: Json): boolean => edit(path, [...items, item]);
  const repeatLast = (): boolean =>
    items.length > 0 ? append(items[items.length - 1]) : edit(path, rules.templateAt(path));
  return (
    <Section title={`${field.label} (${items.length})`} path={path}>
      {items.map((item, i) => (
        <FieldView
          key={i}
          field={{ ...field.item, label: `${field.item.label} ${i}` }}
          path={joinPath(path, i)}
          value={item}
        />
      ))}
      <Button
        icon={Plus}
        className="quiet add"
        onClick={() => (field.item.type === 'file' ? chooseInput(append) : repeatLast())}
      >
        Add {noun}
      </Button>
      <Button
        icon={Minus}
        className="quiet add"
        disabled={items.length <= (field.absent ? 0 : field.min)}
        onClick={() => edit(path, items.length > Math.max(field.min, 1) ? items.slice(0, -1) : undefined)}
      >
        Remove the last
      </Button>
    </Section>
  );
}

/** Shows a number that varies in space, whose values come from a file. */
function ArrayFileRows({ field, path, value }: FieldProps<NumberField>) {
  const rules = useInspectorRules();
  const stop = (): boolean => edit(path, rules.templateAt(path));
  return (
    <>
      <Row field={field} path={path}>
        <span>from a file</span>
        <Button icon={Trash2} className="quiet" label={`Stop using a file for ${path}`} onClick={stop} />
      </Row>
      <div className="parts">
        <Children field={field} path={path} value={value} />
      </div>
    </>
  );
}

export function FieldView({ field, path, value }: FieldProps) {
  const rules = useInspectorRules();
  switch (field.type) {
    case 'raw':
      return <ListRow field={field} path={path} value={value} />;
    case 'number':
      if (field.among && (value === undefined || typeof value === 'number'))
        return (
          <PlainRow
            field={{ ...field, type: 'choice', options: field.among }}
            path={path}
            value={value}
            sweeps={[{ path }]}
          />
        );
      if (field.spatial && isObject(value)) return <ArrayFileRows field={field} path={path} value={value} />;
      return <NumberRow field={field} path={path} value={value} />;
    case 'tuple':
      return <TupleRow field={field} path={path} value={value} />;
    case 'list':
      if (field.item.type === 'name' || field.item.type === 'number')
        return <TypedListRow field={field} path={path} value={value} />;
      return <ItemsView field={field} path={path} value={value} />;
    case 'record':
      return <RecordView field={field} path={path} value={value} renderEntry={renderEntry} />;
    case 'object':
    case 'variant': {
      if (field.type === 'object' && field.absent && !rules.sections.includes(path))
        return <OptionalView field={field} path={path} value={value} />;
      const children = <Children field={field} path={path} value={value} />;
      return rules.sections.includes(path) ? (
        <Section title={field.label} path={path}>
          {children}
        </Section>
      ) : (
        children
      );
    }
    default:
      return <PlainRow field={field} path={path} value={value} />;
  }
}
