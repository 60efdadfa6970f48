import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ResultFolder } from '../../src/engine/store/folder';
import { scratchPath } from '../support/scratch';

test('of two claims that one process makes at once, exactly one holds', async () => {
  // The order in which the two reach the disk varies, so it takes many trials to see each.
  const holders = new Set();
  for (let trial = 0; trial < 300; trial++) {
    const folder = scratchPath();
    mkdirSync(folder);
    const claims = await Promise.allSettled([0, 1].map(() => ResultFolder.claim(folder, [], false)));
    holders.add(claims.filter(({ status }) => status === 'fulfilled').length);
  }
  expect([...holders]).toEqual([1]);
});
