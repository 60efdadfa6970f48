/** Key bindings such as "Mod+Shift+S". */

export const MAC = navigator.userAgent.includes('Macintosh');

const MAC_SIGNS: Record<string, string | undefined> = { Mod: '⌘', Shift: '⇧', Alt: '⌥', Ctrl: '⌃' };
const ARROWS: Record<string, string | undefined> = { Left: '←', Right: '→', Up: '↑', Down: '↓' };

/** The label on each key of a binding. */
export const keyLabels = (binding: string): string[] =>
  binding.split('+').map((key) => ARROWS[key] ?? (MAC ? (MAC_SIGNS[key] ?? key) : key.replace('Mod', 'Ctrl')));

function nameOf({ key, code, shiftKey }: KeyboardEvent): string {
  if (key === ' ') return 'Space';
  // On a layout with another alphabet, or with digits under Shift, a key is named by its position.
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  const foreign = code.startsWith('Key') ? /^[^ -~]$/.test(key) : !shiftKey;
  return place && foreign ? place : key.replace('Arrow', '');
}

export function matches(binding: string, event: KeyboardEvent): boolean {
  const parts = binding.split('+');
  const key = parts[parts.length - 1];
  const mod = parts.includes('Mod');
  return (
    key.toLowerCase() === nameOf(event).toLowerCase() &&
    event.metaKey === (MAC && mod) &&
    event.ctrlKey === ((!MAC && mod) || parts.includes('Ctrl')) &&
    event.altKey === parts.includes('Alt') &&
    // Whether a symbol needs Shift depends on the layout.
    (/^\W$/.test(key) || event.shiftKey === parts.includes('Shift'))
  );
}
