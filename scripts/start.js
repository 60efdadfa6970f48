/** `npm start [-- arguments]`: sets up what is missing or stale, then is the `spikewave` command. */
import { pathToFileURL } from 'node:url';
import { ensureBuilt, NODE_BUNDLE } from './setup/bundles.js';
import { requireDisplay } from './setup/display.js';
import { ensurePackages } from './setup/packages.js';
import { CLI } from './setup/places.js';
import { script } from './setup/report.js';

const BY_NPM = process.env.npm_lifecycle_event === 'start';

/**
 * npm passes a signal on to the shell that it runs this in. Where that is dash, it dies and passes nothing further.
 * An `exec` in package.json would do away with the shell, but Windows has none.
 */
function endWithParent() {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, 250).unref();
}

await script(async () => {
  if (BY_NPM) endWithParent();
  if (process.argv.length <= 2) requireDisplay();
  await ensurePackages();
  await ensureBuilt(NODE_BUNDLE);
  // npm runs scripts in the project's folder, but the paths in the arguments are the user's.
  if (BY_NPM && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
  // In this process, so that signals and the exit status need no passing on.
  await import(pathToFileURL(CLI).href);
});
