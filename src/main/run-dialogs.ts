/** Where runs meet the desktop: its dialogs, its file manager and its trash. */
import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { dialog, shell, type BrowserWindow } from 'electron';
import { z } from 'zod';
import type { Machine } from '../api/workbench/machine';
import type { Runs } from '../api/workbench/runs';
import { DROP_CHANNEL } from '../core/bridge/documents';
import { messageOf } from '../core/problem';
import type { Send } from './bridge';
import { askToOpen } from './dialogs';

export class RunDialogs {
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

  reveal(id: string): void {
    const { home, info } = this.runs.library.get(id);
    if (existsSync(info.folder)) shell.showItemInFolder(info.folder);
    else if (info.kind === 'library') shell.showItemInFolder(home);
    else throw new Error(`${info.folder} has been moved or deleted.`);
  }

  remove(id: string): Promise<void> {
    const { name } = this.runs.library.get(id).info;
    return this.runs.remove(id, (home) => this.trash(home, name));
  }

  /** A remote machine has no trash, so the user is asked first. */
  async removeRemote(machine: Machine, id: string): Promise<void> {
    const { name, host = '' } = (await machine.listRuns()).find((run) => run.id === id) ?? {};
    // A throwaway run is not listed, and goes without a question.
    if (
      name === undefined ||
      (await this.mayDelete(`Delete ${name} from ${host} for good?`, 'Its results cannot be brought back.'))
    )
      await machine.removeRun(id);
  }

  private async adopt(folder: string): Promise<string> {
    return this.runs.adopt(await realpath(folder));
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

  /** Some disks and desktops have no trash, so the user is then asked whether to delete the run. */
  private async trash(home: string, name: string): Promise<'trashed' | 'delete' | 'keep'> {
    try {
      if (existsSync(home)) await shell.trashItem(home);
      return 'trashed';
    } catch (error) {
      const question = `${name} cannot be moved to the trash. Delete it for good?`;
      return (await this.mayDelete(question, messageOf(error))) ? 'delete' : 'keep';
    }
  }

  private async mayDelete(message: string, detail: string): Promise<boolean> {
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'warning',
      message,
      detail,
      buttons: ['Delete', 'Cancel'],
      defaultId: 1,
      cancelId: 1,
    });
    return response === 0;
  }
}
