import type { LucideIcon } from 'lucide-react';
import { useId, type KeyboardEvent } from 'react';
import { notifyOnError } from '../state/notices';
import { Button } from '../ui/controls';
import './plots.css';

export interface MenuItem {
  name: string;
  /** A line of explanation under the name. */
  remark?: string;
  run: () => Promise<unknown>;
}

interface MenuProps {
  label: string;
  icon: LucideIcon;
  items: MenuItem[];
  className?: string;
  onOpen?: () => void;
}

function moveFocus(event: KeyboardEvent): void {
  const by = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
  if (by === 0) return;
  event.preventDefault();
  const items = [...event.currentTarget.querySelectorAll('button')];
  items.at((items.findIndex((item) => item === event.target) + by) % items.length)?.focus();
}

/** A button that opens a short list of things to do. */
export function Menu({ label, icon, items, className = 'quiet', onOpen }: MenuProps) {
  const id = useId();
  return (
    <>
      <Button
        className={className}
        icon={icon}
        label={label}
        aria-haspopup="menu"
        popoverTarget={id}
        onClick={onOpen}
      />
      <div
        id={id}
        popover="auto"
        role="menu"
        className="plot-menu"
        data-unexported
        onKeyDown={moveFocus}
        onToggle={({ newState, currentTarget }) =>
          newState === 'open' && currentTarget.querySelector('button')?.focus()
        }
      >
        {items.map(({ name, remark, run }) => (
          <Button
            key={name}
            role="menuitem"
            popoverTarget={id}
            popoverTargetAction="hide"
            onClick={() => notifyOnError(run())}
          >
            {name}
            {remark && <span className="muted">{remark}</span>}
          </Button>
        ))}
      </div>
    </>
  );
}
