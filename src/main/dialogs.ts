/** File dialogs. Electron would open each in Downloads, so the folder that the user last chose is kept here. */
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { app, dialog, type BrowserWindow, type OpenDialogOptions, type SaveDialogOptions } from 'electron';
import { lastFolder, recentPaths } from './remembered';

/** A whole path stays as it is. A bare name, or none, is placed in the last folder that is still there. */
function placed(defaultPath = ''): string {
  const folders = [lastFolder.read(), ...recentPaths.read().map((path) => dirname(path))];
  return resolve(folders.find((folder) => existsSync(folder)) ?? app.getPath('documents'), defaultPath);
}

function remember(path: string | undefined): string | undefined {
  try {
    if (path) lastFolder.write(dirname(path));
  } catch {
    // A profile that cannot be written is no reason to fail an open or a save.
  }
  return path;
}

/** Gives nothing if the user cancels. */
export async function askToOpen(window: BrowserWindow, options: OpenDialogOptions): Promise<string | undefined> {
  const { filePaths } = await dialog.showOpenDialog(window, { ...options, defaultPath: placed(options.defaultPath) });
  return remember(filePaths.at(0));
}

/** Gives nothing if the user cancels. */
export async function askWhereToSave(window: BrowserWindow, options: SaveDialogOptions): Promise<string | undefined> {
  const answer = await dialog.showSaveDialog(window, { ...options, defaultPath: placed(options.defaultPath) });
  return remember(answer.canceled ? undefined : answer.filePath);
}
