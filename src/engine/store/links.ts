/** A results folder may come from a stranger, in an archive that holds links and pipes where a run made files. */
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { refuseSource } from '../../core/problem';

/**
 * The entries that a run reads or writes through. Any other link is at most replaced, which leaves its target alone.
 */
const OURS =
  /^(?:probes|fields|inputs|shards|slurm|\.unfinished|\.submitting|\.moving\..*|(?:run|shard|experiment)\.json)$/i;
/** The files in these folders are written in place, so links are refused at every depth there. */
const WRITTEN_IN_PLACE = /^(?:slurm|\.unfinished)$/i;

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function firstOdd(folder: string, top: boolean): string | undefined {
  for (const entry of entriesOf(folder)) {
    if (top && !OURS.test(entry.name)) continue;
    const path = join(folder, entry.name);
    // A listing on Windows calls every reparse point a link, as OneDrive's files are. Only `lstat` tells them apart.
    const kind = entry.isSymbolicLink() ? lstatSync(path, { throwIfNoEntry: false }) : entry;
    if (!kind) continue;
    if (!kind.isFile() && !kind.isDirectory()) return path;
    const odd = kind.isDirectory() && (!top || WRITTEN_IN_PLACE.test(entry.name)) && firstOdd(path, false);
    if (odd) return odd;
  }
  return undefined;
}

/**
 * Refuses links, pipes and devices in a results folder before it is written. The folder itself may be a link, since the
 * user named it.
 */
export function refuseLinks(folder: string): void {
  refuseOdd(firstOdd(folder, true));
}

function refuseOdd(source: string | undefined): void {
  const message =
    'This is a link, pipe or device, and could lead out of the results. Remove it, or choose another folder.';
  if (source) refuseSource(source, message);
}

/** Refuses links, pipes and devices in the work folder of a run or a shard. */
export function refuseLinksIn(work: string): void {
  refuseOdd(lstatSync(work).isDirectory() ? firstOdd(work, false) : work);
}

/** Whether a file that a record lists, such as `inputs/a.csv`, is a plain file that lies within the folder. */
export function liesWithin(folder: string, file: string): boolean {
  const parts = file.split('/');
  return parts.every((part, i) => {
    const stats = lstatSync(join(folder, ...parts.slice(0, i + 1)), { throwIfNoEntry: false });
    return part !== '..' && (i < parts.length - 1 ? stats?.isDirectory() : stats?.isFile());
  });
}
