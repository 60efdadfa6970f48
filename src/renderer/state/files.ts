/** Opening, saving and exporting. */
import { create } from 'zustand';
import { shallow } from 'zustand/shallow';
import type { DocumentDescription, OpenedFile, RecentFile } from '../../core/bridge/documents';
import type { Example } from '../../core/examples';
import type { JobProgress } from '../../core/messages';
import { call, on } from './bridge';
import { fileOf, markSaved, replaceDocument, useDocument } from './document';
import { showTab } from './layout';
import { notifyOnError, notify } from './notices';
import { csvStyle } from './preferences';
import { runToExport, type RunToExport } from './edit-log';
import { applyTextDraft, useTextDraft } from './text-draft';

export const useExport = create<{ progress?: JobProgress }>(() => ({}));

export const useRecent = create<{ files: RecentFile[] }>(() => ({ files: [] }));

export async function listRecent(): Promise<void> {
  useRecent.setState({ files: await call('recentFiles') });
}

export const clearRecent = (): Promise<void> => call('clearRecent').then(listRecent);

/** Throws if the text view holds invalid text, which a command would otherwise ignore without a word. */
export function requireValidText(): void {
  if (applyTextDraft()) return;
  showTab('Text');
  throw new Error('The text of the experiment has an error. Mend it, or discard the typing, and try again.');
}

/** Returns whether it was saved. */
export async function save(askForName: boolean): Promise<boolean> {
  requireValidText();
  const { text, savedText, name, hasFile } = useDocument.getState();
  const saved = await call('save', { text, savedText, name, ask: askForName || !hasFile });
  if (saved === null) return false;
  markSaved(saved, text);
  await listRecent();
  return true;
}

/** Offers to save any unsaved edits. Returns whether the document may be replaced or closed. */
export async function confirmDiscard(): Promise<boolean> {
  const settled = applyTextDraft();
  const { text, savedText, name } = useDocument.getState();
  const answer = settled && text === savedText ? 'discard' : await call('askToSave', name);
  return answer === 'save' ? save(false) : answer === 'discard';
}

async function openFrom(read: () => Promise<OpenedFile | null>): Promise<void> {
  const file = (await confirmDiscard()) && (await read().finally(() => notifyOnError(listRecent())));
  if (file) replaceDocument(file, true);
}

export const openFile = (): Promise<void> => openFrom(() => call('open'));

export const openRecent = ({ path }: RecentFile): Promise<void> => openFrom(() => call('openRecent', path));

export async function openExample(example: Example): Promise<void> {
  if (!(await confirmDiscard())) return;
  await call('unpackExample', example.name);
  replaceDocument(fileOf(example), false);
}

/** Asks for a data file, and calls `onChosen` with the name by which an edit may use it. */
export function chooseInput(onChosen: (name: string) => unknown): void {
  const choose = async (): Promise<void> => {
    const file = await call('chooseInput');
    if (!file) return;
    useDocument.setState(({ inputs }) => ({ inputs: { ...inputs, [file.name]: file.bytes } }));
    onChosen(file.name);
  };
  notifyOnError(choose());
}

async function closeWindow(): Promise<void> {
  if (await confirmDiscard()) await call('close');
}

let exporting = false;

/** Exports the chosen run, or else the live run as it was played. */
export async function exportRun(chosen?: RunToExport): Promise<void> {
  if (exporting) return;
  requireValidText();
  exporting = true;
  try {
    const run = chosen ?? (await runToExport());
    if (!run) return;
    const { text, device, remark } = run;
    const { name } = useDocument.getState();
    const done = await call('exportRun', { text, name, device, csv: csvStyle() });
    if (done?.failed) notify(`The run stopped early. summary.csv in ${done.folder} says why.`, 'error');
    else if (done) notify(`Exported to ${done.folder}${remark}`);
  } finally {
    exporting = false;
    useExport.setState({ progress: undefined });
  }
}

let described: DocumentDescription | undefined;

/** Tells the main process of each edit from now on, so that it can restore them after a crash. */
export function trackUnsavedEdits(): void {
  const describe = (): void => {
    const { name, text, savedText, hasFile } = useDocument.getState();
    const state = { name, text, savedText, hasFile, typed: useTextDraft.getState().text };
    if (!shallow(state, described)) notifyOnError(call('describeDocument', state));
    described = state;
  };
  useDocument.subscribe(describe);
  useTextDraft.subscribe(describe);
  describe();
}

on('dropped', () => notifyOnError(openFrom(() => call('openDropped'))));
on('closing', () => notifyOnError(closeWindow()));
on('progress', (progress) => {
  if (exporting) useExport.setState({ progress });
});
