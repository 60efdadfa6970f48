/** What the list of runs and the menus do. */
import { create } from 'zustand';
import type { OpenedFile } from '../../../core/bridge/documents';
import type { RunInfo } from '../../../core/bridge/runs';
import { EXAMPLES } from '../../../core/examples';
import { InputError } from '../../../core/problem';
import { call, on } from '../../state/bridge';
import { replaceDocument, useDocument } from '../../state/document';
import { requireValidText, confirmDiscard } from '../../state/files';
import { showTab, useLayout } from '../../state/layout';
import { useLive } from '../../state/live';
import { notifyOnError, notify } from '../../state/notices';
import { csvStyle } from '../../state/preferences';
import { asPlayed, canRepeat, useEditLog, type PassLog } from '../../state/edit-log';
import { applyTextDraft, setTextDraft } from '../../state/text-draft';
import { nameOfRun, startRun } from './starting';
import { runInfo, selectRun, useRuns } from './state';

/** The run whose name is being typed. */
export const useRenaming = create<{ id?: string }>(() => ({}));

/** A sweep is shown in its own tab, unless the user is comparing results. */
export function showRun(id: string): void {
  const { selected, trouble } = useRuns.getState();
  if (selected !== id || trouble) selectRun(id);
  notifyOnError(call('refreshRun', id));
  const asSweep = useLayout.getState().tab !== 'Results' && (runInfo(id)?.points ?? 0) > 1;
  useLayout.setState({ side: 'Runs', tab: asSweep ? 'Sweep' : 'Results' });
}

/** Runs a pass of the live run again, with its recorded changes, into the library. */
export async function keepAsPlayed(pass: PassLog): Promise<void> {
  const { text, device } = asPlayed(pass);
  showRun(await startRun({ text, device, name: nameOfRun('as played') }));
}

/** Runs the open experiment from time 0, without its sweep, into the library. */
export async function keepRun(): Promise<void> {
  requireValidText();
  showRun(await startRun({ text: useDocument.getState().single.text }));
  const { now } = useEditLog.getState();
  if (now && canRepeat(now))
    notify(
      'This run has the present settings from time 0. To keep the live run as it was played, click its count of changes under the view.',
    );
}

export async function openResults(): Promise<void> {
  const id = await call('openResults');
  if (id) showRun(id);
}

export async function resumeRun(id: string): Promise<void> {
  await call('resumeRun', id);
  showRun(id);
}

export async function repeatRun(id: string): Promise<void> {
  showRun(await call('repeatRun', { id, device: useLive.getState().device, csv: csvStyle() }));
}

/** The run whose experiment was opened last, and so whose data files the document of that `opening` reads. */
let sourceRun: { id: string; opening: number } | undefined;

/**
 * Opens an experiment, and returns whether it is valid. An invalid one opens in the text view, which shows its error.
 */
function openEvenIfInvalid(file: OpenedFile): boolean {
  try {
    replaceDocument(file, false);
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    replaceDocument({ ...file, text: EXAMPLES[0].text }, false);
    setTextDraft(file.text);
    showTab('Text');
    return applyTextDraft();
  }
}

export async function editRun(id: string): Promise<void> {
  if (!(await confirmDiscard())) return;
  const isValid = openEvenIfInvalid(await call('editRun', id));
  sourceRun = { id, opening: useDocument.getState().opening };
  if (isValid) showRun(id);
}

export async function removeRun({ id, name, kind }: RunInfo): Promise<void> {
  const { opening, hasFile, inputs } = useDocument.getState();
  const holdsInputs =
    sourceRun?.id === id && sourceRun.opening === opening && !hasFile && Object.keys(inputs).length > 0;
  if (holdsInputs && kind === 'library')
    throw new Error(
      `The open experiment reads its data files from ${name}. Save it first, which copies them, or open another.`,
    );
  await call('removeRun', id);
  if (kind === 'folder') notify(`${name} is no longer listed. Its folder is as it was.`);
}

on('runDropped', showRun);
// Another program may have finished a run while the window lacked the focus.
window.addEventListener('focus', () => {
  for (const { id, kind, state } of useRuns.getState().runs)
    if (kind === 'folder' && state !== 'finished') call('refreshRun', id).catch(() => undefined);
});
