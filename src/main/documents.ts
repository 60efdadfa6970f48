import { constants, existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { basename, dirname, join, parse } from 'node:path';
import { writeFile } from 'atomically';
import { dialog, type BrowserWindow } from 'electron';
import { importedText } from '../api/import';
import { copiedOutOf, inputsOf, movedExperiment, pickedInput, readExperimentFile } from '../api/workbench/inputs';
import type { InputPaths } from '../api/workbench/machine';
import type { OpenedFile, RecentFile, SavedFile, SaveRequest } from '../core/bridge/documents';
import { EXAMPLES } from '../core/examples';
import { IMPORTERS } from '../core/models';
import { describeProblem, InputError, messageOf } from '../core/problem';
import { allowOutsideFiles, mayReadOutsideFiles } from './consent';
import { askToOpen, askWhereToSave } from './dialogs';
import { libraryFolder, recentPaths } from './remembered';

const MAX_RECENT = 10;
const FILTERS = [{ name: 'Experiments', extensions: ['json', 'jsonc'] }];
const OPEN_FILTERS = [
  {
    name: 'Experiments and published models',
    extensions: [...new Set([...FILTERS, ...IMPORTERS].flatMap(({ extensions }) => extensions))],
  },
];
const WRITE_CAUSES: Record<string, string | undefined> = {
  ENOSPC: 'The disk is full.',
  EDQUOT: 'The disk quota is used up.',
  EACCES: 'There is no permission to write it.',
  EPERM: 'There is no permission to write it.',
  EROFS: 'The disk is read-only.',
  EISDIR: 'This is a folder.',
};

function cannotSave(path: string, error: unknown): never {
  const cause = WRITE_CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  throw new Error(`Cannot save ${path}. ${cause} The edits are still in the window.`, { cause: error });
}

/** The text goes to a new file that then takes the old one's place, so a failure leaves that as it was. */
async function replaceFile(path: string, text: string): Promise<void> {
  // Renaming would replace even a file that is read-only.
  if (existsSync(path)) await access(path, constants.W_OK);
  await writeFile(path, text, { timeout: 1000 });
}

function setRecent(path: string, listed: boolean): void {
  const others = recentPaths.read().filter((other) => other !== path);
  try {
    recentPaths.write((listed ? [path, ...others] : others).slice(0, MAX_RECENT));
  } catch {
    // A list that cannot be written is no reason to fail an open or a save.
  }
}

/** Opens and saves experiments. Paths come from the user's dialogs and stay here. */
export class Documents {
  /** Where the experiment's data files are. A name that is not here is never read. */
  inputPaths: InputPaths = {};
  /** The file that was last opened or saved. */
  path: string | undefined;

  constructor(private readonly window: BrowserWindow) {}

  /** A place for a new file: beside the experiment, if it has been saved. */
  suggest(name: string): string {
    return this.path ? join(dirname(this.path), name) : name;
  }

  /** Gives null if the user does not let it read its data files. */
  async read(path: string): Promise<OpenedFile | null> {
    try {
      const imported = importedText(path, dirname(path));
      const text = imported ?? (await readExperimentFile(path));
      if (!(await mayReadOutsideFiles(this.window, text, path))) return null;
      const { paths, inputs } = inputsOf(text, path);
      // Saving must not write an experiment over the model that it was imported from.
      this.path = imported === undefined ? path : undefined;
      this.inputPaths = paths;
      return { name: imported === undefined ? basename(path) : `${parse(path).name}-experiment.json`, text, inputs };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new Error(error.problems.map((problem) => describeProblem(problem, basename(path))).join('\n'), {
        cause: error,
      });
    }
  }

  /** Reads a file that the user has named, and lists it as recent. */
  async openAt(path: string): Promise<OpenedFile | null> {
    const file = await this.read(path);
    if (file) setRecent(path, true);
    return file;
  }

  async open(): Promise<OpenedFile | null> {
    const path = await askToOpen(this.window, {
      defaultPath: this.path && dirname(this.path),
      filters: OPEN_FILTERS,
      properties: ['openFile'],
    });
    return path ? this.openAt(path) : null;
  }

  /** The files go into the library, so an experiment that is saved gets copies of its own. */
  async unpackExample(name: string): Promise<void> {
    for (const [file, bytes] of Object.entries(EXAMPLES.find((example) => example.name === name)?.inputs ?? {})) {
      const path = join(libraryFolder(), 'examples', file);
      await writeFile(path, Buffer.from(bytes));
      this.inputPaths = { ...this.inputPaths, [file]: path };
    }
  }

  recent(): RecentFile[] {
    return recentPaths.read().map((path) => ({ path, name: basename(path) }));
  }

  async openRecent(path: string): Promise<OpenedFile | null> {
    if (!recentPaths.read().includes(path)) throw new Error('Refused: this is not one of the recent files.');
    if (existsSync(path)) return this.openAt(path);
    setRecent(path, false);
    throw new Error(`${path} has been moved or deleted.`);
  }

  clearRecent(): void {
    recentPaths.write([]);
  }

  async chooseInput(): Promise<{ name: string; bytes: Uint8Array } | null> {
    const path = await askToOpen(this.window, {
      title: 'Choose a data file',
      defaultPath: this.path && dirname(this.path),
      properties: ['openFile'],
    });
    if (!path) return null;
    const { name, bytes, paths } = pickedInput(path, this.path, this.inputPaths);
    this.inputPaths = { ...this.inputPaths, ...paths };
    return { name, bytes };
  }

  async save({ text, name, ask, savedText }: SaveRequest): Promise<SavedFile | null> {
    let { path } = this;
    if (ask || !path) {
      const filePath = await askWhereToSave(this.window, {
        defaultPath: this.suggest(name),
        filters: FILTERS,
      });
      if (!filePath) return null;
      path = filePath;
    } else if (!(await this.mayReplace(path, savedText))) {
      return null;
    }
    const fail = (error: unknown): never => cannotSave(path, error);
    const saved = movedExperiment(
      text,
      await copiedOutOf(libraryFolder(), text, this.inputPaths, path).catch(fail),
      path,
    );
    await replaceFile(path, saved.text).catch(fail);
    // The user has picked or allowed each of its files.
    allowOutsideFiles(saved.text, path);
    setRecent(path, true);
    this.path = path;
    this.inputPaths = { ...this.inputPaths, ...saved.paths };
    return { name: basename(path), text: saved.text, formerNames: saved.names };
  }

  async askToSave(name: string): Promise<'save' | 'discard' | 'cancel'> {
    const buttons = ['Save', "Don't Save", 'Cancel'];
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'question',
      message: `Save the changes to ${name}?`,
      buttons,
      cancelId: 2,
    });
    return (['save', 'discard', 'cancel'] as const)[response];
  }

  /** Asks first if another program has changed the file. */
  private async mayReplace(path: string, expected: string | undefined): Promise<boolean> {
    if (expected === undefined || (await readExperimentFile(path).catch(() => expected)) === expected) return true;
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'warning',
      message: `${basename(path)} has changed on disk since it was opened. Replace it?`,
      buttons: ['Replace', 'Cancel'],
      defaultId: 1,
      cancelId: 1,
    });
    return response === 0;
  }
}
