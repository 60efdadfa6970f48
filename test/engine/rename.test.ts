import fs from 'node:fs';
import { afterAll, expect, test, vi } from 'vitest';
import { scratchPath } from '../support/scratch';

// Both the platform and the functions of fs are read when the module loads.
const [real, refusals] = [fs.renameSync, new Map()];
vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
  if (!(refusals.get(to) > 0)) return real(from, to);
  refusals.set(to, refusals.get(to) - 1);
  vi.setSystemTime(Date.now() + 100);
  throw Object.assign(new Error('EPERM: operation not permitted'), { code: 'EPERM' });
});
const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
const { renameSync } = await import('../../src/engine/store/inputs/rename');
platform.mockRestore();
afterAll(() => vi.useRealTimers());

function replace(refused) {
  const [from, to] = [scratchPath('new.csv'), scratchPath('summary.csv')];
  fs.writeFileSync(from, 'new');
  refusals.set(to, refused);
  renameSync(from, to);
  return fs.readFileSync(to, 'utf8');
}

test('on Windows, a rename outlasts a program that holds the file for a moment', () => {
  expect(replace(5)).toBe('new');
});

test('on Windows, a file that stays open is named', () => {
  expect(() => replace(Infinity)).toThrow(/summary\.csv is open in another program/);
});
