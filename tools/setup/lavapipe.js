/** Mesa's software Vulkan driver. It is conda-forge's build, because Dawn rejects the one in Debian 12. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { condaInstall } from '../../scripts/setup/conda.js';
import { installAtomically, parseJson } from '../../scripts/setup/files.js';
import { say } from '../../scripts/setup/report.js';

/**
 * Points the driver's manifests at its library by a relative path, so that the folder can be moved.
 * @param {string} prefix
 */
function makeRelocatable(prefix) {
  const folder = join(prefix, 'share/vulkan/icd.d');
  for (const file of readdirSync(folder).map((name) => join(folder, name))) {
    const manifest = /** @type {{ ICD: { library_path: string } }} */ (parseJson(readFileSync(file, 'utf8')));
    manifest.ICD.library_path = `../../../lib/${basename(manifest.ICD.library_path)}`;
    writeFileSync(file, JSON.stringify(manifest, undefined, 2));
  }
}

/** @param {string} target */
export async function installLavapipe(target) {
  say(`Installing a software Vulkan adapter, conda-forge's mesa-lavapipe, into ${target}...`);
  await installAtomically(target, async (scratch) => {
    const prefix = join(scratch, 'prefix');
    await condaInstall(prefix, 'mesa-lavapipe');
    makeRelocatable(prefix);
    return prefix;
  });
}
