/** `node scripts/window.js [FILE]`: opens the window, fetching Electron on first use. The command line calls it. */
import { resolve } from 'node:path';
import { ensureBuilt, WINDOW_BUNDLE } from './setup/bundles.js';
import { isSoftwareDisplay, requireDisplay } from './setup/display.js';
import { checkSandbox, electronEnvironment, electronFlags } from './setup/electron-launch.js';
import { ensureElectron } from './setup/electron.js';
import { packagedWindow, ROOT } from './setup/places.js';
import { attached } from './setup/processes.js';
import { script } from './setup/report.js';

await script(async () => {
  requireDisplay();
  await ensureBuilt(WINDOW_BUNDLE);
  const packaged = packagedWindow();
  const electron = packaged ? { executable: packaged, fallback: false } : await ensureElectron();
  const flags = electronFlags(electron, isSoftwareDisplay());
  const file = process.argv.at(2);
  const status = await attached([electron.executable, ...flags, ...(packaged ? [] : [ROOT])], {
    cwd: process.cwd(),
    env: { ...electronEnvironment(), ...(file ? { SPIKEWAVE_OPEN: resolve(file) } : {}) },
  });
  // Only after a failure, so that a good start does not pay for the check.
  if (status !== 0) await checkSandbox(electron);
  process.exitCode = status;
});
