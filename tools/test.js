/** `npm test [-- vitest arguments]`: sets up all that the tests need, so that none is skipped, and runs them. */
import { ensureAdapter } from './setup/adapter.js';
import { ensureAllBuilt } from '../scripts/setup/bundles.js';
import { hasDisplay, isSoftwareDisplay } from '../scripts/setup/display.js';
import { checkSandbox, electronEnvironment, electronFlags } from '../scripts/setup/electron-launch.js';
import { ensureElectron } from '../scripts/setup/electron.js';
import { attached, npm, tool } from '../scripts/setup/processes.js';
import { script, Stopped } from '../scripts/setup/report.js';
import { ensureSshServer } from './setup/ssh-server.js';
import { startVirtualDisplay } from './setup/virtual-display.js';

/** @type {(...args: Parameters<typeof attached>) => Promise<void>} */
const mustPass = async (command, options) => {
  const status = await attached(command, options);
  if (status !== 0) throw new Stopped(status);
};

await script(async () => {
  const vitestArguments = process.argv.slice(2);
  await ensureAllBuilt();
  const electron = await ensureElectron();

  const display = hasDisplay() ? undefined : await startVirtualDisplay();
  try {
    if (display) process.env.DISPLAY = display.name;
    await checkSandbox(electron);
    const env = {
      ...electronEnvironment(),
      ...(await ensureAdapter(electron)),
      ...(await ensureSshServer()),
      SPIKEWAVE_ELECTRON: electron.executable,
      SPIKEWAVE_ELECTRON_FLAGS: JSON.stringify(electronFlags(electron, display !== undefined || isSoftwareDisplay())),
    };
    if (vitestArguments.length === 0) {
      // The linter takes as long as the other checks together.
      const checks = await Promise.allSettled([
        mustPass(npm('run', 'lint:code')),
        mustPass(npm('run', 'typecheck')).then(() => mustPass(npm('run', 'lint:form'))),
      ]);
      for (const check of checks) if (check.status === 'rejected') throw check.reason;
      await mustPass(npm('run', 'test:python'), { env });
    }
    await mustPass(tool('vitest/vitest.mjs', 'run', ...vitestArguments), { env });
  } finally {
    display?.stop();
  }
});
