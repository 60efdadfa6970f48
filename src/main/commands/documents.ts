import { join } from 'node:path';
import { app, clipboard, type BrowserWindow } from 'electron';
import { z } from 'zod';
import { commandLineFor } from '../../api/workbench/command';
import type { DocumentCommands } from '../../core/bridge/documents';
import { ARGUMENT, type Send, type CommandTable } from '../bridge';
import type { Documents } from '../documents';
import { command } from '../installation';
import { PREFERENCES } from '../remembered';
import { Workspace } from '../workspace';

const { none, text, name, device } = ARGUMENT;
const hasFile = z.boolean();

export function documentCommands(
  window: BrowserWindow,
  documents: Documents,
  send: Send,
): CommandTable<DocumentCommands> {
  const workspace = new Workspace(window, documents, send);
  return {
    start: { takes: none, run: () => workspace.start() },
    recoverSpare: { takes: none, run: () => workspace.recoverSpare() },
    open: { takes: none, run: () => documents.open() },
    openDropped: { takes: none, run: () => workspace.openDropped() },
    unpackExample: { takes: z.tuple([name]), run: (example) => documents.unpackExample(example) },
    recentFiles: { takes: none, run: () => documents.recent() },
    openRecent: { takes: z.tuple([z.string()]), run: (path) => documents.openRecent(path) },
    clearRecent: { takes: none, run: () => documents.clearRecent() },
    chooseInput: { takes: none, run: () => documents.chooseInput() },
    save: {
      takes: z.tuple([z.strictObject({ text, name, ask: z.boolean(), savedText: text.optional() })]),
      run: (request) => documents.save(request),
    },
    askToSave: { takes: z.tuple([name]), run: (file) => documents.askToSave(file) },
    describeDocument: {
      takes: z.tuple([z.strictObject({ name, text, savedText: text, typed: z.string().optional(), hasFile })]),
      run: (state) => workspace.describe(state),
    },
    copyCommand: {
      takes: z.tuple([z.strictObject({ text, name, hasFile, device, csv: PREFERENCES.shape.csv })]),
      async run(request) {
        const file = request.hasFile ? documents.path : undefined;
        const places = { program: command(), copies: join(app.getPath('userData'), 'commands') };
        const copied = await commandLineFor(request, file, documents.inputPaths, places);
        // This gives a promise in newer versions of Electron only.
        await Promise.resolve(clipboard.writeText(copied.line));
        return copied;
      },
    },
    close: { takes: none, run: () => workspace.close() },
  };
}
