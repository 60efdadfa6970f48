/** npm's `prepare`: builds what `npm pack`, `npm install` and an install from git must leave behind. */
import { ensureAllBuilt, ensureBuilt, TYPES_BUNDLE } from './setup/bundles.js';
import { script } from './setup/report.js';

// Set-up itself runs `npm ci`, and then builds only what it needs.
if (process.env.npm_command !== 'ci')
  await script(async () => {
    await ensureAllBuilt();
    await ensureBuilt(TYPES_BUNDLE);
  });
