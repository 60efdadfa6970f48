import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from './files.js';
import { ROOT } from './places.js';
import { npm, quietly } from './processes.js';
import { say } from './report.js';

/** @typedef {{ packages: Record<string, { version?: string, optional?: boolean }> }} LockFile */

/** @param {string} file */
const packagesIn = (file) =>
  new Map(Object.entries(/** @type {LockFile} */ (parseJson(readFileSync(join(ROOT, file), 'utf8'))).packages));

function matchLockFile() {
  // npm writes this record last, so an interrupted install has none.
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(join(ROOT, record))) return false;
  const installed = packagesIn(record);
  return [...packagesIn('package-lock.json')].every(([path, { version, optional }]) => {
    const found = installed.get(path);
    // The empty path is the project itself; optional packages are mostly those of other platforms.
    if (!found) return path === '' || optional;
    return found.version === version && existsSync(join(ROOT, path));
  });
}

export async function ensurePackages() {
  if (matchLockFile()) return;
  say('Installing packages (npm ci)...');
  // The level is given because `npm start --silent` would hand its own down, and hide why an install failed.
  await quietly('Installing packages', npm('ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'));
}
