import { Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand } from '../core/bridge/documents';

export function installMenu(run: (command: MenuCommand) => void): void {
  const item = (id: MenuCommand, label: string, keys: string): MenuItemConstructorOptions => ({
    id,
    label,
    accelerator: `CommandOrControl+${keys}`,
    click: () => run(id),
  });
  const mac = process.platform === 'darwin';
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(mac ? [{ role: 'appMenu' } as const] : []),
      {
        label: '&File',
        submenu: [
          item('open', 'Open…', 'O'),
          item('save', 'Save', 'S'),
          item('saveAs', 'Save As…', 'Shift+S'),
          item('export', 'Export CSV…', 'E'),
          { type: 'separator' },
          { role: mac ? 'close' : 'quit' },
        ],
      },
      { role: 'editMenu' },
      {
        label: '&View',
        submenu: [{ role: 'zoomIn' }, { role: 'zoomOut' }, { role: 'resetZoom' }, { role: 'togglefullscreen' }],
      },
    ]),
  );
}
