import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder that holds package.json. */
export const ROOT = resolve(fileURLToPath(import.meta.url), '../../..');

export const CLI = resolve(ROOT, 'bin/spikewave.js');

/**
 * A path in the folder that `cacheFolder` of src/engine/places.ts names, where the engine looks for drivers.
 * @param {string} name
 */
export async function inCache(name) {
  // Imported late, because this file is loaded before any package is installed.
  const { default: envPaths } = await import('env-paths');
  return resolve(process.env.SPIKEWAVE_CACHE ?? envPaths('spikewave', { suffix: '' }).cache, name);
}
