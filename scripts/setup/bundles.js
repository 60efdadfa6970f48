/** The builds. They are apart so that the command line never waits for the others. */
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensurePackages } from './packages.js';
import { ROOT } from './places.js';
import { quietly, tool } from './processes.js';
import { say } from './report.js';

/** @typedef {{ name: string, config: string, command: [string, ...string[]], outputs: string[] }} Bundle */

/** @type {Bundle} */
export const NODE_BUNDLE = {
  name: 'the engine and command line',
  config: 'vite.node.config.ts',
  command: ['vite/bin/vite.js', 'build'],
  outputs: ['out/node'],
};

/** @type {Bundle} */
export const WINDOW_BUNDLE = {
  name: 'the window',
  config: 'electron.vite.config.ts',
  command: ['electron-vite/bin/electron-vite.js', 'build'],
  outputs: ['out/main', 'out/preload', 'out/renderer'],
};

/** @type {Bundle} */
export const TYPES_BUNDLE = {
  name: "the API's types",
  config: 'rollup.types.config.js',
  command: ['rollup/dist/bin/rollup'],
  outputs: ['out/types'],
};

const SOURCE_FOLDERS = ['src', 'kernels', 'examples'];
const SETTINGS = /^(package(-lock)?\.json|tsconfig.*\.json)$/;

/**
 * A hash of all that goes into a bundle. Contents, unlike times, survive a checkout, a copy and a wrong clock.
 * @param {Bundle} bundle
 */
function fingerprint({ config }) {
  const sources = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)),
  );
  const hash = createHash('sha256');
  for (const file of [config, ...readdirSync(ROOT).filter((name) => SETTINGS.test(name)), ...sources].sort()) {
    const path = join(ROOT, file);
    // Editors leave dangling links as lock files.
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) hash.update(`\0${file}\0`).update(readFileSync(path));
  }
  return hash.digest('hex');
}

/**
 * The fingerprint lies among the outputs, so that a build by other means, which empties the folder, voids it.
 * @param {Bundle} bundle
 */
const stampOf = ({ outputs }) => join(ROOT, outputs[0], '.inputs');

/**
 * An installed package has the outputs alone.
 * @param {Bundle} bundle
 */
const isConfigured = ({ config }) => existsSync(join(ROOT, config));

/** @param {Bundle} bundle */
const isFresh = (bundle) =>
  bundle.outputs.every((folder) => existsSync(join(ROOT, folder))) &&
  existsSync(stampOf(bundle)) &&
  readFileSync(stampOf(bundle), 'utf8') === fingerprint(bundle);

/** @param {Bundle} bundle */
export async function build(bundle) {
  if (!isConfigured(bundle)) return;
  const inputs = fingerprint(bundle);
  rmSync(stampOf(bundle), { force: true });
  // An inherited NODE_ENV would bundle React's development build.
  await quietly(`Building ${bundle.name}`, tool(...bundle.command, '--config', bundle.config), {
    env: { ...process.env, NODE_ENV: 'production' },
  });
  writeFileSync(stampOf(bundle), inputs);
}

/** @param {Bundle} bundle */
export async function ensureBuilt(bundle) {
  if (!isConfigured(bundle) || isFresh(bundle)) return;
  say(`Building ${bundle.name}...`);
  await build(bundle);
}

export async function ensureAllBuilt() {
  await ensurePackages();
  await ensureBuilt(NODE_BUNDLE);
  await ensureBuilt(WINDOW_BUNDLE);
}
