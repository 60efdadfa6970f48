/** A results folder. New files are made aside, and replace the old ones only when all are whole. */
import { existsSync, readFileSync } from 'node:fs';
import { cp, mkdir, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { InputError, messageOf } from '../../core/problem';
import { refuseLinks } from './links';

const WORK_FOLDER = '.unfinished';
/** It is removed first and written last, so a folder that has it is complete. */
export const RECORD_FILE = 'run.json';
export const EXPERIMENT_FILE = 'experiment.json';
const SUBFOLDERS = ['probes', 'fields', 'inputs'];
export const PLAIN_FILE = /^((probes\/|fields\/)?[A-Za-z]\w*(\.\d+)?\.(csv|json|npy)|inputs\/[\w-][\w.-]*)$/;

/** The folder holds results, and replacing them was not asked for. */
export class OccupiedError extends InputError {}

const problem = (folder: string, message: string) => [{ path: '', source: folder, message }];

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** The files that a finished run lists as its own. */
function filesOfRun(folder: string): string[] {
  try {
    const { files } = JSON.parse(readFileSync(join(folder, RECORD_FILE), 'utf8')) as { files: unknown[] };
    return files.filter((file): file is string => typeof file === 'string' && PLAIN_FILE.test(file));
  } catch {
    return [];
  }
}

export const removeTree = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 5 });

/** Says why a folder could not be made. */
export function unwritable(folder: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code } = error as NodeJS.ErrnoException;
  const cause = code === 'EEXIST' || code === 'ENOTDIR' ? 'a file stands in its place' : messageOf(error);
  return new InputError(problem(folder, `Results cannot be written here: ${cause}. Choose another folder.`));
}

export async function makeFolders(within: string, files: string[]): Promise<void> {
  for (const name of new Set(files.map((file) => dirname(file)))) await mkdir(join(within, name), { recursive: true });
}

export class ResultFolder {
  /** Where the spool and the new files go. */
  readonly work: string;
  /** The outermost folder that had to be created. */
  private created: string | undefined;

  private constructor(private readonly path: string) {
    this.work = join(path, WORK_FOLDER);
  }

  static check(path: string, files: string[], force: boolean): void {
    refuseLinks(path);
    // These may be the user's own, and so are replaced only if a run wrote them.
    const earlier = filesOfRun(path);
    const isForeign = (file: string): boolean =>
      file === EXPERIMENT_FILE
        ? !existsSync(join(path, RECORD_FILE))
        : file.startsWith('inputs/') && !earlier.includes(file);
    const foreign = [EXPERIMENT_FILE, ...files].find((file) => isForeign(file) && existsSync(join(path, file)));
    if (foreign)
      throw new InputError(
        problem(path, `The results would replace ${foreign}, which no run wrote. Choose another folder.`),
      );
    const present = [RECORD_FILE, ...files].find((file) => existsSync(join(path, file)));
    if (present && !force)
      throw new OccupiedError(
        problem(path, `This folder already holds ${present}. Choose another, or add --force to replace its results.`),
      );
  }

  /** `files` are those that the run may write, besides run.json. */
  static async claim(given: string, files: string[], force: boolean): Promise<ResultFolder> {
    ResultFolder.check(given, files, force);
    const folder = new ResultFolder(resolve(given));
    try {
      folder.created = await mkdir(folder.path, { recursive: true });
      await folder.lock(given);
      await makeFolders(folder.work, files);
    } catch (error) {
      throw unwritable(given, error);
    }
    return folder;
  }

  /** Moves the files into place, and removes those of an earlier run that this one does not have. */
  async commit(files: string[], from = this.work): Promise<void> {
    const kept = new Set(files);
    const outdated = filesOfRun(this.path).filter((file) => !kept.has(file));
    for (const file of [RECORD_FILE, ...outdated]) await rm(join(this.path, file), { force: true });
    const unused = SUBFOLDERS.filter((name) => !files.some((file) => dirname(file) === name));
    for (const name of unused) await rmdir(join(this.path, name)).catch(() => undefined);
    await makeFolders(this.path, files);
    for (const file of [...files, RECORD_FILE]) await rename(join(from, file), join(this.path, file));
    await removeTree(this.work);
  }

  /** Leaves things as they were found. */
  async abandon(): Promise<void> {
    await removeTree(this.work);
    for (
      let folder = this.path;
      this.created && (folder + sep).startsWith(this.created + sep);
      folder = dirname(folder)
    ) {
      await rmdir(folder).catch(() => undefined);
    }
  }

  /** Each run leaves a marker and then looks for others, so of two that start together at most one goes on. */
  private async lock(given: string): Promise<void> {
    const own = `${process.pid}.lock`;
    const busy = (pid: number): InputError =>
      new InputError(
        problem(given, `Another run (process ${pid}) is writing here. Wait for it, or choose another folder.`),
      );
    await mkdir(this.work, { recursive: true });
    await writeFile(join(this.work, own), '', { flag: 'wx' }).catch((error: unknown) => {
      throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? busy(process.pid) : error;
    });
    const others = (await readdir(this.work)).filter((name) => name !== own);
    const rival = others
      .filter((name) => name.endsWith('.lock'))
      .map((name) => parseInt(name))
      .find(isRunning);
    if (rival) {
      await rm(join(this.work, own));
      throw busy(rival);
    }
    for (const leftover of others) await rm(join(this.work, leftover), { recursive: true, force: true });
  }
}

/** Copies a finished run, under the same rules as writing one. */
export async function copyResults(from: string, to: string, force: boolean): Promise<void> {
  const files = filesOfRun(from);
  const folder = await ResultFolder.claim(to, files, force);
  try {
    for (const file of [...files, RECORD_FILE]) await cp(join(from, file), join(folder.work, file));
    await folder.commit(files);
  } catch (error) {
    await folder.abandon();
    throw error;
  }
}
