import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const folder = mkdtempSync(join(tmpdir(), 'spikewave-test-'));
afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));

let paths = 0;

/** A path at which nothing stands yet. It is removed after the test file. */
export const scratchPath = (name = 'results') => join(folder, `${paths++}-${name}`);

/** Makes a folder of files, which are given by their paths in it. */
export function folderWith(files) {
  const made = scratchPath('project');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(made, name)), { recursive: true });
    writeFileSync(join(made, name), text);
  }
  return made;
}
