/** System packages, on Debian and its relatives. */
import { existsSync, readFileSync } from 'node:fs';
import { isRoot, onPath, quietly } from './processes.js';
import { say, SetupError } from './report.js';

export const hasApt = () => process.platform === 'linux' && onPath('apt-get') && onPath('dpkg-query');

export const isDebian = () =>
  hasApt() && existsSync('/etc/os-release') && /^ID="?debian"?$/m.test(readFileSync('/etc/os-release', 'utf8'));

let listsRefreshed = false;

/** A fresh image has no package lists, and an old one names files that are gone. Only root can fetch them. */
export async function refreshLists() {
  if (listsRefreshed || !isRoot()) return;
  await quietly("Reading the system's package lists", ['apt-get', 'update', '-qq']);
  listsRefreshed = true;
}

/** The names of installed packages, and the names that they stand in for. */
async function installedNames() {
  const format = '${db:Status-Status} ${Package} ${Provides}\n';
  const listing = await quietly('Listing system packages', ['dpkg-query', '--show', `--showformat=${format}`]);
  return new Set(
    listing
      .split('\n')
      .filter((line) => line.startsWith('installed '))
      .flatMap((line) => line.split(/[ ,]+/)),
  );
}

/**
 * Releases since Debian 13 and Ubuntu 24.04 add "t64" to the names of some libraries.
 * @param {string} name
 */
async function nameInThisRelease(name) {
  const renamed = `${name}t64`;
  const known = await quietly('Looking up a system package', ['apt-cache', 'pkgnames', renamed]);
  return known.split('\n').includes(renamed) ? renamed : name;
}

/**
 * Installs those of the packages that are missing, or says how to where that takes root.
 * @param {string[]} packages
 * @param {string} purpose What needs them, such as "Electron".
 */
export async function ensureSystemPackages(packages, purpose) {
  const installed = await installedNames();
  const missing = packages.filter((name) => !installed.has(name));
  if (missing.length === 0) return;
  await refreshLists();
  const names = [];
  for (const name of missing) names.push(await nameInThisRelease(name));
  if (!isRoot())
    throw new SetupError(
      `System packages for ${purpose} are missing. Install them, then try again:\n  sudo apt-get install ${names.join(' ')}`,
    );
  say(`Installing system packages for ${purpose} (apt-get): ${names.join(', ')}...`);
  await quietly(
    'Installing system packages',
    ['apt-get', 'install', '-qq', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=120', ...names],
    { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } },
  );
}
