/** `npm run build`: builds the program, stale or not. It needs no Electron binary. */
import { build, NODE_BUNDLE, WINDOW_BUNDLE } from './setup/bundles.js';
import { ensurePackages } from './setup/packages.js';
import { script } from './setup/report.js';

await script(async () => {
  await ensurePackages();
  await build(NODE_BUNDLE);
  await build(WINDOW_BUNDLE);
});
