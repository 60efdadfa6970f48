/** Opens the first document: edits that outlived a crash, the file that the app was started with, or an example. */
import type { RestoredDocument } from '../../core/bridge/documents';
import { EXAMPLES } from '../../core/examples';
import { messageOf } from '../../core/problem';
import { call } from './bridge';
import { fileOf, replaceDocument } from './document';
import { trackUnsavedEdits, listRecent, confirmDiscard } from './files';
import { showTab } from './layout';
import { notify } from './notices';
import { applyTextDraft, setTextDraft } from './text-draft';

function restore({ name, text, savedText, typed, hasFile, inputs, trouble }: RestoredDocument): void {
  if (text === undefined) replaceDocument({ ...fileOf(EXAMPLES[0]), name }, false);
  else replaceDocument({ name, text, inputs }, hasFile, savedText);
  if (typed !== undefined) setTextDraft(typed);
  if (!applyTextDraft()) showTab('Text');
  const edited = text !== savedText || typed !== undefined;
  notify(
    edited ? `The unsaved edits to ${name} are back after a crash.` : 'The window crashed, and was opened again.',
    'lasting',
  );
  if (trouble) notify(trouble, 'error');
}

async function recoverSpare(): Promise<boolean> {
  const restored = (await confirmDiscard()) && (await call('recoverSpare'));
  if (restored) restore(restored);
  return restored !== false;
}

export async function openFirst(): Promise<void> {
  try {
    const { file, error, restored, spare } = await call('start');
    if (spare) notify(`Unsaved edits to ${spare} outlived a crash.`, 'info', { label: 'Open them', run: recoverSpare });
    if (error) notify(error, 'error');
    if (file) replaceDocument(file, true);
    if (restored) restore(restored);
    await listRecent();
  } catch (error) {
    notify(messageOf(error), 'error');
  }
  trackUnsavedEdits();
}
