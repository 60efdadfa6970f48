import { X } from 'lucide-react';
import { useLayoutEffect, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { Button } from './controls';
import { tabStopsIn } from './focus';

interface DialogProps {
  title: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

/** The browser would let Tab leave the page at either end. */
function wrapFocus(event: KeyboardEvent<HTMLElement>): void {
  const stops = tabStopsIn(event.currentTarget);
  if (event.shiftKey) stops.reverse();
  if (event.key !== 'Tab' || event.target !== stops.at(-1)) return;
  event.preventDefault();
  stops[0].focus();
}

/** A modal dialog that is open while it is mounted. It holds the focus, and gives it back on closing. */
export function Dialog({ title, className = '', onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      className={`dialog ${className}`}
      aria-label={title}
      onCancel={onClose}
      onKeyDown={wrapFocus}
      // Only the backdrop is not covered by a child.
      onPointerDown={({ target, currentTarget }) => target === currentTarget && onClose()}
    >
      <header>
        <h2>{title}</h2>
        <Button icon={X} className="quiet" label="Close" onClick={onClose} />
      </header>
      <div className="content">{children}</div>
    </dialog>
  );
}
