/** `npm run notices`: writes THIRD-PARTY-NOTICES.md anew. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { notices, NOTICES_FILE } from './packaging/notices.js';
import { ensureAllBuilt } from '../scripts/setup/bundles.js';
import { ROOT } from '../scripts/setup/places.js';
import { script } from '../scripts/setup/report.js';

await script(async () => {
  await ensureAllBuilt();
  writeFileSync(join(ROOT, NOTICES_FILE), notices());
});
