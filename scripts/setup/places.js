import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseJson } from './files.js';

/** The folder that holds package.json. */
export const ROOT = resolve(fileURLToPath(import.meta.url), '../../..');

export const CLI = resolve(ROOT, 'bin/spikewave.js');

/** The program that shows the window, if this is the engine of a packaged app. */
export function packagedWindow() {
  const { window } = /** @type {{ window?: string }} */ (
    parseJson(readFileSync(resolve(ROOT, 'package.json'), 'utf8'))
  );
  return window === undefined ? undefined : resolve(ROOT, window);
}

/**
 * A path in the folder that `cacheFolder` of src/engine/system/paths.ts names, where the engine looks for drivers.
 * @param {string} name
 */
export async function inCache(name) {
  // Imported late, because this file is loaded before any package is installed.
  const { default: envPaths } = await import('env-paths');
  return resolve(process.env.SPIKEWAVE_CACHE ?? envPaths('spikewave', { suffix: '' }).cache, name);
}
