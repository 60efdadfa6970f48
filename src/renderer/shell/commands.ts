/** The one table of commands. The native menus, the keyboard and the sheet of shortcuts are all built from it. */
import { THEMES, type MenuEntry } from '../../core/bridge/desktop';
import { exportRun, openFile, save } from '../state/files';
import { showDialog, toggleEnlarged, useLayout } from '../state/layout';
import { nudge, reset, togglePlaying } from '../state/live';
import { attempt } from '../state/notices';
import { prefer, usePreferences } from '../state/preferences';
import { MAC } from './keys';

export interface Command extends Pick<MenuEntry, 'id' | 'label' | 'under' | 'apart' | 'role'> {
  /** As Electron writes them, with Mod for Ctrl or ⌘. A menu shows the first. */
  keys?: string[];
  /** The failure of a promise is shown as a notice. */
  run?: () => unknown;
  enabled?: () => boolean;
  checked?: () => boolean;
}

/** The stores that `enabled` and `checked` read. */
export const WATCHED = [useLayout, usePreferences];

/** Leaving a field commits what was typed in it. */
const committing = (run: () => unknown) => (): unknown => {
  const field = document.activeElement;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    field.blur();
    field.focus();
  }
  return run();
};

const semicolons = (): boolean => usePreferences.getState().csv === 'semicolon';

export const commands = (): Record<MenuEntry['menu'], Command[]> => ({
  File: [
    { id: 'open', label: 'Open…', keys: ['Mod+O'], run: committing(openFile) },
    { id: 'save', label: 'Save', keys: ['Mod+S'], apart: true, run: committing(() => save(false)) },
    { id: 'saveAs', label: 'Save As…', keys: ['Mod+Shift+S'], run: committing(() => save(true)) },
    { id: 'export', label: 'Export CSV…', keys: ['Mod+E'], apart: true, run: committing(exportRun) },
    {
      id: 'semicolons',
      label: 'CSV with Semicolons and Decimal Commas',
      checked: semicolons,
      run: () => prefer({ csv: semicolons() ? 'plain' : 'semicolon' }),
    },
    { id: 'quit', label: 'Quit', keys: ['Mod+Q'], apart: true, role: 'quit' },
  ],
  Edit: [
    { id: 'cut', label: 'Cut', keys: ['Mod+X'], role: 'cut' },
    { id: 'copy', label: 'Copy', keys: ['Mod+C'], role: 'copy' },
    { id: 'paste', label: 'Paste', keys: ['Mod+V'], role: 'paste' },
    { id: 'selectAll', label: 'Select All', keys: ['Mod+A'], role: 'selectAll' },
  ],
  Run: [
    { id: 'play', label: 'Run or Pause', keys: ['Space', 'Mod+Enter'], run: togglePlaying },
    { id: 'step', label: 'Step', keys: ['.'], run: () => nudge(1) },
    { id: 'reset', label: 'Reset', keys: ['R'], run: reset },
  ],
  View: [
    {
      id: 'enlarge',
      label: 'Enlarge the Bottom Panel',
      keys: ['Mod+J'],
      checked: () => useLayout.getState().enlarged,
      run: toggleEnlarged,
    },
    ...THEMES.map((theme) => ({
      id: `theme-${theme}`,
      label: theme[0].toUpperCase() + theme.slice(1),
      under: 'Theme',
      apart: true,
      checked: () => usePreferences.getState().theme === theme,
      run: () => prefer({ theme }),
    })),
    { id: 'zoomIn', label: 'Zoom In', keys: ['Mod+='], role: 'zoomIn' },
    { id: 'zoomOut', label: 'Zoom Out', keys: ['Mod+-'], role: 'zoomOut' },
    { id: 'resetZoom', label: 'Actual Size', keys: ['Mod+0'], role: 'resetZoom' },
    { id: 'fullScreen', label: 'Full Screen', keys: [MAC ? 'Ctrl+Mod+F' : 'F11'], role: 'togglefullscreen' },
  ],
  Help: [
    { id: 'shortcuts', label: 'Keyboard Shortcuts', keys: ['Mod+/', '?', 'F1'], run: () => showDialog('shortcuts') },
  ],
});

export const allCommands = (): Command[] => Object.values(commands()).flat();

export function runCommand(id: string): void {
  const command = allCommands().find((other) => other.id === id);
  if (command && command.enabled?.() !== false) attempt(Promise.resolve(command.run?.()));
}
