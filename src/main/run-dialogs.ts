/** Where runs meet the desktop: its dialogs, its file manager and its trash. */
import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { dialog, shell, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { DROP_CHANNEL } from '../core/bridge/documents';
import { messageOf } from '../core/problem';
import { removeTree } from '../engine/store/work';
import type { Send } from './bridge';
import { askToOpen } from './dialogs';
import type { Run } from '../api/workbench/library';
import type { Runs } from '../api/workbench/runs';

class Declined extends Error {}

export class Desk {
  constructor(
    private readonly window: BrowserWindow,
    private readonly runs: Runs,
    private readonly send: Send,
  ) {
    window.webContents.ipc.on(DROP_CHANNEL, (_, paths) => void this.drop(z.array(z.string()).catch([]).parse(paths)));
  }

  async open(): Promise<string | null> {
    const path = await askToOpen(this.window, {
      title: 'Open a folder of results',
      properties: ['openDirectory'],
    });
    return path ? this.adopt(path) : null;
  }

  reveal({ home, info: { folder, kind } }: Run): void {
    if (existsSync(folder)) shell.showItemInFolder(folder);
    else if (kind === 'library') shell.showItemInFolder(home);
    else throw new Error(`${folder} has been moved or deleted.`);
  }

  async remove(id: string): Promise<void> {
    const { name } = this.runs.library.get(id).info;
    try {
      await this.runs.remove(id, (home) => this.trash(home, name));
    } catch (error) {
      if (!(error instanceof Declined)) throw error;
    }
  }

  private async adopt(folder: string): Promise<string> {
    const run = await this.runs.library.adopt(await realpath(folder));
    await this.runs.refresh(run);
    return run.info.id;
  }

  private async drop(paths: string[]): Promise<void> {
    for (const path of paths) {
      try {
        if ((await stat(path).catch(() => undefined))?.isDirectory()) this.send('runDropped', await this.adopt(path));
      } catch (error) {
        this.send('runWarning', messageOf(error));
      }
    }
  }

  /** Some disks and desktops have no trash. */
  private async trash(home: string, name: string): Promise<void> {
    try {
      if (existsSync(home)) await shell.trashItem(home);
    } catch (error) {
      const { response } = await dialog.showMessageBox(this.window, {
        type: 'warning',
        message: `${name} cannot be moved to the trash. Delete it for good?`,
        detail: messageOf(error),
        buttons: ['Delete', 'Cancel'],
        defaultId: 1,
        cancelId: 1,
      });
      if (response !== 0) throw new Declined();
      await removeTree(home);
    }
  }
}
