/** The menu's commands and the keyboard. */
import type { MenuCommand } from '../../core/bridge/documents';
import { on } from '../state/bridge';
import { closeWindow, exportRun, openFile, save } from '../state/files';
import { nudge, reset, togglePlaying } from '../state/live';
import { attempt } from '../state/notices';

const MENU: Record<MenuCommand, () => Promise<unknown>> = {
  open: openFile,
  save: () => save(false),
  saveAs: () => save(true),
  export: exportRun,
  close: closeWindow,
};

const KEYS = new Map(Object.entries({ ' ': togglePlaying, '.': () => nudge(1), r: reset }));

export function runCommand(command: MenuCommand): void {
  // Leaving a field commits what was typed in it.
  if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  attempt(MENU[command]());
}

export function listenForCommands(): void {
  on('menu', runCommand);
  window.addEventListener('keydown', (event) => {
    const takesKeys = `input[type=text], select${event.key === ' ' ? ', button, summary, input[type=checkbox]' : ''}`;
    const action = KEYS.get(event.key);
    if (!action || event.ctrlKey || event.metaKey || event.altKey || (event.target as Element).closest(takesKeys))
      return;
    event.preventDefault();
    action();
  });
}
