import type { LucideIcon } from 'lucide-react';
import { useState, type ButtonHTMLAttributes, type InputHTMLAttributes, type ReactNode } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { messageOf } from '../../core/problem';

interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
}

export function Button({ icon: Icon, label, children, ...rest }: ButtonProps) {
  return (
    <button type="button" aria-label={label} title={label} {...rest}>
      {Icon && <Icon size={15} aria-hidden />}
      {children}
    </button>
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: (string | readonly [value: string, text: string])[];
  onChange: (value: string) => void;
  className?: string;
}

export function Select({ label, value, options, onChange, className }: SelectProps) {
  return (
    <select aria-label={label} className={className} value={value} onChange={(event) => onChange(event.target.value)}>
      {options.map((option) => {
        const [key, text] = typeof option === 'string' ? [option, option] : option;
        return (
          <option key={key} value={key}>
            {text}
          </option>
        );
      })}
    </select>
  );
}

interface TextInputProps extends Omit<InputHTMLAttributes<HTMLInputElement>, 'value'> {
  label: string;
  value: string;
  /** Returns false to keep the typed text, so that it can be corrected. */
  onCommit: (text: string) => boolean;
  onRevert?: () => void;
  onDraft?: (text: string) => void;
}

/** A text field that commits on Enter or on losing the focus. Escape reverts it. */
export function TextInput({ label, value, onCommit, onRevert, onDraft, ...rest }: TextInputProps) {
  // A draft belongs to the value that it was typed over, and is dropped when that value changes by other means.
  const [draft, setDraft] = useState<{ text: string; over: string }>();
  if (draft && draft.over !== value) setDraft(undefined);
  const text = draft?.over === value ? draft.text : value;
  const revert = (): void => {
    setDraft(undefined);
    if (draft) onRevert?.();
  };
  const commit = (): void => {
    if (text === value) revert();
    else if (onCommit(text.trim())) setDraft(undefined);
  };
  return (
    <input
      type="text"
      aria-label={label}
      data-draft={draft ? (text === value ? 'undone' : 'typed') : 'none'}
      value={text}
      onChange={(event) => {
        setDraft({ text: event.target.value, over: value });
        onDraft?.(event.target.value.trim());
      }}
      onBlur={commit}
      onKeyDown={({ key }) => {
        if (key === 'Enter') commit();
        if (key === 'Escape') revert();
      }}
      {...rest}
    />
  );
}

export function Progress({ label, share }: { label: string; share: number }) {
  return <progress aria-label={label} max={1} value={share} />;
}

/** An error boundary, so that a panel that fails does not take the window with it. */
export function PanelBoundary({ name, children }: { name: string; children: ReactNode }) {
  return (
    <ErrorBoundary
      fallbackRender={({ error, resetErrorBoundary }) => (
        <div className="placeholder" role="alert">
          <p>
            The {name} cannot be shown: {messageOf(error)}
          </p>
          <Button onClick={resetErrorBoundary}>Try again</Button>
        </div>
      )}
    >
      {children}
    </ErrorBoundary>
  );
}
