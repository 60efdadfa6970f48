/** The temporary folder through which a team's long messages go. */
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { orNothing, ownerOf, ownPrefix } from '../../store/owner';

const START = 'spikewave-team-';

/** If that fails, the next team tries again. */
export function removeTeamFolder(folder: string): void {
  orNothing(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
}

/** Also removes those that killed processes have left. */
export function newTeamFolder(within = tmpdir()): string {
  for (const name of orNothing(() => readdirSync(within)) ?? [])
    if (name.startsWith(START) && ownerOf(name.slice(START.length))?.lives === false)
      removeTeamFolder(join(within, name));
  return mkdtempSync(join(within, START + ownPrefix()));
}
