/** Finds the jobs that stopped before their end. */
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { unwritable } from './folder';
import { historyIn, workDone } from './journal';
import { refuseLinks, refuseLinksIn } from './links';
import { holderOf } from './lock';
import { readManifest, readSnapshot, type Manifest, type Snapshot } from './manifest';
import { WORK_FOLDER } from './names';
import type { Shard } from './shards/assignment';
import { ATTEMPT, attemptsIn, SHARDS_FOLDER } from './shards/folder';
import { studyWorkIn } from './study-log';
import { isResumable, WorkFolder } from './work';

export interface UnfinishedJob extends Snapshot, Manifest {
  /** The share of the job's work, from 0 to 1, that is safe on disk. */
  share: number;
  pointsDone: number;
  /** True if a living process holds the job. */
  running: boolean;
}

/** A results folder has its work folder inside. The folder of a shard's attempt is itself a work folder. */
export const workIn = (folder: string): string =>
  basename(resolve(folder)).startsWith(ATTEMPT) ? resolve(folder) : resolve(folder, WORK_FOLDER);

/** Returns nothing if the folder has no unfinished run. Throws an `InputError` if it has one that cannot be read. */
export function unfinishedIn(folder: string): UnfinishedJob | undefined {
  const work = workIn(folder);
  if (!isResumable(work)) return undefined;
  try {
    refuseLinksIn(work);
    const manifest = readManifest(work, folder);
    const history = historyIn(work);
    return {
      ...manifest,
      ...readSnapshot(work, folder, manifest),
      share: manifest.work > 0 ? Math.min((studyWorkIn(work) + workDone(history)) / manifest.work, 1) : 1,
      pointsDone: history.launches.reduce((sum, { points }) => sum + points.length, 0),
      running: holderOf(work) !== undefined,
    };
  } catch (error) {
    // The run may have finished meanwhile.
    if (isResumable(work)) throw error;
    return undefined;
  }
}

/** Lists the unfinished attempts at shards in a folder. Each can be given to the other functions here. */
export const unfinishedShards = (folder: string, shard?: Shard): string[] =>
  [join(folder, SHARDS_FOLDER), folder].flatMap((parent) => attemptsIn(parent, shard)).filter(isResumable);

export async function lockWork(folder: string): Promise<WorkFolder> {
  refuseLinks(folder);
  refuseLinksIn(workIn(folder));
  return WorkFolder.take(workIn(folder), folder).catch((error: unknown) => {
    throw unwritable(folder, error);
  });
}

/** Removes the work folder of a run that was killed before it had begun, or while it cleared up. */
export async function removeLeftovers(folder: string): Promise<void> {
  if (!existsSync(workIn(folder))) return;
  const work = await lockWork(folder);
  if (isResumable(work.path)) work.lock.release();
  else await work.remove();
}
