import { Trash2 } from 'lucide-react';
import { plural } from '../../core/format';
import { clearRefusal, edit } from '../state/document';
import { Button, TextInput } from '../ui/controls';
import { useInspectorRules } from '../presentation';
import { asText } from './PlainRow';
import { Row, type FieldProps } from './Row';

const MAX_TYPED = 40;

/** A short list of names is typed with commas between. A long list shows only its length. */
export function NamesRow({ field, path, value }: FieldProps) {
  const rules = useInspectorRules();
  const names = Array.isArray(value) ? value : [];
  const commit = (text: string): boolean => {
    const typed = text
      .split(',')
      .map((name) => name.trim())
      .filter(Boolean);
    const next = typed.length > 0 ? typed : undefined;
    return edit(path, next, rules.linkedEdits?.(path, next));
  };
  return (
    <Row field={field} path={path}>
      {names.length > MAX_TYPED ? (
        <>
          <span title={`${asText(names.slice(0, MAX_TYPED))}, …`}>{plural(names.length, 'name')}</span>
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
