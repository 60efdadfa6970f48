/** Starts the built app for a benchmark, as `npm test` does for the tests. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ElectronApplication, Page } from 'playwright-core';
import { hasDisplay, isSoftwareDisplay } from '../scripts/setup/display.js';
import { electronEnvironment, electronFlags } from '../scripts/setup/electron-launch.js';
import { ensureElectron } from '../scripts/setup/electron.js';
import { startVirtualDisplay } from '../tools/setup/virtual-display.js';
import { ROOT } from '../src/api/installation';
import { withScratch } from './harness';

export interface App {
  electron: ElectronApplication;
  page: Page;
  /** For the benchmark's own files. */
  folder: string;
}

export async function withWindow(use: (app: App) => Promise<void>): Promise<void> {
  // It cannot be bundled.
  const { _electron } = createRequire(join(ROOT, 'package.json'))(
    'playwright-core',
  ) as typeof import('playwright-core');
  const found = await ensureElectron();
  const display = hasDisplay() ? undefined : await startVirtualDisplay();
  const flags = electronFlags(found, display !== undefined || isSoftwareDisplay());
  try {
    await withScratch(async (folder) => {
      const electron = await _electron.launch({
        executablePath: found.executable,
        args: [...flags, '--js-flags=--expose-gc', `--user-data-dir=${join(folder, 'profile')}`, ROOT],
        env: { ...electronEnvironment(), ...(display && { DISPLAY: display.name }) },
      });
      try {
        const page = await electron.firstWindow();
        page.setDefaultTimeout(60_000);
        await use({ electron, page, folder });
      } finally {
        await electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().forEach((each) => each.destroy()));
        await electron.close();
      }
    });
  } finally {
    display?.stop();
  }
}
