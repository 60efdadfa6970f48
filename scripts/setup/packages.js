import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from './files.js';
import { ROOT } from './places.js';
import { npm, quietly } from './processes.js';
import { say } from './report.js';

/** @typedef {{ packages: Record<string, { version?: string, optional?: boolean }> }} LockFile */

/** @param {string} file */
const packagesIn = (file) =>
  new Map(Object.entries(/** @type {LockFile} */ (parseJson(readFileSync(file, 'utf8'))).packages));

/** @param {string} folder */
function matchLockFile(folder) {
  // npm writes this record last, so an interrupted install has none.
  const record = join(folder, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return [...packagesIn(join(folder, 'package-lock.json'))].every(([path, { version, optional }]) => {
    const found = installed.get(path);
    // The empty path is the project itself; optional packages are mostly those of other platforms.
    if (!found) return path === '' || optional;
    return found.version === version && existsSync(join(folder, path));
  });
}

export async function ensurePackages(folder = ROOT) {
  if (matchLockFile(folder)) return;
  say('Installing packages (npm ci)...');
  // The level is given because `npm start --silent` would hand its own down, and hide why an install failed.
  // So would `npm install --global`, of this project from git, its place.
  const options = ['--include=dev', '--no-audit', '--no-fund', '--loglevel=error', '--no-global', '--prefix', folder];
  await quietly('Installing packages', npm('ci', ...options), { cwd: folder });
}
