/** Where the daemon keeps its things on the remote machine. */
import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { version } from '../../../../package.json';

/** Gives the folder that holds the library of runs and the store of data files. */
export function dataFolder(): string {
  const folder = process.env.SPIKEWAVE_DATA ?? envPaths('spikewave', { suffix: '' }).data;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return realpathSync(folder);
}

/**
 * Gives the places of the daemon of this user, data folder and version. They are in the temporary folder, as tmux's
 * are: a home may be shared among machines, and the user's runtime folder goes at logout.
 */
export function daemonPlaces(): { folder: string; socket: string; log: string } {
  const user = process.getuid?.();
  if (user === undefined) throw new Error('A remote machine must run Linux or macOS.');
  const own = join(tmpdir(), `spikewave-${user}`);
  mkdirSync(own, { recursive: true, mode: 0o700 });
  const found = lstatSync(own);
  if (!found.isDirectory() || found.uid !== user || (found.mode & 0o077) !== 0)
    throw new Error(`${own} must be a folder that only you can use. Remove it, or set TMPDIR to another folder.`);
  const folder = join(own, createHash('sha256').update(`${version} ${dataFolder()}`).digest('hex').slice(0, 12));
  mkdirSync(folder, { recursive: true });
  return { folder, socket: join(folder, 'socket'), log: join(folder, 'log') };
}
