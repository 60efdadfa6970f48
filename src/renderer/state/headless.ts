import { call } from './bridge';
import { useDocument } from './document';
import { requireValidText } from './files';
import { useFeed, useLive } from './live';
import { notify } from './notices';
import { usePreferences } from './preferences';
import { presentSettings } from './recording';
import { useTab } from './selection';

/** Copies the line that runs what the window shows: the sweep while its tab is open, and else the live run. */
export async function copyAsCommand(): Promise<void> {
  requireValidText();
  const { text, single, name, hasFile, frozen } = useDocument.getState();
  // A replayed point stands alone.
  const hasSweep = !frozen && text !== single.text;
  const sweep = hasSweep && useTab.getState().tab === 'Sweep';
  const { device } = useLive.getState();
  // Devices differ in the last digits, so the line names the one that "Automatic" has chosen.
  const inUse = sweep ? undefined : useFeed.getState().choice?.devices[0].id;
  const { line, isCopy } = await call('copyCommand', {
    text: sweep ? text : single.text,
    name,
    hasFile,
    device: device === 'auto' ? (inUse ?? device) : device,
    csv: usePreferences.getState().csv,
  });
  const run = (hasSweep ? 'this run, without its sweep' : 'this run') + presentSettings().remark;
  const what = sweep ? 'the sweep' : run;
  notify(`Copied the command for ${what}.${isCopy ? ' It reads a copy of the experiment as it stands.' : ''}\n${line}`);
}
