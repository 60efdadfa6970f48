/** The system libraries that Electron needs on Linux. A desktop has them; a server or a container does not. */
import { ensureSystemPackages, hasApt } from './debian.js';
import { captured, onPath } from './processes.js';
import { SetupError } from './report.js';

export const DESKTOP_PACKAGES = ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1', 'fonts-dejavu-core'];

/** Mesa's OpenGL, which draws WebGL in software where there is no card. */
export const OPENGL_PACKAGES = ['libgl1', 'libgl1-mesa-dri'];

/** @param {string} executable */
async function missingLibraries(executable) {
  const { stdout } = await captured(['ldd', executable]);
  return [...new Set(stdout.match(/\S+(?= => not found)/g))];
}

/** @param {string} executable */
export async function ensureLibraries(executable) {
  if (process.platform !== 'linux' || !onPath('ldd')) return;
  if ((await missingLibraries(executable)).length === 0) return;
  if (hasApt()) await ensureSystemPackages(DESKTOP_PACKAGES, 'Electron');
  const missing = await missingLibraries(executable);
  if (missing.length > 0)
    throw new SetupError(`Electron needs ${missing.join(', ')}. Install them with your system's package manager.`);
}
