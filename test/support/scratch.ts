import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const folder = mkdtempSync(join(tmpdir(), 'spikewave-test-'));
afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));

let paths = 0;

/** A path at which nothing stands yet. It is removed after the test file. */
export const scratchPath = (name = 'results') => join(folder, `${paths++}-${name}`);
