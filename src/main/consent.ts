/** Asks before an experiment reads files from outside its own folder, and remembers a yes. */
import { basename } from 'node:path';
import { dialog, type BrowserWindow } from 'electron';
import { outsideFiles } from '../api/workbench/inputs';
import { plural } from '../core/format';
import { ownValue } from '../core/schema/fields';
import { allowedInputs } from './remembered';

/** A longer list would push the buttons off the screen. */
const FILES_SHOWN = 20;

const allowedFor = (experiment: string): string[] => ownValue(allowedInputs.read(), experiment) ?? [];

/** Notes that the experiment at this path may read the outside files that its text names. */
export function allowOutsideFiles(text: string, experiment: string): void {
  const before = allowedFor(experiment);
  const added = outsideFiles(text, experiment).filter((path) => !before.includes(path));
  try {
    if (added.length > 0) allowedInputs.write({ ...allowedInputs.read(), [experiment]: [...before, ...added] });
  } catch {
    // If the answer cannot be kept, the question comes again.
  }
}

export async function mayReadOutsideFiles(window: BrowserWindow, text: string, experiment: string): Promise<boolean> {
  const allowed = allowedFor(experiment);
  const files = outsideFiles(text, experiment).filter((path) => !allowed.includes(path));
  if (files.length === 0) return true;
  const shown = files.slice(0, FILES_SHOWN).map((path) => path.replace(/\p{Cc}/gu, '\ufffd'));
  if (files.length > shown.length) shown.push(`and ${files.length - shown.length} more`);
  const { response } = await dialog.showMessageBox(window, {
    type: 'question',
    message: `${basename(experiment)} reads ${plural(files.length, 'file')} from outside its folder. Allow this?`,
    detail: `${shown.join('\n')}\n\nThe results of a run hold a copy of each file that it reads.`,
    buttons: ['Allow', 'Cancel'],
    defaultId: 1,
    cancelId: 1,
  });
  if (response === 0) allowOutsideFiles(text, experiment);
  return response === 0;
}
