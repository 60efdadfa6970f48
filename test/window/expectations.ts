import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';

const CLI = join(import.meta.dirname, '../../bin/spikewave.js');

export const soon = (read) => expect.poll(read);

/** For expectations of one reading, which is taken again until they all hold. Gives what `check` does. */
export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

export function expectSameAsCommandLine(file, folder, device, files) {
  const out = `${folder}-cli`;
  execFileSync(process.execPath, [CLI, 'run', file, '--out', out, '--device', device], { stdio: 'pipe' });
  expect(readdirSync(folder).sort()).toEqual(readdirSync(out).sort());
  for (const name of files)
    expect(readFileSync(join(folder, name), 'latin1'), name).toBe(readFileSync(join(out, name), 'latin1'));
}
