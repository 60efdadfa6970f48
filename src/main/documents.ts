import { basename, dirname, join } from 'node:path';
import { writeFile } from 'atomically';
import { dialog, type BrowserWindow } from 'electron';
import { z } from 'zod';
import type { DocumentCommands, OpenedFile, SavedFile } from '../core/bridge/documents';
import { describeProblem, InputError } from '../core/problem';
import { readExperimentFile } from '../engine/experiment-file';
import type { InputPaths } from '../engine/input-files';
import { ARGUMENT, type Service } from './bridge';
import { inputsOf, moved, picked } from './inputs';

const FILTERS = [{ name: 'Experiments', extensions: ['json', 'jsonc'] }];

/** Opens and saves experiments. Paths come from the user's dialogs and stay here. */
export class Documents {
  /** Where the experiment's data files are. A name that is not here is never read. */
  inputPaths: InputPaths = {};
  /** The page has changes that are not saved. */
  edited = false;
  private path: string | undefined;

  constructor(private readonly window: BrowserWindow) {}

  /** A place for a new file: beside the experiment, if it has been saved. */
  suggest(name: string): string {
    return this.path ? join(dirname(this.path), name) : name;
  }

  async read(path: string): Promise<OpenedFile> {
    try {
      const text = await readExperimentFile(path);
      const { paths, inputs } = inputsOf(text, path);
      this.path = path;
      this.inputPaths = paths;
      return { name: basename(path), text, inputs };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new Error(error.problems.map((problem) => describeProblem(problem, basename(path))).join('\n'), {
        cause: error,
      });
    }
  }

  async open(): Promise<OpenedFile | null> {
    const { filePaths } = await dialog.showOpenDialog(this.window, { filters: FILTERS, properties: ['openFile'] });
    return filePaths.length > 0 ? this.read(filePaths[0]) : null;
  }

  async chooseInput(): Promise<{ name: string; bytes: Uint8Array } | null> {
    const { filePaths } = await dialog.showOpenDialog(this.window, {
      title: 'Choose a data file',
      defaultPath: this.path && dirname(this.path),
      properties: ['openFile'],
    });
    const path = filePaths.at(0);
    if (!path) return null;
    const { name, bytes, paths } = picked(path, this.path, this.inputPaths);
    this.inputPaths = { ...this.inputPaths, ...paths };
    return { name, bytes };
  }

  async save({ text, name, ask }: { text: string; name: string; ask: boolean }): Promise<SavedFile | null> {
    let { path } = this;
    if (ask || !path) {
      const { canceled, filePath } = await dialog.showSaveDialog(this.window, {
        defaultPath: this.suggest(name),
        filters: FILTERS,
      });
      if (canceled) return null;
      path = filePath;
    }
    const saved = moved(text, this.inputPaths, path);
    await writeFile(path, saved.text, { timeout: 1000 });
    this.path = path;
    this.inputPaths = { ...this.inputPaths, ...saved.paths };
    return { name: basename(path), text: saved.text, formerNames: saved.names };
  }

  describe({ name, edited }: { name: string; edited: boolean }): void {
    this.edited = edited;
    this.window.setTitle(`${name}${edited ? ' (edited)' : ''} – Spikewave`);
    this.window.setDocumentEdited(edited);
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
}

export function documentService(window: BrowserWindow, documents: Documents): Service<DocumentCommands> {
  const { none, text, name } = ARGUMENT;
  const { SPIKEWAVE_OPEN: starting } = process.env;
  return {
    startingFile: { takes: none, run: () => (starting ? documents.read(starting) : null) },
    open: { takes: none, run: () => documents.open() },
    chooseInput: { takes: none, run: () => documents.chooseInput() },
    save: {
      takes: z.tuple([z.strictObject({ text, name, ask: z.boolean() })]),
      run: (request) => documents.save(request),
    },
    askToSave: { takes: z.tuple([name]), run: (file) => documents.askToSave(file) },
    describeDocument: {
      takes: z.tuple([z.strictObject({ name, edited: z.boolean() })]),
      run: (state) => documents.describe(state),
    },
    close: { takes: none, run: () => window.destroy() },
  };
}
