import { RotateCcw } from 'lucide-react';
import { createContext, use, type HTMLAttributes, type ReactNode } from 'react';
import type { Field, Json } from '../../core/schema/fields';
import { useDocument } from '../state/document';
import { reset } from '../state/live';
import { Button } from '../ui/controls';
import { FileKeys } from './FileKeys';

export interface FieldProps<F = Field> {
  field: F;
  path: string;
  /** The key's value, with presets and defaults filled in. */
  value: Json | undefined;
}

/** Shows the error or warning of a key. With `entries`, it shows those of the keys within it too. */
export function Remark({ path, entries }: { path: string; entries?: boolean }) {
  const matches = (other: string): boolean => other === path || (entries === true && other.startsWith(`${path}.`));
  const error = useDocument(({ refusal }) => (refusal && matches(refusal.path) ? refusal : undefined));
  const warning = useDocument(({ single }) => single.warnings.find((problem) => matches(problem.path))?.message);
  if (!error && !warning) return null;
  return (
    <>
      <p className={error ? 'remark error' : 'remark warning'} role="alert">
        {error?.message ?? warning}
      </p>
      {error && <FileKeys refusal={error} />}
    </>
  );
}

export interface Sweepable {
  path: string;
  /** The label of the number's button, in a row that has several numbers. */
  letter?: string;
}

/** Renders the button that makes a number an axis of the sweep. The shell provides it for the inspector only. */
export const SweepButtonContext = createContext<((number: Sweepable) => ReactNode) | undefined>(undefined);

interface RowProps extends Omit<FieldProps, 'value'> {
  children: ReactNode;
  below?: ReactNode;
  labelProps?: HTMLAttributes<HTMLSpanElement>;
  /** The row's numbers, each of which can become an axis of the sweep. */
  sweeps?: Sweepable[];
}

export function Row({ field, path, children, below, labelProps, sweeps }: RowProps) {
  const initial = field.type === 'number' && field.initial;
  const sweepButton = use(SweepButtonContext);
  return (
    <div className="row">
      <span className="label" title={`${field.help.replaceAll('`', '')}\n${path}`} {...labelProps}>
        {field.label}
        {initial && (
          <Button
            icon={RotateCcw}
            className="quiet"
            label="Acts from time 0: reset to see it"
            onPointerDown={(event) => event.stopPropagation()}
            onClick={reset}
          />
        )}
      </span>
      {sweeps && sweepButton && <span className="sweeps">{sweeps.map(sweepButton)}</span>}
      <div className="control">{children}</div>
      {below}
      <Remark path={path} entries={field.type === 'tuple' || field.type === 'list'} />
    </div>
  );
}
