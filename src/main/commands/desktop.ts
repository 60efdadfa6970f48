import { nativeTheme } from 'electron';
import { z } from 'zod';
import { MENUS, ROLES, type DesktopCommands } from '../../core/bridge/desktop';
import { ARGUMENT, type Send, type CommandTable } from '../bridge';
import { installMenu } from '../menu';
import { PREFERENCES, preferences } from '../remembered';

const words = z.string().max(5000);
const entry = z.strictObject({
  id: words,
  label: words,
  menu: z.enum(MENUS),
  under: words.optional(),
  apart: z.boolean().optional(),
  role: z.enum(ROLES).optional(),
  accelerator: z.string().max(40).optional(),
  enabled: z.boolean(),
  checked: z.boolean().optional(),
});

export function desktopCommands(send: Send): CommandTable<DesktopCommands> {
  const choose = (id: string): void => send('menu', id);
  // Until the page sends its commands, this stands in for Electron's own menu.
  installMenu([{ id: 'quit', label: 'Quit', menu: 'File', role: 'quit', enabled: true }], choose);
  return {
    preferences: { takes: ARGUMENT.none, run: () => preferences.read() },
    setPreferences: {
      takes: z.tuple([PREFERENCES.partial()]),
      run(change) {
        if (change.theme) nativeTheme.themeSource = change.theme;
        preferences.write({ ...preferences.read(), ...change });
      },
    },
    setMenu: { takes: z.tuple([z.array(entry).max(200)]), run: (entries) => installMenu(entries, choose) },
  };
}
