import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ResultFolder } from '../../src/engine/store/folder';
import { scratchPath } from '../support/scratch';

test('of two claims that one process makes at once, exactly one holds', async () => {
  // The order in which the two reach the disk varies, so it takes many trials to see each.
  const holders = new Set();
  for (let trial = 0; trial < 60; trial++) {
    const folder = scratchPath();
    mkdirSync(folder);
    const claims = await Promise.allSettled([0, 1].map(() => ResultFolder.claim(folder, [], false)));
    holders.add(claims.filter(({ status }) => status === 'fulfilled').length);
  }
  expect([...holders]).toEqual([1]);
});

test("a file in inputs/ that no run wrote is the user's own, and is not replaced even by force", () => {
  const folder = scratchPath();
  mkdirSync(join(folder, 'inputs'), { recursive: true });
  writeFileSync(join(folder, 'inputs/speed.npy'), 'mine');
  expect(() => ResultFolder.check(folder, ['inputs/speed.npy'], true)).toThrow('inputs/speed.npy, which no run wrote');
});
