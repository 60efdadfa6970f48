import { MENUS, type MenuEntry } from '../../core/bridge/desktop';
import { call, on } from '../state/bridge';
import { notifyOnError } from '../state/notices';
import { commands, runCommand, COMMAND_STORES } from './commands';

let sent = '';

function sendMenu(): void {
  const table = commands();
  const entries = MENUS.flatMap((menu) =>
    table[menu].map(({ id, label, under, apart, role, keys, enabled, checked }): MenuEntry => {
      const accelerator = keys?.[0].replace('Mod', 'CmdOrCtrl');
      return { id, label, menu, under, apart, role, accelerator, enabled: enabled?.() ?? true, checked: checked?.() };
    }),
  );
  const now = JSON.stringify(entries);
  if (now !== sent) notifyOnError(call('setMenu', entries));
  sent = now;
}

/** Keeps the native menus in step with the table of commands. */
export function syncNativeMenu(): void {
  on('menu', runCommand);
  for (const store of COMMAND_STORES) store.subscribe(sendMenu);
  sendMenu();
}
