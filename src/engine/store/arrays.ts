import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes files piece by piece. The first piece replaces whatever an attempt before this one left. */
export function arrayWriter(folder: string): (file: string, bytes: Uint8Array) => void {
  const begun = new Set<string>();
  return (file, bytes) => {
    writeFileSync(join(folder, file), bytes, { flag: begun.has(file) ? 'a' : 'w' });
    begun.add(file);
  };
}
