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
      choose(item.id);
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

function update(menu: Built, before: MenuEntry[], entries: MenuEntry[]): void {
  // All are looked up first, since the ids move among them.
  const items = before.map(({ id, role }) => !role && menu.getMenuItemById(id));
  entries.forEach(({ id, label, enabled, checked = false }, i) => {
    if (items[i]) Object.assign(items[i], { id, label: escaped(label), enabled, checked });
  });
}

/** What cannot be changed in a menu that has been built. */
const layoutOf = (entries: MenuEntry[]): string =>
  JSON.stringify(
    entries.map(({ menu, under, apart, role, accelerator, checked }) => [
      menu,
      under,
      apart,
      role,
      accelerator,
      typeof checked,
    ]),
  );

let installed: { menu: Built; entries: MenuEntry[] } | undefined;

/** Electron 41 never frees a menu that was replaced, so one with the same layout is changed in place. */
export function installMenu(entries: MenuEntry[], choose: (id: string) => void): void {
  const kept = installed && layoutOf(installed.entries) === layoutOf(entries) ? installed : undefined;
  if (kept) update(kept.menu, kept.entries, entries);
  installed = { menu: kept?.menu ?? Menu.buildFromTemplate(templateOf(entries, choose)), entries };
  Menu.setApplicationMenu(installed.menu);
}
