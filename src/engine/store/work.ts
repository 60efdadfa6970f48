/** The folder in which a job keeps all that it has done, until its results are in place. */
import { existsSync, writeFileSync } from 'node:fs';
import { copyFile, link, mkdir, readdir, rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, problemWith } from '../../core/problem';
import { renameSync } from './inputs/rename';
import { busy, holderOf, isMarker, Lock } from './lock';

/**
 * The manifest is written once the snapshot is whole, and is removed first. A folder that has it can thus be resumed.
 */
export const MANIFEST_FILE = 'job.json';

/** The folder holds results or an unfinished run, and replacing them was not asked for. */
export class OccupiedError extends InputError {}

export const removeTree = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 });

export async function makeFolders(within: string, files: string[]): Promise<void> {
  for (const name of new Set(files.map((file) => dirname(file)))) await mkdir(join(within, name), { recursive: true });
}

export function writeWhole(file: string, text: string): void {
  writeFileSync(`${file}.new`, text);
  renameSync(`${file}.new`, file);
}

export const isResumable = (work: string): boolean => existsSync(join(work, MANIFEST_FILE));

export const DROPPED = 'The unfinished run in this folder was dropped.';

export function unfinishedRun(source: string): OccupiedError {
  const message =
    'This folder holds an unfinished run. Finish it with "spikewave resume", or add --force to drop it and start afresh.';
  return new OccupiedError([problemWith(source, message)]);
}

/** Refuses to begin anew where a run is under way, or without `force` where one has stopped. */
export function checkWork(work: string, source: string, force: boolean): void {
  const holder = holderOf(work);
  if (holder) throw busy(source, holder);
  if (!force && isResumable(work)) throw unfinishedRun(source);
}

export class WorkFolder {
  /** `source` is the folder as the user named it. */
  static async take(path: string, source: string): Promise<WorkFolder> {
    return new WorkFolder(path, await Lock.take(path, source));
  }

  private constructor(
    readonly path: string,
    readonly lock: Lock,
  ) {}

  async clear(): Promise<void> {
    await rm(join(this.path, MANIFEST_FILE), { force: true });
    const names = await readdir(this.path);
    await Promise.all(names.filter((name) => !isMarker(name)).map((name) => removeTree(join(this.path, name))));
  }

  /** Returns a folder with hard links to the files. Moving those away leaves the work folder fit for resuming. */
  async stage(files: string[]): Promise<string> {
    this.lock.check();
    const staged = join(this.path, 'staged');
    await removeTree(staged);
    await makeFolders(staged, files);
    for (const file of files) {
      const from = join(this.path, file);
      const to = join(staged, file);
      await link(from, to).catch(() => copyFile(from, to));
    }
    return staged;
  }

  async remove(): Promise<void> {
    const { path, lock } = this;
    try {
      if (lock.held) await this.clear();
    } finally {
      lock.release();
    }
    // A device whose launch was cancelled may have begun one more file.
    await rmdir(path).catch(() => (holderOf(path) || isResumable(path) ? undefined : removeTree(path)));
  }
}
