/** `npm run package:trial [-- FOLDER]`: tries the unpacked app in dist/, or another, away from the checkout. */
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { answerSaveDialog, MovedApp, until } from './packaging/moved-app.js';
import { ensureAdapter } from './setup/adapter.js';
import { ensureSystemPackages, hasApt } from '../scripts/setup/debian.js';
import { hasDisplay } from '../scripts/setup/display.js';
import { parseJson } from '../scripts/setup/files.js';
import { ROOT } from '../scripts/setup/places.js';
import { quietly } from '../scripts/setup/processes.js';
import { say, script, SetupError } from '../scripts/setup/report.js';
import { startVirtualDisplay } from './setup/virtual-display.js';

const DIST = join(ROOT, 'dist');
const LINUX = process.platform === 'linux';
const FILE = 'courbe été.json';
const EXPERIMENT = {
  model: 'neuron',
  duration: 40,
  sampleInterval: 0.1,
  populations: { cells: { size: 200, cell: 'squid' } },
  stimuli: { drive: { kind: 'step', target: 'cells', amplitude: 10 } },
  probes: { v: { target: 'cells', cell: 0, variable: 'v' } },
  sweep: { 'stimuli.drive.amplitude': { from: 0, to: 20, count: 5 } },
};
/** Each cell's first spike under 10 uA/cm2, in ms. */
const FIRST_SPIKE = 1.9;

function builtApp() {
  const given = process.argv.at(2);
  if (given) return resolve(process.env.INIT_CWD ?? '.', given);
  const name = (existsSync(DIST) ? readdirSync(DIST) : []).find((each) => /-unpacked$|^mac(-\w+)?$/.test(each));
  if (!name) throw new SetupError('There is no app in dist/. Run "npm run package -- --dir" first.');
  return join(DIST, name);
}

/**
 * @param {string} folder
 * @param {string} kind Of the device that must have been used.
 */
function assertResults(folder, kind) {
  const record = /** @type {{ devices: { kind: string }[] }} */ (
    parseJson(readFileSync(join(folder, 'run.json'), 'utf8'))
  );
  assert.equal(record.devices.map((device) => device.kind).join(), kind);
  const first = /^[02],cells,0,(.*)/m.exec(readFileSync(join(folder, 'spikes.csv'), 'utf8'))?.[1];
  assert.ok(Math.abs(Number(first) - FIRST_SPIKE) < 0.01, `The first spike is at ${String(first)} ms.`);
}

/**
 * @param {string} folder
 * @param {string} other
 */
function assertSame(folder, other) {
  for (const name of ['summary.csv', 'spikes.csv', 'traces.csv'])
    assert.ok(readFileSync(join(folder, name)).equals(readFileSync(join(other, name))), `${name} differs`);
}

/** @param {string} executable */
async function checkFuses(executable) {
  const reader = join(ROOT, 'tools/packaging/node_modules/@electron/fuses/dist/bin.js');
  const fuses = await quietly('Reading the fuses', [process.execPath, reader, 'read', '--app', executable]);
  for (const line of [
    'RunAsNode is Disabled',
    'EnableNodeOptionsEnvironmentVariable is Disabled',
    'EnableNodeCliInspectArguments is Disabled',
    'GrantFileProtocolExtraPrivileges is Disabled',
    'EnableEmbeddedAsarIntegrityValidation is Enabled',
    'OnlyLoadAppFromAsar is Enabled',
  ])
    assert.ok(stripVTControlCharacters(fuses).includes(line), fuses);
  say('ok  the fuses are set');
}

/** @param {MovedApp} app */
async function tryCommandLine(app) {
  assert.equal(readdirSync(join(app.resources, 'engine/node_modules/webgpu/dist')).length, 1);
  writeFileSync(join(app.home, FILE), JSON.stringify(EXPERIMENT));
  await app.spikewave('run', FILE, '--out', 'gpu', '--device', 'gpu', '--set', 'sweep={}');
  assertResults(join(app.home, 'gpu'), 'gpu');
  await app.spikewave('run', FILE, '--out', 'cpu', '--device', 'cpu');
  assertResults(join(app.home, 'cpu'), 'cpu');
  say('ok  the command line runs on the GPU, with the one Dawn that it has, and sweeps on the CPU');
}

/**
 * @param {MovedApp} app
 * @param {import('playwright-core').Page} page
 */
async function tryWindow({ home }, page) {
  const field = (/** @type {string} */ label) => page.getByLabel(label, { exact: true });
  const click = (/** @type {string} */ name) => page.getByRole('button', { name, exact: true }).click();
  /** @type {(button: string, like: string) => Promise<void>} */
  const exported = async (button, like) => {
    // Dialogs are typed into with xdotool, which the other systems lack.
    if (!LINUX) return;
    const folder = join(home, `export ${like}`);
    await click(button);
    await answerSaveDialog(basename(folder));
    await page.getByText(folder).waitFor();
    assertResults(folder, like);
    assertSame(folder, join(home, like));
    say(`ok  "${button}" writes the same bytes as the command line`);
  };
  await page.getByText(FILE).first().waitFor();

  await page.getByRole('tab', { name: 'Live', exact: true }).click();
  await field('Device').selectOption('gpu0');
  const gpu = (await field('Device').locator('option:checked').innerText()).replace(/^.*?: /, '');
  await page.locator('footer').getByText(gpu).waitFor();
  // The first time may still be the last device's.
  const times = new Set();
  await until('the live run', async () => times.add(await field('Time').innerText()).size > 10);
  await page.screenshot({ path: join(DIST, 'trial-gpu.png') });
  say(`ok  the window runs live on ${gpu}`);
  await exported('Export CSV…', 'gpu');

  await field('Device').selectOption('cpu');
  await page.getByRole('tab', { name: 'Sweep', exact: true }).click();
  await click('Run sweep');
  await page.getByText(/^5 points in/).waitFor();
  await page.screenshot({ path: join(DIST, 'trial-sweep.png') });
  say('ok  the window sweeps on the CPU');
  await exported('Export all…', 'cpu');

  await click('Copy as command');
  await page.getByText(/Copied the command[^]*resources.bin.spikewave/i).waitFor();
  say("ok  a copied command names the app's own command line");
}

await script(async () => {
  const built = builtApp();
  if (hasApt()) await ensureSystemPackages(['xdotool'], 'the trial');
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'spikewave-trial-')));
  const display = hasDisplay() ? undefined : await startVirtualDisplay();
  try {
    if (display) process.env.DISPLAY = display.name;
    mkdirSync(DIST, { recursive: true });
    const home = join(scratch, 'mes expériences');
    mkdirSync(home);
    const app = new MovedApp(built, home);
    const manifest = readFileSync(join(app.resources, 'engine/package.json'), 'utf8');
    const executable = join(app.resources, 'engine', /** @type {{ window: string }} */ (parseJson(manifest)).window);
    Object.assign(app.env, await ensureAdapter({ executable, fallback: false }));
    await checkFuses(executable);
    await tryCommandLine(app);
    await app.window(FILE, (page) => tryWindow(app, page));
    say(`ok  the app closes. Its pictures are in ${DIST}`);
  } finally {
    display?.stop();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
});
