import { Trash2 } from 'lucide-react';
import { plural, prettyUnit } from '../../core/format';
import type { Field } from '../../core/schema/fields';
import { clearRefusal, edit } from '../state/document';
import { Button, TextInput } from '../ui/controls';
import { useInspectorRules } from '../presentation';
import { typedValue } from './amounts';
import { asText } from './PlainRow';
import { Row, type FieldProps } from './Row';

const MAX_TYPED = 40;

/** A short list of names or numbers is typed with commas between. A long list shows only its length. */
export function TypedListRow({ field, path, value }: FieldProps<Extract<Field, { type: 'list' }>>) {
  const { item } = field;
  const rules = useInspectorRules();
  const names = Array.isArray(value) ? value : [];
  const commit = (text: string): boolean => {
    const typed = text
      .split(',')
      .map((name) => name.trim())
      .filter(Boolean)
      .map((part) => (item.type === 'number' ? (typedValue(part, undefined) ?? part) : part));
    const next = typed.length > 0 ? typed : undefined;
    return edit(path, next, rules.linkedEdits?.(path, next));
  };
  return (
    <Row
      field={
        item.type === 'number' && item.units[0]
          ? { ...field, label: `${field.label} (${prettyUnit(item.units[0])})` }
          : field
      }
      path={path}
    >
      {names.length > MAX_TYPED ? (
        <>
          <span title={`${asText(names.slice(0, MAX_TYPED))}, …`}>
            {plural(names.length, item.label.toLowerCase())}
          </span>
          <Button icon={Trash2} className="quiet remove" label={`Remove ${path}`} onClick={() => commit('')} />
        </>
      ) : (
        <TextInput
          label={path}
          title="With commas between"
          value={asText(value)}
          placeholder={field.absent}
          onCommit={commit}
          onRevert={clearRefusal}
        />
      )}
    </Row>
  );
}
