/** What the window shows when it starts, closes or crashes, and what is dropped on it. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { app, dialog, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { inputsWith } from '../api/workbench/inputs';
import {
  DROP_CHANNEL,
  type DocumentDescription,
  type OpenedFile,
  type RestoredDocument,
  type Startup,
} from '../core/bridge/documents';
import { InputError, messageOf } from '../core/problem';
import type { Send } from './bridge';
import type { Documents } from './documents';
import { fileToOpen } from './installation';
import { Recovery, type UnsavedDocument, type CrashFile } from './recovery';

/** A page that stops again this soon may have been stopped by what was given back to it. */
const CRASH_LOOP_MS = 5000;

const isEdited = ({ text, savedText, typed }: DocumentDescription): boolean =>
  text !== savedText || typed !== undefined;

export class Workspace {
  private readonly recovery: Recovery;
  /** What the page last said of its experiment. */
  private kept: UnsavedDocument | undefined;
  private starting = fileToOpen();
  /** Edits from a crash that the page has offered to open. */
  private spare: CrashFile | undefined;
  private dropped: string | undefined;
  private crashedAt = -Infinity;
  private inCrashLoop = false;

  constructor(
    private readonly window: BrowserWindow,
    private readonly documents: Documents,
    private readonly send: Send,
  ) {
    this.recovery = new Recovery(join(app.getPath('userData'), 'unsaved'), (message) => send('notice', message));
    // The page has the unsaved text, so it asks the question and then closes the window itself.
    window.on('close', (event) => {
      if (!this.kept || !isEdited(this.kept) || window.webContents.isCrashed()) return;
      event.preventDefault();
      send('closing', null);
    });
    // Chromium is still clearing the old page away during the event, and a reload then takes the app down.
    window.webContents.on('render-process-gone', (_, { reason }) => setTimeout(() => this.reopen(reason)));
    window.webContents.ipc.on(DROP_CHANNEL, (_, paths) => this.drop(z.array(z.string()).catch([]).parse(paths)));
  }

  async start(): Promise<Startup> {
    if (this.kept) return { restored: this.restore(this.kept) };
    const { starting } = this;
    this.starting = undefined;
    const all = this.recovery.crashFiles();
    const own = this.inCrashLoop
      ? undefined
      : all.find(({ kept }) => !starting || (kept.hasFile && kept.path === starting));
    this.spare = all.find((crashFile) => crashFile !== own);
    const spare = this.spare?.kept.name;
    if (own) return { restored: await this.adopt(own), spare };
    try {
      const file = starting ? await this.documents.openAt(starting) : null;
      return { file: file ?? undefined, spare };
    } catch (error) {
      return { error: messageOf(error), spare };
    }
  }

  async recoverSpare(): Promise<RestoredDocument | null> {
    const { spare } = this;
    this.spare = undefined;
    return spare ? this.adopt(spare) : null;
  }

  async openDropped(): Promise<OpenedFile | null> {
    const { dropped } = this;
    this.dropped = undefined;
    return dropped ? this.documents.openAt(dropped) : null;
  }

  describe(state: DocumentDescription): void {
    const { path, inputPaths } = this.documents;
    const edited = isEdited(state);
    this.kept = { ...state, path, inputPaths };
    void this.recovery.keep(edited ? this.kept : undefined);
    this.window.setTitle(`${state.name}${edited ? ' (edited)' : ''} – Spikewave`);
    this.window.setDocumentEdited(edited);
  }

  /** The user has saved the edits, or given them up. */
  async close(): Promise<void> {
    await this.recovery.keep(undefined);
    this.window.destroy();
  }

  /** Folders are for the library of runs, which hears of the drop too. */
  private drop(paths: string[]): void {
    const files = paths.filter((path) => !existsSync(path) || !statSync(path).isDirectory());
    if (files.length > 1) this.send('notice', 'The window holds one experiment, so only the first file is opened.');
    this.dropped = files.at(0);
    if (this.dropped) this.send('dropped', null);
  }

  private reopen(reason: string): void {
    if (this.window.isDestroyed()) return;
    this.inCrashLoop = performance.now() - this.crashedAt < CRASH_LOOP_MS;
    if (this.inCrashLoop) {
      dialog.showErrorBox('Spikewave', `The window stopped again (${reason}), and will open on an example.`);
      this.kept = undefined;
      this.recovery.startAnother();
    }
    this.crashedAt = performance.now();
    this.window.reload();
  }

  private async adopt(crashFile: CrashFile): Promise<RestoredDocument> {
    const restored = this.restore(crashFile.kept);
    await this.recovery.adopt(crashFile);
    return restored;
  }

  /** Edits that no longer load, as when a data file has gone, come back as typing in the text view. */
  private restore({ path, inputPaths, ...state }: UnsavedDocument): RestoredDocument {
    Object.assign(this.documents, { path, inputPaths });
    let trouble: string | undefined;
    for (const text of [state.text, state.savedText]) {
      try {
        const typed = state.typed ?? (text === state.text ? undefined : state.text);
        return { ...state, text, typed, trouble, inputs: inputsWith(text, inputPaths) };
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        trouble ??= error.problems[0].message;
      }
    }
    return { ...state, text: undefined, typed: state.typed ?? state.text, trouble, inputs: {} };
  }
}
