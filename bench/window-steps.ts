/** What a user does in the window, for the benchmarks that drive it. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../src/core/schema/fields';
import { cellsFor } from './harness';
import { withWindow, type App } from './window';

export const probed = (size: number, duration: number, cell: number | string): JsonObject => {
  const cells = cellsFor(size, duration);
  const [target] = Object.keys(cells.populations as JsonObject);
  return { ...cells, probes: { v: { target, cell, variable: 'v' } } };
};
export const swept = (count: number): JsonObject => ({ sweep: { temperature: { from: 5, to: 20, count } } });

export const click = ({ page }: App, name: string): Promise<void> =>
  page.getByRole('button', { name, exact: true }).first().click();
export const tab = ({ page }: App, name: string): Promise<void> => page.getByRole('tab', { name, exact: true }).click();

/** Opens it as a file, and pauses its live run. */
export async function open(app: App, name: string, experiment: JsonObject): Promise<void> {
  const path = join(app.folder, `${name}.json`);
  writeFileSync(path, JSON.stringify(experiment));
  await app.electron.evaluate(({ dialog }, file) => {
    dialog.showOpenDialog = () => Promise.resolve({ canceled: false, filePaths: [file] });
  }, path);
  await click(app, 'Open…');
  await app.page.locator('.document', { hasText: `${name}.json` }).waitFor();
  await click(app, 'Pause');
}

export async function runToEnd(app: App, isSweep: boolean): Promise<void> {
  if (isSweep) await tab(app, 'Sweep');
  await click(app, isSweep ? 'Run sweep' : 'Run and keep');
  await app.page.locator('.run-list .state.finished').waitFor({ timeout: 600_000 });
}

export async function discard(app: App): Promise<void> {
  await app.page.getByRole('button', { name: /^More for/ }).click();
  await app.page.getByRole('menuitem', { name: 'Move to the trash' }).click();
  await app.page.locator('.run-list .empty').waitFor();
}

/** Starts the window on a device, paused, with its list of runs in view. */
export const withWorkbench = (device: string, use: (app: App) => Promise<void>): Promise<void> =>
  withWindow(async (app) => {
    // The user's own trash is left alone.
    await app.electron.evaluate(({ shell }) => {
      const { rm } = process.getBuiltinModule('node:fs/promises');
      shell.trashItem = (path) => rm(path, { recursive: true });
    });
    await app.page.getByLabel('Device', { exact: true }).selectOption(device === 'gpu' ? 'gpu0' : device);
    await click(app, 'Pause');
    await tab(app, 'Runs');
    await use(app);
  });
