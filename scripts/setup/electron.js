/** Finds an Electron, or fetches one. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { ensureFallbackPackages, FALLBACK_VERSION, fallbackObstacle, installFallback } from './electron-fallback.js';
import { ensureLibraries } from './electron-libraries.js';
import { inCache } from './places.js';
import { captured } from './processes.js';
import { say, SetupError } from './report.js';

/** @typedef {{ executable: string, fallback: boolean }} Electron */

const DOWNLOAD_MINUTES = 5;
const RETRY = '"npx --no install-electron"';

/** @param {string} folder */
function executableIn(folder) {
  if (process.platform === 'darwin') return resolve(folder, 'Electron.app/Contents/MacOS/Electron');
  return resolve(folder, process.platform === 'win32' ? 'electron.exe' : 'electron');
}

/** Where Spikewave is itself a dependency, npm puts this beside it. */
const electronPackage = () => dirname(createRequire(import.meta.url).resolve('electron/package.json'));

const official = () => executableIn(join(electronPackage(), 'dist'));

/** Electron's installer writes path.txt last, so a half-unpacked download has none. */
const hasOfficial = () => existsSync(join(electronPackage(), 'path.txt')) && existsSync(official());

/** Gives the reason if it fails. */
async function download() {
  say('Downloading Electron...');
  const timeout = DOWNLOAD_MINUTES * 60_000;
  const started = performance.now();
  const { output } = await captured([process.execPath, join(electronPackage(), 'install.js')], { timeout });
  if (hasOfficial()) return undefined;
  if (performance.now() - started >= timeout) return `not done after ${DOWNLOAD_MINUTES} minutes`;
  return /^\w*Error\b.*/m.exec(output)?.[0] ?? output;
}

/** @returns {Promise<Electron>} */
async function locate() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (override) {
    const executable = executableIn(override);
    if (!existsSync(executable))
      throw new SetupError(`ELECTRON_OVERRIDE_DIST_PATH is set, but there is no ${executable}.`);
    return { executable, fallback: false };
  }
  if (hasOfficial()) return { executable: official(), fallback: false };

  const folder = await inCache('electron');
  const executable = executableIn(folder);
  if (existsSync(executable)) {
    // A cache may be kept longer than the system around it, as in CI.
    await ensureFallbackPackages();
  } else {
    if (existsSync(folder)) throw new SetupError(`${folder} holds no Electron. Delete it, then try again.`);
    const failure = await download();
    if (failure === undefined) return { executable: official(), fallback: false };
    say(`Electron could not be downloaded (${failure}).`);
    const obstacle = fallbackObstacle();
    if (obstacle)
      throw new SetupError(
        `There is no Electron. ${obstacle}\nRetry the download with ${RETRY} (ELECTRON_MIRROR names a mirror), ` +
          'or set ELECTRON_OVERRIDE_DIST_PATH to an unpacked Electron. The command line works without it.',
      );
    await installFallback(folder);
  }
  say(`Using the fallback Electron ${FALLBACK_VERSION}. To try for the supported Electron 45 again, run ${RETRY}.`);
  return { executable, fallback: true };
}

export async function ensureElectron() {
  const electron = await locate();
  await ensureLibraries(electron.executable);
  return electron;
}
