/** A results folder. New files are made aside, and replace the old ones only when all are whole. */
import { existsSync } from 'node:fs';
import { mkdir, rm, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep, toNamespacedPath } from 'node:path';
import { isDeviceName } from '../../core/files/names';
import { InputError, messageOf, problemWith, refuseSource } from '../../core/problem';
import { isHeldOpen, rename } from './inputs/rename';
import { refuseLinks } from './links';
import { MOVING_FILE, RECORD_FILE, SUBFOLDERS, WORK_FOLDER } from './names';
import { clashIn, filesOfRuns, fingerprintsOf, setEditsAside } from './ownership';
import { jsonText, type RunFacts } from './record';
import { checkWork, isResumable, makeFolders, OccupiedError, unfinishedRun, WorkFolder, writeWhole } from './work';

/** Says why a folder could not be made. */
export function unwritable(folder: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code } = error as NodeJS.ErrnoException;
  const cause = code === 'EEXIST' || code === 'ENOTDIR' ? 'a file stands in its place' : messageOf(error);
  return new InputError([problemWith(folder, `Results cannot be written here: ${cause}. Choose another folder.`)]);
}

/** Refuses file names that Windows takes for devices, such as `aux`. Other systems accept them. */
export function checkDeviceNames(folder: string, files: string[], platform = process.platform): void {
  const device = platform === 'win32' && files.find((file) => isDeviceName(basename(file)));
  if (device) refuseSource(folder, `Windows takes ${device} for a device. Rename its probe or field.`);
}

export class ResultFolder {
  private constructor(
    private readonly path: string,
    readonly held: WorkFolder,
    /** The outermost folder that had to be created. */
    private readonly created?: string,
  ) {}

  /** The folder for the spool and the new files. */
  get work(): string {
    return this.held.path;
  }

  static check(path: string, files: string[], force: boolean): void {
    refuseLinks(path);
    checkWork(join(path, WORK_FOLDER), path, force);
    ResultFolder.checkFiles(path, files, force);
  }

  static checkFiles(path: string, files: string[], force: boolean): void {
    checkDeviceNames(path, files);
    const clash = clashIn(path, files);
    if (clash) refuseSource(path, clash);
    const present = [RECORD_FILE, ...files].find((file) => existsSync(join(path, file)));
    if (present && !force)
      throw new OccupiedError([
        problemWith(
          path,
          `This folder already holds ${present}. Choose another, or add --force to replace its results.`,
        ),
      ]);
    const open = [...filesOfRuns(path)].find((file) => isHeldOpen(join(path, file)));
    if (open) refuseSource(path, `${open} is open in another program. Close it, or choose another folder.`);
  }

  /** `files` are those that the run may write, besides run.json. */
  static async claim(given: string, files: string[], force: boolean): Promise<ResultFolder> {
    ResultFolder.check(given, files, force);
    const path = resolve(given);
    let folder: ResultFolder | undefined;
    try {
      const created = await mkdir(path, { recursive: true });
      folder = new ResultFolder(path, await WorkFolder.take(join(path, WORK_FOLDER), given), created);
      // Another run may have come and gone since the first look.
      if (!force && isResumable(folder.work)) throw unfinishedRun(given);
      ResultFolder.checkFiles(given, files, force);
      await folder.held.clear();
      await makeFolders(folder.work, files);
      return folder;
    } catch (error) {
      if (folder && isResumable(folder.work)) folder.held.lock.release();
      else await folder?.abandon();
      throw unwritable(given, error);
    }
  }

  /** Opens the results folder of a stopped run, whose work folder has been locked. */
  static around(work: WorkFolder): ResultFolder {
    return new ResultFolder(dirname(work.path), work);
  }

  /**
   * Moves a record's files into place, then the record, and removes the files of an earlier run that this one does not
   * have. Gives the warnings that this adds to the record.
   */
  async publish(record: Pick<RunFacts, 'files' | 'warnings'>, from: string): Promise<string[]> {
    this.held.lock.check();
    const { files } = record;
    // A file of the user's has appeared during the run. This is not an `InputError`, so that the work is kept.
    const clash = clashIn(this.path, files);
    if (clash) throw new Error(`${this.path}: ${clash}`);
    const fingerprints = fingerprintsOf(from, files);
    const edits = await setEditsAside(this.path, fingerprints);
    const warnings = [...record.warnings, ...edits];
    await writeFile(join(from, RECORD_FILE), jsonText({ ...record, warnings, fingerprints }));

    const kept = new Set([RECORD_FILE, ...files]);
    const outdated = [...filesOfRuns(this.path)].filter((file) => !kept.has(file));
    writeWhole(join(this.path, MOVING_FILE), JSON.stringify({ files: [...files, ...outdated] }));
    for (const file of [RECORD_FILE, ...outdated]) await rm(join(this.path, file), { force: true });
    const unused = SUBFOLDERS.filter((name) => !files.some((file) => dirname(file) === name));
    for (const name of unused) await rmdir(join(this.path, name)).catch(() => undefined);
    await makeFolders(this.path, files);
    for (const file of [...files, RECORD_FILE]) await rename(join(from, file), join(this.path, file));
    await rm(join(this.path, MOVING_FILE));
    return edits;
  }

  /** Publishes the files of the work folder, and removes that folder. */
  async commit(record: Pick<RunFacts, 'files' | 'warnings'>): Promise<string[]> {
    const warnings = await this.publish(record, this.work);
    await this.held.remove();
    return warnings;
  }

  /** Removes the work folder. If nothing was published, the destination is then as it was found. */
  async abandon(): Promise<void> {
    await this.held.remove();
    if (!this.created) return;
    // On Windows, mkdir may give its path in this form.
    const created = toNamespacedPath(this.created) + sep;
    for (let folder = this.path; (toNamespacedPath(folder) + sep).startsWith(created); folder = dirname(folder))
      await rmdir(folder).catch(() => undefined);
  }
}
