/** The temporary folder through which the long messages of a process group go. */
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { orNothing, ownerOf, ownPrefix } from '../../store/owner';

const PREFIX = 'spikewave-group-';

/** If the folder cannot be removed now, a later run removes it. */
export function removeGroupFolder(folder: string): void {
  orNothing(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
}

/** Makes a new folder, and removes those that killed processes have left. */
export function newGroupFolder(within = tmpdir()): string {
  for (const name of orNothing(() => readdirSync(within)) ?? [])
    if (name.startsWith(PREFIX) && ownerOf(name.slice(PREFIX.length))?.lives === false)
      removeGroupFolder(join(within, name));
  return mkdtempSync(join(within, PREFIX + ownPrefix()));
}
