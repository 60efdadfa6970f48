import { basename, dirname, join } from 'node:path';
import { writeFile } from 'atomically';
import { dialog, type BrowserWindow } from 'electron';
import type { OpenedFile } from '../core/bridge';
import { loadExperiment } from '../core/experiment/load';
import { describeProblem, InputError } from '../core/problem';
import { readExperimentFile } from '../engine/experiment-file';

const FILTERS = [{ name: 'Experiments', extensions: ['json', 'jsonc'] }];

/** Opens and saves experiments. Paths come from the user's dialogs and stay here. */
export class Documents {
  private path: string | undefined;

  constructor(private readonly window: BrowserWindow) {}

  /** A place for a new file: beside the experiment, if it has been saved. */
  suggest(name: string): string {
    return this.path ? join(dirname(this.path), name) : name;
  }

  async read(path: string): Promise<OpenedFile> {
    try {
      const text = await readExperimentFile(path);
      loadExperiment(text);
      this.path = path;
      return { name: basename(path), text };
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

  async save({ text, name, ask }: { text: string; name: string; ask: boolean }): Promise<string | null> {
    let { path } = this;
    if (ask || !path) {
      const { canceled, filePath } = await dialog.showSaveDialog(this.window, {
        defaultPath: this.suggest(name),
        filters: FILTERS,
      });
      if (canceled) return null;
      path = filePath;
    }
    await writeFile(path, text, { timeout: 1000 });
    this.path = path;
    return basename(path);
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
