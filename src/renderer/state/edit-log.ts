/** The log of the edits made during the live run, which an export can repeat. */
import { create } from 'zustand';
import { experimentOf } from '../../core/experiment/edit-log';
import { plural } from '../../core/format';
import type { LiveFrame, RecordedEdits } from '../../core/live';
import { useDocument } from './document';
import { latestFrame, useFeed, useLive, whenEditsApplied } from './live';

/** One pass of the live run from time 0. */
export interface PassLog extends RecordedEdits, Pick<LiveFrame, 'dt' | 'steps'> {
  /** The device that played the pass. An export uses the same, since devices differ in the last digits. */
  device: string;
}

interface EditLogState {
  now?: PassLog;
  /** The last pass that had changes, which a reset or a repeat would otherwise lose. */
  earlier?: PassLog;
  /** Whether the list of changes is open. */
  shown: boolean;
}

export const useEditLog = create<EditLogState>(() => ({ shown: false }));

/** Whether an edit came before the last step, and so had a part in the run. */
export const wasEdited = ({ changes, gap, steps }: PassLog): boolean =>
  [changes.at(0), gap].some((edit) => edit !== undefined && edit.step < steps);

/** Drops the edits made after the last step, which belong to the next pass. */
const during = (pass: PassLog): PassLog => ({
  ...pass,
  changes: pass.changes.filter(({ step }) => step < pass.steps),
  gap: pass.gap && pass.gap.step < pass.steps ? pass.gap : undefined,
});

export const canRepeat = (pass: PassLog): boolean => wasEdited(pass) && !during(pass).gap;

export interface RunToExport {
  text: string;
  device: string;
  /** The end of the notice that reports the export. It is empty for a run with no changes. */
  remark: string;
}

export function presentSettings(): RunToExport {
  const { now } = useEditLog.getState();
  return {
    text: useDocument.getState().single.text,
    device: useLive.getState().device,
    remark: now && wasEdited(now) ? ', with the present settings from time 0' : '',
  };
}

export function asPlayed(pass: PassLog): RunToExport {
  const played = during(pass);
  return {
    text: JSON.stringify(experimentOf(played)),
    device: pass.device,
    remark: `, with ${plural(played.changes.length, 'recorded change')}`,
  };
}

/**
 * Returns the run as it was played. If some edits cannot be repeated, it opens the list of changes for the user to
 * choose, and returns undefined.
 */
export async function runToExport(): Promise<RunToExport | undefined> {
  await whenEditsApplied();
  const { now } = useEditLog.getState();
  if (!now || !wasEdited(now)) return presentSettings();
  if (!now.gap && during(now).changes.length === now.changes.length) return asPlayed(now);
  useEditLog.setState({ shown: true });
  return undefined;
}

/** Identifies the pass that the log's `now` belongs to. */
let loggedPass: string | undefined;

useFeed.subscribe(({ recorded, choice }, before) => {
  if (recorded === before.recorded) return;
  const frame = latestFrame();
  const device = choice?.devices[0].id ?? useLive.getState().device;
  const pass = frame && [device, frame.resets, frame.pass].join();
  useEditLog.setState(({ now, earlier }) => ({
    now: recorded && frame && { ...recorded, dt: frame.dt, steps: frame.steps, device },
    earlier: (!pass || pass !== loggedPass) && now && canRepeat(now) ? now : earlier,
  }));
  loggedPass = pass;
});

useDocument.subscribe((now, before) => {
  if (now.generation !== before.generation) useEditLog.setState({ now: undefined, earlier: undefined, shown: false });
});
