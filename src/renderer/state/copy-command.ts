import { isRemote } from '../../core/bridge/remote';
import { call } from './bridge';
import { useDocument } from './document';
import { requireValidText } from './files';
import { useLayout } from './layout';
import { useFeed, useLive, whenEditsApplied } from './live';
import { notify } from './notices';
import { csvStyle } from './preferences';
import { asPlayed, canRepeat, presentSettings, useEditLog, type RunToExport } from './edit-log';

/** The live run, with its recorded edits if they can be repeated. */
async function liveRun(): Promise<RunToExport> {
  await whenEditsApplied();
  const { now } = useEditLog.getState();
  const run = now && canRepeat(now) ? asPlayed(now) : presentSettings();
  // Devices differ in the last digits, so the line names the one that "Automatic" has chosen.
  return run.device === 'auto' ? { ...run, device: useFeed.getState().choice?.devices[0].id ?? 'auto' } : run;
}

/** Copies the line that runs what the window shows: the sweep while its tab is open, and else the live run. */
export async function copyAsCommand(): Promise<void> {
  requireValidText();
  const { text: whole, single, name, hasFile, readOnlyReason } = useDocument.getState();
  // A replayed point has no sweep.
  const hasSweep = !readOnlyReason && whole !== single.text;
  const sweep = hasSweep && useLayout.getState().tab === 'Sweep';
  const { text, device, remark } = sweep
    ? { text: whole, device: useLive.getState().device, remark: '' }
    : await liveRun();
  const request = { text, name, hasFile, csv: csvStyle(), device: isRemote(device) ? 'auto' : device };
  const { line, isCopy } = await call('copyCommand', request);
  const where = isRemote(device) ? ' It runs on this computer.' : '';
  const what = (sweep ? 'the sweep' : hasSweep ? 'this run, without its sweep' : 'this run') + remark;
  notify(
    `Copied the command for ${what}.${where}${isCopy ? ' It reads a copy of the experiment as it stands.' : ''}\n${line}`,
  );
}
