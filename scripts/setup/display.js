import { existsSync, readFileSync } from 'node:fs';
import { SetupError } from './report.js';

export const hasDisplay = () =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY) || Boolean(process.env.WAYLAND_DISPLAY);

export function requireDisplay() {
  if (hasDisplay()) return;
  const headless =
    process.env.npm_lifecycle_event === 'start'
      ? 'npm start -- run examples/fi-curve.json --out results/fi'
      : 'spikewave run FILE --out DIR';
  throw new SetupError(
    'There is no display to open the window on (neither DISPLAY nor WAYLAND_DISPLAY is set).\n' +
      `To run an experiment with no window:\n  ${headless}`,
  );
}

/** An X server leaves its process id in a lock file named for the display. */
function isXvfb() {
  const number = /^:(\d+)/.exec(process.env.DISPLAY ?? '')?.[1];
  if (number === undefined) return false;
  try {
    const pid = readFileSync(`/tmp/.X${number}-lock`, 'utf8').trim();
    return readFileSync(`/proc/${pid}/comm`, 'utf8').trim() === 'Xvfb';
  } catch {
    return false;
  }
}

/** Whether no graphics card stands behind the display. */
export const isSoftwareDisplay = () => process.platform === 'linux' && (!existsSync('/dev/dri') || isXvfb());
