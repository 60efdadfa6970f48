import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { assemble } from '../../src/engine/backend/cpu/assemble';
import { scratchPath } from '../support/scratch';

afterEach(() => vi.unstubAllEnvs());

async function answerOf(number) {
  const module = await assemble(`(module (func (export "answer") (result i32) (i32.const ${number})))`);
  return new WebAssembly.Instance(module).exports.answer();
}

function emptyCache() {
  const cache = scratchPath('cache');
  vi.stubEnv('SPIKEWAVE_CACHE', cache);
  return () => readdirSync(join(cache, 'kernels')).map((name) => join(cache, 'kernels', name));
}

test('a kernel is assembled once, and again if its file is damaged', async () => {
  const files = emptyCache();
  expect(await answerOf(7)).toBe(7);
  const [file] = files();
  const bytes = readFileSync(file);
  utimesSync(file, 0, 0);
  expect(await answerOf(7)).toBe(7);
  expect(statSync(file).mtimeMs).toBe(0);

  // The first is still a valid module, with another constant.
  for (const damaged of [bytes.with(bytes.lastIndexOf(7), 8), bytes.subarray(0, 40), '']) {
    writeFileSync(file, damaged);
    expect(await answerOf(7)).toBe(7);
    expect(readFileSync(file)).toEqual(bytes);
  }
});

test('kernels that share a file each get their own code, and the cache stays bounded', async () => {
  const files = emptyCache();
  for (let pass = 0; pass < 2; pass++) for (let i = 0; i < 300; i++) expect(await answerOf(i)).toBe(i);
  expect(files().length).toBeLessThanOrEqual(256);
});

test('a cache that cannot be written does no harm', async () => {
  const cache = scratchPath('cache');
  writeFileSync(cache, 'a file');
  vi.stubEnv('SPIKEWAVE_CACHE', cache);
  expect(await answerOf(7)).toBe(7);
});
