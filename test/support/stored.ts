import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratchPath } from './scratch';

/** The path of a file or folder that Spikewave 0.1.0 was given or wrote. */
export const stored = (name) => join(ROOT, 'test/fixtures/0.1.0', name);

export function copyOfStored(name) {
  const copy = scratchPath(name);
  cpSync(stored(name), copy, { recursive: true });
  return copy;
}
