/** What Electron is started with, and why it may refuse. */
import { dirname, join } from 'node:path';
import { parseJson } from './files.js';
import { captured, isRoot } from './processes.js';
import { SetupError } from './report.js';

const SANDBOX_FAILURE = /SUID sandbox|No usable sandbox|Failed to move to new namespace|zygote_host_impl/;

/** @returns {string[]} */
function givenFlags() {
  const text = process.env.SPIKEWAVE_ELECTRON_FLAGS || '[]';
  try {
    const flags = parseJson(text);
    if (Array.isArray(flags)) return flags.map(String);
  } catch {
    // It is refused below, like any other text that is no list.
  }
  throw new SetupError(`SPIKEWAVE_ELECTRON_FLAGS must be a JSON list, such as ["--disable-gpu"], but is ${text}.`);
}

/**
 * @param {import('./electron.js').Electron} electron
 * @param {boolean} softwareDisplay
 */
export function electronFlags({ fallback }, softwareDisplay) {
  return [
    // Chromium refuses to start its sandbox as root. Everyone else keeps it.
    ...(isRoot() ? ['--no-sandbox'] : []),
    // Chromium's blocklist turns WebGL off for Mesa's software OpenGL.
    ...(fallback || softwareDisplay ? ['--use-angle=gl', '--ignore-gpu-blocklist'] : []),
    ...givenFlags(),
  ];
}

/**
 * Terminals inside Electron apps may set ELECTRON_RUN_AS_NODE, under which no window opens.
 * @returns {NodeJS.ProcessEnv}
 */
export function electronEnvironment() {
  const env = { ...process.env };
  delete env.ELECTRON_RUN_AS_NODE;
  return { ...env, SPIKEWAVE_NODE: process.execPath };
}

/**
 * Throws, with the fix, if Chromium's sandbox cannot start for this user.
 * @param {import('./electron.js').Electron} electron
 */
export async function checkSandbox({ executable }) {
  if (process.platform !== 'linux' || isRoot() || givenFlags().includes('--no-sandbox')) return;
  const { status, output } = await captured([executable, '--version'], { env: electronEnvironment(), timeout: 20_000 });
  if (status === 0 || !SANDBOX_FAILURE.test(output)) return;
  const helper = join(dirname(executable), 'chrome-sandbox');
  throw new SetupError(
    "Chromium's sandbox cannot start, because this system does not let it create user namespaces.\n" +
      'Give its set-uid program the rights to do so, then try again:\n' +
      `  sudo chown root:root "${helper}"\n  sudo chmod 4755 "${helper}"\n` +
      'In a container, the container itself must allow namespaces.',
  );
}
