/** Makes sure that the GPU tests have an adapter to run on. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasMicromamba } from '../../scripts/setup/conda.js';
import { ensureSystemPackages, hasApt } from '../../scripts/setup/debian.js';
import { installLavapipe } from './lavapipe.js';
import { CLI, inCache } from '../../scripts/setup/places.js';
import { captured } from '../../scripts/setup/processes.js';
import { say, SetupError } from '../../scripts/setup/report.js';

/**
 * Asks the product, so that the answer is what the tests will see.
 * @param {NodeJS.ProcessEnv} [extra]
 */
async function survey(extra) {
  const { stdout, output } = await captured([process.execPath, CLI, 'devices'], { env: { ...process.env, ...extra } });
  return { gpus: [...stdout.matchAll(/^gpu\d+ +gpu +(.*)/gm)].map(([, name]) => name), output };
}

async function addSoftwareDrivers() {
  if (hasApt()) await ensureSystemPackages(['libvulkan1'], 'Vulkan');
  const folder = await inCache('lavapipe');
  if (existsSync(folder) || !hasMicromamba()) return;
  try {
    await installLavapipe(folder);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(`${error.message}\nTrying Electron's SwiftShader instead, which is slower.`);
  }
}

/**
 * @param {import('../../scripts/setup/electron.js').Electron} electron
 * @returns {Promise<NodeJS.ProcessEnv>} What to add to the environment of the tests.
 */
export async function ensureAdapter({ executable }) {
  let found = await survey();
  if (process.platform === 'linux' && found.gpus.every((name) => /swiftshader/i.test(name))) {
    await addSoftwareDrivers();
    found = await survey();
  }
  /** @type {NodeJS.ProcessEnv} */
  const extra = {};
  const chosenByUser = process.env.VK_ICD_FILENAMES ?? process.env.VK_DRIVER_FILES;
  if (found.gpus.length === 0 && chosenByUser === undefined) {
    // The engine does not look inside an Electron that ELECTRON_OVERRIDE_DIST_PATH names.
    extra.VK_ICD_FILENAMES = join(dirname(executable), 'vk_swiftshader_icd.json');
    found = await survey(extra);
  }
  if (found.gpus.length === 0) {
    const advice =
      chosenByUser === undefined
        ? 'Install a GPU driver; or, on Linux, the Vulkan loader, and micromamba so that set-up can fetch lavapipe.'
        : 'Unset VK_ICD_FILENAMES and VK_DRIVER_FILES, or point them at a driver that works.';
    throw new SetupError(`The GPU tests need a WebGPU adapter, and there is none.\n${found.output}\n${advice}`);
  }
  say(`GPU tests run on ${found.gpus[0]}.`);
  return extra;
}
