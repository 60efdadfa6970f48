import { ChartNoAxesColumn, FileUp } from 'lucide-react';
import { useRef, type HTMLAttributes } from 'react';
import { formatNumber } from '../../core/format';
import {
  ALONG_A_CELL,
  AXES,
  isObject,
  SPREADS,
  type Json,
  type NumberField,
  type SpreadKind,
} from '../../core/schema/fields';
import { spreadFields, spreadKindOf } from '../../core/schema/tree';
import { clearRefusal, edit, useDocument } from '../state/document';
import { chooseInput } from '../state/files';
import { Button, Select, TextInput } from '../ui/controls';
import {
  dragged,
  literalOf,
  readable,
  sliderSpan,
  stepFor,
  toJson,
  typedValue,
  unitShown,
  type Literal,
} from './amounts';
import { Row, type FieldProps } from './Row';

const SPREAD_NAMES: Record<SpreadKind | 'none', string> = {
  none: 'Same for all',
  range: 'Even range',
  uniform: 'Uniform random',
  normal: 'Normal random',
};

/** Builds a spread of the given kind around one value. */
function spreadFrom(kind: SpreadKind, first: Json | undefined): Json {
  const literal = literalOf(first);
  const share = kind === 'normal' ? 0.05 : 1.1;
  const scaled = literal && {
    ...literal,
    number: Number(formatNumber(kind === 'normal' ? Math.abs(literal.number * share) : literal.number * share, 6)),
  };
  const [a, b] = SPREADS[kind];
  return { kind, [a]: first, [b]: scaled ? toJson(scaled) : kind === 'normal' ? 0 : first };
}

function SpreadRows({ field, path, value, kind }: FieldProps<NumberField> & { kind: SpreadKind }) {
  const parts = isObject(value) ? value : {};
  const first = parts[SPREADS[kind][0]];
  const change = (next: string): void =>
    void edit(path, next === 'none' ? first : spreadFrom(next as SpreadKind, first));
  return (
    <>
      <Row field={field} path={path}>
        <Select label={`${path} spread`} value={kind} options={Object.entries(SPREAD_NAMES)} onChange={change} />
      </Row>
      <div className="parts">
        {Object.entries(spreadFields(field, kind)).map(([key, part]) => (
          <NumberRow key={key} field={{ ...part, initial: false }} path={`${path}.${key}`} value={parts[key]} />
        ))}
      </div>
    </>
  );
}

interface NumberInputProps extends FieldProps<NumberField> {
  literal: Literal | undefined;
  onClear?: () => boolean;
}

export function NumberInput({ field, path, value, literal, onClear }: NumberInputProps) {
  const formula = !literal && typeof value === 'string' ? value : '';
  const variables = field.spatial ? AXES.slice(0, field.spatial) : field.graded ? Object.keys(ALONG_A_CELL) : undefined;
  return (
    <TextInput
      label={path}
      className={variables && formula ? 'formula' : undefined}
      title={formula || (variables && `A number, or a formula in ${variables.join(', ')}`)}
      value={literal ? String(literal.number) : formula}
      placeholder={field.absent}
      onCommit={(text) => (text === '' && onClear ? onClear() : edit(path, typedValue(text, literal)))}
      onRevert={clearRefusal}
    />
  );
}

/** A number that can be typed with a unit, dragged by its label, or slid. */
export function NumberRow({ field, path, value }: FieldProps<NumberField>) {
  const drag = useRef<{ x: number; start: Literal }>(null);
  const nodeNoun = useDocument(({ single }) => single.experiment.model.nodeNoun);
  const kind = isObject(value) && spreadKindOf(value);
  if (kind) return <SpreadRows field={field} path={path} value={value} kind={kind} />;

  const [literal] = readable(field, [value]);
  const labelProps: HTMLAttributes<HTMLSpanElement> | undefined = literal && {
    className: 'label draggable',
    onPointerDown(event) {
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.current = { x: event.clientX, start: literal };
    },
    onPointerMove({ clientX }) {
      if (drag.current) edit(path, toJson(dragged(field, drag.current.start, clientX - drag.current.x)));
    },
    onLostPointerCapture: () => (drag.current = null),
  };
  const span = literal && sliderSpan(field, literal);
  const slider = span && (
    <input
      type="range"
      aria-label={`${path} slider`}
      min={span[0]}
      max={span[1]}
      step={stepFor(span[1] - span[0])}
      value={literal.number}
      onChange={(event) => edit(path, toJson({ ...literal, number: event.target.valueAsNumber }))}
    />
  );
  return (
    <Row field={field} path={path} labelProps={labelProps} below={slider} sweeps={[{ path }]}>
      <span className="amount">
        <NumberInput field={field} path={path} value={value} literal={literal} />
        {literal && <span className="unit">{unitShown(field, literal)}</span>}
      </span>
      {field.spatial && (
        <Button
          icon={FileUp}
          className="quiet vary"
          label={`Choose a file for ${path}…`}
          onClick={() => chooseInput((file) => edit(path, { file }))}
        />
      )}
      {field.varies && value !== undefined && (
        <Button
          icon={ChartNoAxesColumn}
          className="quiet vary"
          label={`Vary ${field.label.toLowerCase()} across the ${nodeNoun}s`}
          onClick={() => edit(path, spreadFrom('range', value))}
        />
      )}
    </Row>
  );
}
