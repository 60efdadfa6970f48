import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { differences, settingText, shellLine } from '../../src/core/command-line';
import { POSIX } from '../support/platform';

test.runIf(POSIX)('a shell reads each word back as it was', () => {
  const words = fc.sample(fc.string({ unit: 'grapheme-ascii' }), { seed: 6, numRuns: 300 });
  const all = [...words, "it's", '$HOME', '`id`', '~', 'a b', '*', 'µ', 'a\nb'].filter((word) => !word.includes('\0'));
  const printed = execFileSync('sh', ['-c', shellLine(['printf', '%s\\0', ...all], 'posix')], { encoding: 'utf8' });
  expect(printed.split('\0').slice(0, -1)).toEqual(all);
});

test('PowerShell gets its own quotes, and is told to run a quoted program', () => {
  expect(shellLine(['C:\\Program Files\\node.exe', 'run', "Ann's $a.json", '--set', 'a.b=1,2'], 'powershell')).toBe(
    "& 'C:\\Program Files\\node.exe' run 'Ann''s $a.json' --set 'a.b=1,2'",
  );
});

test('differences name single values, and give whole an object that has lost a key', () => {
  const before = { a: { b: 1, c: 2 }, d: { e: 1, f: 2 }, g: [1, 2] };
  expect(differences(before, { a: { b: 1, c: 3 }, d: { e: 1 }, g: [1, 2], h: 'x' })).toEqual([
    { path: 'a.c', value: 3 },
    { path: 'd', value: { e: 1 } },
    { path: 'h', value: 'x' },
  ]);
  expect(['10 mV', '10', 'true', 10, { a: 1 }].map(settingText)).toEqual(['10 mV', '"10"', '"true"', '10', '{"a":1}']);
});
