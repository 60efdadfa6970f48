/** The one table of commands. The native menus, the keyboard and the sheet of shortcuts are all built from it. */
import { THEMES, type MenuEntry } from '../../core/bridge/desktop';
import { keepRun, openResults } from '../results/runs/actions';
import { clearRecent, exportRun, openFile, openRecent, save, useRecent } from '../state/files';
import { copyAsCommand } from '../state/copy-command';
import { redo, undo } from '../state/undo';
import { showDialog, showTab, toggleEnlarged, useLayout } from '../state/layout';
import { nudge, reset, scrub, togglePlaying } from '../state/live';
import { notifyOnError } from '../state/notices';
import { prefer, usePreferences } from '../state/preferences';
import { commitField, focusRegion, execInField, isTyping } from '../ui/focus';
import { MAC } from './key-bindings';

export interface Command extends Pick<MenuEntry, 'id' | 'label' | 'under' | 'apart' | 'role'> {
  /** The key bindings as Electron writes them, with Mod for Ctrl or ⌘. A menu shows the first. */
  keys?: string[];
  /** If this returns a promise that fails, the error is shown as a notice. */
  run?: () => unknown;
  enabled?: () => boolean;
  checked?: () => boolean;
}

/** The stores that `enabled` and `checked` read. */
export const COMMAND_STORES = [useLayout, usePreferences, useRecent];

const committing = (run: () => unknown) => (): unknown => {
  commitField();
  return run();
};

function toggleText(): void {
  showTab(useLayout.getState().tab === 'Text' ? 'Live' : 'Text');
  requestAnimationFrame(() =>
    document.querySelector<HTMLElement>('.text-view textarea')?.focus({ preventScroll: true }),
  );
}

function recentCommands(): Command[] {
  const { files } = useRecent.getState();
  return [
    // The native menu follows this list a moment later, so an entry is known by its path and not by its place.
    ...files.map((file) => ({ id: `recent:${file.path}`, label: file.path, run: committing(() => openRecent(file)) })),
    { id: 'clearRecent', label: 'Clear the List', enabled: () => files.length > 0, run: clearRecent },
  ].map((command) => ({ ...command, under: 'Open Recent' }));
}

const semicolons = (): boolean => usePreferences.getState().csv === 'semicolon';

export const commands = (): Record<MenuEntry['menu'], Command[]> => ({
  File: [
    { id: 'open', label: 'Open…', keys: ['Mod+O'], run: committing(openFile) },
    ...recentCommands(),
    { id: 'openResults', label: 'Open Results…', keys: ['Mod+Shift+O'], run: openResults },
    { id: 'gallery', label: 'Gallery…', keys: ['Mod+G'], run: () => showDialog('gallery') },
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
    { id: 'undo', label: 'Undo', keys: ['Mod+Z'], run: () => (isTyping('undo') ? execInField('undo') : undo()) },
    {
      id: 'redo',
      label: 'Redo',
      keys: MAC ? ['Mod+Shift+Z'] : ['Mod+Shift+Z', 'Mod+Y'],
      run: () => (isTyping('redo') ? execInField('redo') : redo()),
    },
    { id: 'cut', label: 'Cut', keys: ['Mod+X'], apart: true, role: 'cut' },
    { id: 'copy', label: 'Copy', keys: ['Mod+C'], role: 'copy' },
    { id: 'paste', label: 'Paste', keys: ['Mod+V'], role: 'paste' },
    { id: 'selectAll', label: 'Select All', keys: ['Mod+A'], role: 'selectAll' },
    { id: 'copyCommand', label: 'Copy as Command', keys: ['Mod+Shift+C'], apart: true, run: committing(copyAsCommand) },
  ],
  Run: [
    { id: 'play', label: 'Run or Pause', keys: ['Space', 'Mod+Enter'], run: togglePlaying },
    { id: 'step', label: 'Step', keys: ['.'], run: () => nudge(1) },
    { id: 'lookBack', label: 'Look Back a Frame', keys: [','], run: () => scrub(-1) },
    { id: 'reset', label: 'Reset', keys: ['R'], run: reset },
    { id: 'keepRun', label: 'Run and Keep', keys: ['Mod+K'], apart: true, run: committing(keepRun) },
  ],
  View: [
    { id: 'text', label: 'Text of the Experiment', keys: ['Mod+T'], run: toggleText },
    {
      id: 'enlarge',
      label: 'Enlarge the Bottom Panel',
      keys: ['Mod+J'],
      checked: () => useLayout.getState().enlarged,
      run: toggleEnlarged,
    },
    { id: 'nextPanel', label: 'Go to the Next Panel', keys: ['F6'], run: () => focusRegion(1) },
    { id: 'previousPanel', label: 'Go to the Previous Panel', keys: ['Shift+F6'], run: () => focusRegion(-1) },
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
  if (command && command.enabled?.() !== false) notifyOnError(new Promise((resolve) => resolve(command.run?.())));
}
