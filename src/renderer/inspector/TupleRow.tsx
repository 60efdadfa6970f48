import { joinPath, type Field, type NumberField } from '../../core/schema/fields';
import { clearRefusal, edit } from '../state/document';
import { TextInput } from '../ui/controls';
import { readable, typedValue, unitShown } from './amounts';
import { NumberInput } from './NumberRow';
import { Row, type FieldProps } from './Row';

/** Shows numbers side by side with one unit. An absent tuple gets one field, for numbers with commas between. */
export function TupleRow({ field, path, value }: FieldProps<Extract<Field, { type: 'tuple' }>>) {
  const entries = field.entries as readonly NumberField[];
  if (!Array.isArray(value)) {
    const parts = (text: string) => text.split(text.includes(',') ? ',' : /\s+(?=[-\d.])/);
    return (
      <Row field={field} path={path}>
        <TextInput
          label={path}
          title={entries.map(({ label }) => label).join(', ')}
          value=""
          placeholder={field.absent}
          onCommit={(text) =>
            edit(
              path,
              parts(text).map((part) => typedValue(part.trim(), undefined) ?? ''),
            )
          }
          onRevert={clearRefusal}
        />
      </Row>
    );
  }
  const literals = readable(entries[0], value);
  const first = literals.find(Boolean);
  const sweeps = entries.map(({ label }, i) => ({
    path: joinPath(path, i),
    letter: entries.length === 1 ? undefined : label.length === 1 ? label : String(i + 1),
  }));
  return (
    <Row field={field} path={path} sweeps={sweeps}>
      <span
        className={entries.length > 2 ? 'amount tuple wide' : 'amount tuple'}
        title={entries.map(({ label }) => label).join(', ')}
      >
        {entries.map((entry, i) => (
          <NumberInput
            key={i}
            field={entry}
            path={joinPath(path, i)}
            value={value[i]}
            literal={literals[i]}
            onClear={() => edit(path, undefined)}
          />
        ))}
        {first && <span className="unit">{unitShown(entries[0], first)}</span>}
      </span>
    </Row>
  );
}
