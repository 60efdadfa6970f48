import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron } from 'playwright-core';
import { PNG } from 'pngjs';
import { eventually, soon } from './expectations';

const ROOT = join(import.meta.dirname, '../..');

/** Starts the built app in real Electron. `npm test` provides Electron and a display. An earlier `folder` has its profile. */
export async function launch({
  file = '',
  scheme = 'dark',
  env = {},
  folder = mkdtempSync(join(tmpdir(), 'spikewave-window-')),
} = {}) {
  const executablePath = process.env.SPIKEWAVE_ELECTRON;
  if (!executablePath)
    throw new Error('SPIKEWAVE_ELECTRON is not set. Run the window tests with "npm test -- test/window".');
  const electron = await _electron.launch({
    executablePath,
    args: [
      ...JSON.parse(process.env.SPIKEWAVE_ELECTRON_FLAGS ?? '[]'),
      `--user-data-dir=${join(folder, 'profile')}`,
      ROOT,
    ],
    env: { ...process.env, SPIKEWAVE_NODE: process.execPath, SPIKEWAVE_OPEN: file, ...env },
    colorScheme: scheme,
    timeout: 120_000,
  });
  const page = await electron.firstWindow({ timeout: 120_000 });
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const field = (label) => page.getByLabel(label, { exact: true });

  const app = {
    electron,
    page,
    folder,
    /** The page's errors since this was last called, so that each fails one test only. */
    takeErrors: () => errors.splice(0),
    field,
    click: (name) => page.getByRole('button', { name, exact: true }).click(),
    tab: (name) => page.getByRole('tab', { name, exact: true }).click(),
    figure: (name) => page.getByRole('figure', { name, exact: true }),
    /** The name of the open experiment, as the header shows it. */
    title: () => page.locator('.document').innerText(),
    async type(label, text) {
      await field(label).fill(text);
      await field(label).press('Enter');
    },
    /** The live run's clock, in the unit that it shows. */
    time: async () => parseFloat(await field('Time').innerText()),
    /** In one step, since a run may end by itself between a look at the button and a click. */
    pause: () => page.locator('button.run').evaluate((button) => button.textContent === 'Pause' && button.click()),
    /** Holds the live run at time 0. */
    async rewind() {
      await app.pause();
      await app.click('Reset');
      await soon(app.time).toBe(0);
      // The 3D views follow the clock by a frame.
      await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
    },
    /** Writes a file, for the next dialog to pick. */
    async offer(name, text) {
      const path = join(folder, name);
      writeFileSync(path, text);
      await app.answerDialogs({ path, button: "Don't Save" });
      return path;
    },
    async open(name, experiment) {
      const path = await app.offer(name, JSON.stringify(experiment, null, 2));
      await app.click('Open…');
      await soon(app.title).toBe(name);
      return path;
    },
    /** Waits for a notice and gives its text. It is dismissed in the same step, since it also goes by itself. */
    notice: (words) =>
      eventually(() =>
        page.evaluate((words) => {
          const all = [...document.querySelectorAll('.notice')];
          const found = all.find(({ textContent }) => textContent.includes(words));
          if (!found) throw new Error(`No notice says "${words}": ${all.map(({ textContent }) => textContent)}`);
          found.querySelector('[aria-label=Dismiss]').click();
          return found.querySelector('p').textContent;
        }, words),
      ),
    /** Has something written to a path in the folder, by a button's name or a function. Gives the path and the notice. */
    async written(name, start, words = 'Saved') {
      const path = join(folder, name);
      await app.answerDialogs({ path });
      const begun = typeof start === 'string' ? app.click(start) : start();
      const [notice] = await Promise.all([app.notice(`${words} ${path}`), begun]);
      return { path, notice };
    },
    /** Native dialogs cannot be driven, so they are given their answers. */
    answerDialogs: (answers) =>
      electron.evaluate(({ dialog }, { path, button }) => {
        dialog.showSaveDialog = async () => ({ canceled: false, filePath: path });
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
        globalThis.questions = [];
        dialog.showMessageBox = async (_, { buttons, message, detail }) => {
          globalThis.questions.push(detail ? `${message}\n${detail}` : message);
          return { response: buttons.indexOf(button) };
        };
      }, answers),
    /** What message boxes have asked since they were last given an answer. */
    questions: () => electron.evaluate(() => globalThis.questions),
    /** Chooses an entry of the native menus, once they offer it. They follow the page by a moment. */
    menu: (id) =>
      eventually(() =>
        electron.evaluate(({ Menu }, id) => {
          const item = Menu.getApplicationMenu().getMenuItemById(id);
          if (!item?.enabled) throw new Error(`The menus do not offer ${id}.`);
          item.click();
        }, id),
      ),
    /** Drops files or folders on the window, as the desktop does. */
    async drop(...files) {
      const session = await page.context().newCDPSession(page);
      const data = { items: [], files, dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', { type, x: 600, y: 300, data });
      await session.detach();
    },
    /** As `kill -9`. The folder stays. */
    async kill() {
      const child = electron.process();
      process.kill(await electron.evaluate(() => process.pid), 'SIGKILL');
      if (child.exitCode === null && child.signalCode === null) await once(child, 'exit');
    },
    async close() {
      await electron
        .evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().forEach((window) => window.destroy()))
        .catch(() => {});
      await electron.close().catch(() => {});
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  return app;
}

/** The pixels of an element that satisfy a test of their red, green and blue, as shares of its width and height. */
export async function pixelsOf(locator, test) {
  const { width, height, data } = PNG.sync.read(await locator.screenshot());
  const found = [];
  for (let i = 0; i < width * height; i++) {
    if (test(data[4 * i], data[4 * i + 1], data[4 * i + 2]))
      found.push({ x: (i % width) / width, y: Math.floor(i / width) / height });
  }
  return { found, share: found.length / (width * height) };
}
