/** Packages from conda-forge, and from no other channel that the user may have set. */
import { writeFileSync } from 'node:fs';
import { parseJson } from './files.js';
import { onPath, quietly } from './processes.js';
import { SetupError } from './report.js';

const CHANNEL = ['--override-channels', '--channel', 'conda-forge'];

export const hasMicromamba = () => onPath('micromamba');

/**
 * Installs a package and what it depends on. Files are copied, not linked, so they may be changed.
 * @param {string} prefix A folder that is not there yet.
 * @param {string[]} wanted
 */
export async function condaInstall(prefix, ...wanted) {
  const options = ['--yes', '--always-copy', '--prefix', prefix, ...CHANNEL];
  await quietly('Installing from conda-forge', ['micromamba', 'create', ...options, ...wanted]);
}

/**
 * Installs one package without what it depends on. Given an explicit list, micromamba skips its solver.
 * @param {string} prefix A folder that is not there yet. The list is written beside it.
 * @param {string} spec
 */
export async function condaInstallAlone(prefix, spec) {
  const answer = await quietly('Searching conda-forge', ['micromamba', 'search', '--json', ...CHANNEL, spec]);
  const { result } = /** @type {{ result: { pkgs: { url: string, md5: string }[] } }} */ (parseJson(answer));
  const found = result.pkgs.at(0);
  if (!found) throw new SetupError(`conda-forge does not offer ${spec}.`);
  const list = `${prefix}.txt`;
  writeFileSync(list, `@EXPLICIT\n${found.url}#${found.md5}\n`);
  await condaInstall(prefix, '--file', list);
}
