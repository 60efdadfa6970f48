/** The native menus, and what is remembered between launches. */
import type { CsvStyle } from '../messages';

export const THEMES = ['system', 'dark', 'light'] as const;

export interface Preferences {
  theme: (typeof THEMES)[number];
  csv: CsvStyle;
}

export const DEFAULT_PREFERENCES: Preferences = { theme: 'system', csv: 'plain' };

export const MENUS = ['File', 'Edit', 'Run', 'View', 'Help'] as const;

/** The menu entries that Electron carries out by itself. */
export const ROLES = [
  'cut',
  'copy',
  'paste',
  'selectAll',
  'zoomIn',
  'zoomOut',
  'resetZoom',
  'togglefullscreen',
  'quit',
] as const;

export interface MenuEntry {
  id: string;
  label: string;
  menu: (typeof MENUS)[number];
  /** The name of the submenu that holds the entry. */
  under?: string;
  /** Whether a separator comes before the entry. */
  apart?: boolean;
  role?: (typeof ROLES)[number];
  accelerator?: string;
  enabled: boolean;
  checked?: boolean;
}

export interface DesktopCommands {
  preferences(): Preferences;
  setPreferences(change: Partial<Preferences>): void;
  setMenu(entries: MenuEntry[]): void;
}

export interface DesktopEvents {
  /** The id of the entry that was chosen. */
  menu: string;
}
