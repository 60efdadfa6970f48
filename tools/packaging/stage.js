/**
 * Lays out what a packaged app holds besides Electron:
 *
 *   app/                the window, which becomes app.asar
 *   resources/engine/   what plain Node runs, and so cannot be in an archive, with that Node and Dawn
 *   resources/bin/      the `spikewave` command
 */
import { chmodSync, cpSync, existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { TYPES_BUNDLE, WINDOW_BUNDLE } from '../../scripts/setup/bundles.js';
import { parseJson } from '../../scripts/setup/files.js';
import { ROOT } from '../../scripts/setup/places.js';
import { SetupError } from '../../scripts/setup/report.js';
import { notices, NOTICES_FILE } from './notices.js';

/** @typedef {{ name: string, version: string, main: string, files: string[] } & Record<string, unknown>} Manifest */

const WINDOWS = process.platform === 'win32';
const DAWN = process.platform === 'darwin' ? 'darwin-universal' : `${process.platform}-${process.arch}`;
/** From the engine's folder. tools/packaging/electron-builder.js gives these names. */
const WINDOW = WINDOWS
  ? '../../Spikewave.exe'
  : process.platform === 'darwin'
    ? '../../MacOS/Spikewave'
    : '../../spikewave-window';

/**
 * @param {string[]} paths From the root of the checkout.
 * @param {string} folder
 */
function copy(paths, folder) {
  const filter = (/** @type {string} */ path) => !['.inputs', '__pycache__', 'bundled.json'].includes(basename(path));
  for (const path of paths) cpSync(join(ROOT, path), join(folder, path), { recursive: true, filter });
}

/**
 * @param {string} folder
 * @param {object} manifest
 */
const writeManifest = (folder, manifest) =>
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);

/**
 * The app gets the Node that runs this script.
 * @param {string} engine
 */
function copyNode(engine) {
  const node = realpathSync(process.execPath);
  const advice = 'Package with a Node from nodejs.org, as its archives, nvm and actions/setup-node give.';
  const shared = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && String(value) === 'true',
  );
  if (shared) throw new SetupError(`${node} needs libraries that other machines may lack. ${advice}`);
  const licence = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE']
    .map((path) => join(dirname(node), path))
    .find((path) => existsSync(path));
  if (!licence) throw new SetupError(`${node} has no LICENSE beside it, and may not be handed on without. ${advice}`);
  cpSync(node, join(engine, WINDOWS ? 'node.exe' : 'node'));
  cpSync(licence, join(engine, 'LICENSE.node.txt'));
}

/** @param {string} folder It is emptied first. */
export function stage(folder) {
  const { name, version, description, license, author, type, main, files } = /** @type {Manifest} */ (
    parseJson(readFileSync(join(ROOT, 'package.json'), 'utf8'))
  );
  const [app, engine] = [join(folder, 'app'), join(folder, 'resources/engine')];
  rmSync(folder, { recursive: true, force: true });

  copy(WINDOW_BUNDLE.outputs, app);
  writeManifest(app, {
    ...{ name, version, description, license, author, type, main },
    // It names the profile's folder. Where case counts, a checkout's runs would be in another.
    ...(process.platform !== 'linux' && { productName: 'Spikewave' }),
    desktopName: 'spikewave.desktop',
  });

  const others = [...WINDOW_BUNDLE.outputs, ...TYPES_BUNDLE.outputs];
  const published = files.filter((path) => !path.startsWith('!') && !others.includes(path));
  const dawn = ['package.json', 'index.js', 'LICENSE.md', `dist/${DAWN}`].map((path) => `node_modules/webgpu/${path}`);
  copy([...published, ...dawn, 'LICENSE', 'README.md'], engine);
  writeManifest(engine, { name, version, license, type, window: WINDOW });
  writeFileSync(join(engine, NOTICES_FILE), notices());
  copyNode(engine);

  const command = WINDOWS ? 'bin/spikewave.cmd' : 'bin/spikewave';
  cpSync(join(ROOT, 'tools/packaging', command), join(folder, 'resources', command));
  chmodSync(join(folder, 'resources', command), 0o755);
}
