/** A packaged app, copied away from the checkout and started as a user would, with no Node on the PATH. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { captured, quietly } from '../../scripts/setup/processes.js';

const WINDOWS = process.platform === 'win32';
const RESOURCES = process.platform === 'darwin' ? 'Spikewave.app/Contents/Resources' : 'resources';

/**
 * Waits until `look` gives something.
 * @template T
 * @param {string} what
 * @param {() => T | undefined | Promise<T | undefined>} look
 * @returns {Promise<T>}
 */
export async function until(what, look) {
  for (const end = Date.now() + 120_000; Date.now() < end;) {
    const found = await look();
    if (found) return found;
    await setTimeout(100);
  }
  assert.fail(`Waited two minutes for ${what}.`);
}

/**
 * The system's dialog is outside the page, and the fuses bar the inspector that could stand in for it. X11 only.
 * @param {string} name In the folder that it opens on.
 */
export async function answerSaveDialog(name) {
  const search = () => captured(['xdotool', 'search', '--onlyvisible', '--name', '^Name a folder']);
  const id = await until('the save dialog', async () => (await search()).stdout.split('\n')[0]);
  /** @param {string[]} args */
  const xdotool = (...args) => quietly('xdotool', ['xdotool', ...args]);
  await xdotool('windowfocus', '--sync', id, 'sleep', '1', 'key', 'ctrl+a');
  await xdotool('type', '--delay', '60', name);
  // Which key accepts it depends on the button that this Electron gives it.
  for (const key of ['alt+s', 'Return'])
    if ((await search()).status === 0) await xdotool('sleep', '1', 'key', key, 'sleep', '3');
}

export class MovedApp {
  /**
   * @param {string} built The unpacked app.
   * @param {string} home An empty folder, for the app and all that it writes.
   */
  constructor(built, home) {
    this.home = home;
    this.folder = join(home, 'app');
    this.resources = join(this.folder, RESOURCES);
    cpSync(built, this.folder, { recursive: true, verbatimSymlinks: true });
    mkdirSync(join(home, 'empty'));
    const inherited = Object.entries(process.env).filter(([name]) => !/^(path$|npm_|node|spikewave_)/i.test(name));
    this.env = { ...Object.fromEntries(inherited), PATH: join(home, 'empty') };
  }

  /**
   * @param {string[]} args
   * @returns {import('../../scripts/setup/processes.js').Command}
   */
  command(...args) {
    const path = join(this.resources, 'bin/spikewave');
    return WINDOWS ? [process.env.ComSpec ?? 'cmd.exe', '/d', '/c', 'call', `${path}.cmd`, ...args] : [path, ...args];
  }

  /** @param {string[]} args */
  spikewave(...args) {
    return quietly(`spikewave ${args[0]}`, this.command(...args), { cwd: this.home, env: this.env });
  }

  /**
   * Opens the window on a file, and gives its page to `drive`. The app must then close with status 0.
   * @param {string} file
   * @param {(page: import('playwright-core').Page) => Promise<void>} drive
   */
  async window(file, drive) {
    const { chromium } = await import('playwright-core');
    const profile = join(this.home, 'profile');
    const flags = ['--remote-debugging-port=0', `--user-data-dir=${profile}`];
    const [program, ...args] = this.command(file);
    const env = { ...this.env, SPIKEWAVE_ELECTRON_FLAGS: JSON.stringify(flags) };
    const child = spawn(program, args, { cwd: this.home, env, stdio: ['ignore', 'ignore', 'pipe'] });
    let log = '';
    child.stderr.setEncoding('utf8').on('data', (/** @type {string} */ text) => (log += text));
    const ended = once(child, 'exit');
    try {
      const portFile = join(profile, 'DevToolsActivePort');
      const port = await until('the window', () => {
        assert.equal(child.exitCode, null, log);
        return existsSync(portFile) ? /^\d+(?=\r?\n)/.exec(readFileSync(portFile, 'utf8'))?.[0] : undefined;
      });
      const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
      const page = await until('the page', () => browser.contexts()[0].pages().at(0));
      page.setDefaultTimeout(120_000);
      await drive(page);
      await page.close();
      await until('the app to end', () => child.exitCode !== null);
      assert.equal(child.exitCode, 0, log);
    } finally {
      child.kill();
      if (!WINDOWS) await ended;
      child.stderr.destroy();
    }
  }
}
