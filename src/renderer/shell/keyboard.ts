import { allCommands, runCommand } from './commands';
import { matches } from './key-bindings';

const TAKE_TEXT = 'input:not([type=range], [type=checkbox], [type=radio]), textarea, select';

/** A key with no modifier belongs to the focused control, if that has a use for it. */
function isTaken(binding: string, target: Element): boolean {
  if (/Mod\+|Ctrl\+|F\d/.test(binding)) return false;
  const pressed = binding === 'Space' && 'button, summary, input[type=checkbox], input[type=radio]';
  const moved = /Left|Right|Up|Down|Home|End/.test(binding) && 'input, [role=separator]';
  return target.closest([TAKE_TEXT, pressed, moved].filter(Boolean).join()) !== null;
}

export function listenForKeys(): void {
  window.addEventListener('keydown', (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector('dialog:modal')) return;
    const binds = (binding: string): boolean => matches(binding, event) && !isTaken(binding, event.target as Element);
    const command = allCommands().find(({ keys, run }) => run && keys?.some(binds));
    if (!command) return;
    event.preventDefault();
    runCommand(command.id);
  });
}
