/** Opening, saving and exporting. */
import { create } from 'zustand';
import type { Example } from '../../core/examples';
import type { JobProgress } from '../../core/messages';
import { messageOf } from '../../core/problem';
import { call, on } from './bridge';
import { fileOf, markSaved, replaceDocument, useDocument } from './document';
import { useLive } from './live';
import { attempt, notify } from './notices';

export const useExport = create<{ progress?: JobProgress }>(() => ({}));

/** Returns whether it was saved. */
export async function save(askForName: boolean): Promise<boolean> {
  const { text, name, hasFile } = useDocument.getState();
  const saved = await call('save', { text, name, ask: askForName || !hasFile });
  if (saved !== null) markSaved(saved, text);
  return saved !== null;
}

/** Returns whether the document may be given up. */
async function settleChanges(): Promise<boolean> {
  const { text, savedText, name } = useDocument.getState();
  const answer = text === savedText ? 'discard' : await call('askToSave', name);
  return answer === 'save' ? save(false) : answer === 'discard';
}

export async function openFile(): Promise<void> {
  const file = (await settleChanges()) && (await call('open'));
  if (file) replaceDocument(file, true);
}

export async function openExample(example: Example): Promise<void> {
  if (await settleChanges()) replaceDocument(fileOf(example), false);
}

/** Asks for a data file, and hands over the name by which an edit may use it. */
export function chooseInput(take: (name: string) => unknown): void {
  const choose = async (): Promise<void> => {
    const file = await call('chooseInput');
    if (!file) return;
    useDocument.setState(({ inputs }) => ({ inputs: { ...inputs, [file.name]: file.bytes } }));
    take(file.name);
  };
  attempt(choose());
}

export async function openStartingFile(): Promise<void> {
  try {
    const file = await call('startingFile');
    if (file) replaceDocument(file, true);
  } catch (error) {
    notify(messageOf(error), 'error');
  }
  describeDocument();
}

async function closeWindow(): Promise<void> {
  if (await settleChanges()) await call('close');
}

let exporting = false;

export async function exportRun(): Promise<void> {
  if (exporting) return;
  exporting = true;
  try {
    const { single, name } = useDocument.getState();
    const done = await call('exportRun', { text: single.text, name, device: useLive.getState().device });
    if (done?.failed) notify(`The run stopped early. summary.csv in ${done.folder} says why.`, 'error');
    else if (done) notify(`Exported to ${done.folder}`);
  } finally {
    exporting = false;
    useExport.setState({ progress: undefined });
  }
}

let described = '';

function describeDocument(): void {
  const { name, text, savedText } = useDocument.getState();
  const state = { name, edited: text !== savedText };
  if (JSON.stringify(state) !== described) attempt(call('describeDocument', state));
  described = JSON.stringify(state);
}

useDocument.subscribe(describeDocument);
on('closing', () => attempt(closeWindow()));
on('progress', (progress) => {
  if (progress.kind === 'export' && exporting) useExport.setState({ progress });
});
