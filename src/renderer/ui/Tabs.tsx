import type { KeyboardEvent } from 'react';

interface TabsProps {
  label: string;
  names: string[];
  value: string;
  onChange: (name: string) => void;
}

/** A row of tabs that is one stop for the Tab key. The arrows, Home and End choose within it. */
export function Tabs({ label, names, value, onChange }: TabsProps) {
  const move = (event: KeyboardEvent<HTMLElement>): void => {
    const at = names.indexOf(value);
    const places: Record<string, number | undefined> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
    const place = places[event.key];
    if (place === undefined) return;
    event.preventDefault();
    const next = (place + names.length) % names.length;
    event.currentTarget.querySelectorAll('button')[next].focus();
    onChange(names[next]);
  };
  return (
    <div role="tablist" aria-label={label} className="tabs" onKeyDown={move}>
      {names.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === value}
          tabIndex={name === value ? 0 : -1}
          onClick={() => onChange(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
