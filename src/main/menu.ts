/** The native menus, from the page's table of commands. */
import { Menu, type MenuItemConstructorOptions as Item } from 'electron';
import { MENUS, type MenuEntry } from '../core/bridge/desktop';

const MAC = process.platform === 'darwin';

const escaped = (label: string): string => label.replaceAll('&', '&&');

function itemOf({ id, label, role, accelerator, enabled, checked }: MenuEntry, choose: (id: string) => void): Item {
  // macOS has Quit in the menu of the app.
  if (role) return MAC && role === 'quit' ? { role: 'close' } : { id, label, role, accelerator };
  return {
    id,
    label: escaped(label),
    enabled,
    ...(checked !== undefined && { type: 'checkbox', checked }),
    // The page hears the keys, since it knows when they belong to a field. macOS binds whatever a menu shows.
    accelerator: MAC && !accelerator?.includes('CmdOrCtrl') ? undefined : accelerator,
    registerAccelerator: false,
    click(item) {
      // The mark moves when the page says so.
      if (checked !== undefined) item.checked = !item.checked;
      choose(id);
    },
  };
}

function itemsOf(entries: MenuEntry[], choose: (id: string) => void): Item[] {
  return entries.flatMap((entry): Item[] => {
    const group = entry.under ? entries.filter(({ under }) => under === entry.under) : [entry];
    if (entry !== group[0]) return [];
    const items = group.map((member) => itemOf(member, choose));
    const item = entry.under ? { label: entry.under, submenu: items } : items[0];
    return entry.apart ? [{ type: 'separator' }, item] : [item];
  });
}

function templateOf(entries: MenuEntry[], choose: (id: string) => void): Item[] {
  const menus = MENUS.flatMap((name): Item[] => {
    const own = entries.filter(({ menu }) => menu === name);
    return own.length > 0 ? [{ label: `&${name}`, submenu: itemsOf(own, choose) }] : [];
  });
  if (MAC) menus.splice(-1, 0, { role: 'windowMenu' });
  return MAC ? [{ role: 'appMenu' }, ...menus] : menus;
}

type Built = ReturnType<typeof Menu.buildFromTemplate>;

function update(menu: Built, entries: MenuEntry[]): void {
  for (const { id, label, role, enabled, checked = false } of entries) {
    const item = !role && menu.getMenuItemById(id);
    if (item) Object.assign(item, { label: escaped(label), enabled, checked });
  }
}

let installed: { menu: Built; ids: string } | undefined;

/** Electron 41 never frees a menu that was replaced, so one with the same entries is changed in place. */
export function installMenu(entries: MenuEntry[], choose: (id: string) => void): void {
  const ids = entries.map(({ id }) => id).join();
  if (installed?.ids === ids) update(installed.menu, entries);
  else installed = { menu: Menu.buildFromTemplate(templateOf(entries, choose)), ids };
  Menu.setApplicationMenu(installed.menu);
}
