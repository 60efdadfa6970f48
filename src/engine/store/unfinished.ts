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
  /** Of its work, from 0 to 1, that is safe on disk. */
  share: number;
  pointsDone: number;
  /** A living process holds it. */
  running: boolean;
}

/** A folder of results has its work inside. That of a shard's attempt is named itself. */
export const workIn = (folder: string): string =>
  basename(resolve(folder)).startsWith(ATTEMPT) ? resolve(folder) : resolve(folder, WORK_FOLDER);

/** Nothing if the folder has no unfinished run. Throws an `InputError` if it has one that cannot be read. */
export function unfinishedIn(folder: string): UnfinishedJob | undefined {
  const work = workIn(folder);
  if (!isResumable(work)) return undefined;
  try {
    refuseLinksIn(work);
    const manifest = readManifest(work, folder);
    const progress = historyIn(work);
    return {
      ...manifest,
      ...readSnapshot(work, folder, manifest),
      share: manifest.work > 0 ? (studyWorkIn(work) + workDone(progress)) / manifest.work : 1,
      pointsDone: progress.launches.reduce((sum, { points }) => sum + points.length, 0),
      running: holderOf(work) !== undefined,
    };
  } catch (error) {
    // It may have finished meanwhile.
    if (isResumable(work)) throw error;
    return undefined;
  }
}

/** The unfinished attempts at shards in a folder. Each can be given to the other functions here. */
export const unfinishedShards = (folder: string, shard?: Shard): string[] =>
  [join(folder, SHARDS_FOLDER), folder].flatMap((parent) => attemptsIn(parent, shard)).filter(isResumable);

export async function lockWork(folder: string): Promise<WorkFolder> {
  refuseLinks(folder);
  refuseLinksIn(workIn(folder));
  return WorkFolder.take(workIn(folder), folder).catch((error: unknown) => {
    throw unwritable(folder, error);
  });
}

/** Removes what a run left that was killed while it cleared up, or before it had begun. */
export async function removeLeftovers(folder: string): Promise<void> {
  if (!existsSync(workIn(folder))) return;
  const work = await lockWork(folder);
  if (isResumable(work.path)) work.lock.release();
  else await work.remove();
}
