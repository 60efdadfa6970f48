import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { noticeSections } from '../../tools/packaging/notices.js';

test('THIRD-PARTY-NOTICES.md has the licence of each bundled package', () => {
  const written = readFileSync(new URL('../../THIRD-PARTY-NOTICES.md', import.meta.url), 'utf8');
  const sections = noticeSections();
  expect(sections.some((section) => section.startsWith('## three '))).toBe(true);
  const missing = sections.filter((section) => !written.includes(section)).map((section) => section.split('\n')[0]);
  expect(missing, 'Run "npm run notices".').toEqual([]);
});
