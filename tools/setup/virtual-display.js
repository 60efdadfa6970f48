import { spawn } from 'node:child_process';
import { ensureSystemPackages, hasApt } from '../../scripts/setup/debian.js';
import { OPENGL_PACKAGES } from '../../scripts/setup/electron-libraries.js';
import { onPath } from '../../scripts/setup/processes.js';
import { SetupError } from '../../scripts/setup/report.js';

const START_SECONDS = 30;

/**
 * Starts Xvfb on a free display number.
 * @returns {Promise<{ name: string, stop: () => void }>} `name` is the value for DISPLAY.
 */
export async function startVirtualDisplay() {
  if (hasApt()) await ensureSystemPackages(['xvfb', ...OPENGL_PACKAGES], 'a virtual display');
  if (!onPath('Xvfb'))
    throw new SetupError("The window tests need a display. Install Xvfb with your system's package manager.");

  // With -displayfd the server picks the number itself, so two test runs cannot race for one, and prints it once it
  // is ready. Without -noreset it would turn clients away for a moment each time the last window closes.
  const args = ['-displayfd', '1', '-screen', '0', '1920x1200x24', '-nolisten', 'tcp', '-noreset'];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'pipe'] });
  const stop = () => void server.kill();
  const watchdog = setTimeout(stop, START_SECONDS * 1000);
  let [printed, log] = ['', ''];
  server.stderr.setEncoding('utf8').on('data', (/** @type {string} */ text) => (log += text));
  try {
    return await new Promise((resolve, reject) => {
      server.stdout.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
        printed += text;
        if (printed.endsWith('\n')) resolve({ name: `:${printed.trim()}`, stop });
      });
      server.once('error', reject);
      server.once('close', () => reject(new SetupError(`Xvfb did not start.\n${log}`)));
    });
  } finally {
    clearTimeout(watchdog);
  }
}
