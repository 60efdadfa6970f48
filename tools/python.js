/** `npm run test:python [-- pytest arguments]`: lints, type-checks and tests the package in python/. */
import { join } from 'node:path';
import { ensureAllBuilt } from '../scripts/setup/bundles.js';
import { ROOT } from '../scripts/setup/places.js';
import { attached } from '../scripts/setup/processes.js';
import { script, Stopped } from '../scripts/setup/report.js';
import { ensurePython } from './setup/python.js';

const CHECKS = [
  ['ruff', 'check'],
  ['ruff', 'format', '--check'],
  ['mypy', '--strict'],
];

await script(async () => {
  const pytestArguments = process.argv.slice(2);
  await ensureAllBuilt();
  const python = await ensurePython();
  for (const tool of [...(pytestArguments.length > 0 ? [] : CHECKS), ['pytest', ...pytestArguments]]) {
    const status = await attached([python, '-m', ...tool], { cwd: join(ROOT, 'python') });
    if (status !== 0) throw new Stopped(status);
  }
});
