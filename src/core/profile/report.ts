/** A profile's conclusions, and the files that hold them. */
import { figuresOf, TIME_USE_NAMES, type Figures } from './figures';
import type { DeviceProfile, RunProfile } from './profile';
import { ACTIVITIES, type Activity, type Peaks } from './record';
import { unpack } from './spans';
import { notesOf, verdictOf, type ProfileVerdict } from './verdict';

export const TRACE_FILE = 'trace.json';
export const PROFILE_FILE = 'profile.json';
export const PROFILE_FILES = [TRACE_FILE, PROFILE_FILE];

/** Peaks by device name. The name serves better than the id, since the CPU's includes its number of threads. */
export type KnownPeaks = Record<string, Peaks | undefined>;

export interface DeviceReport extends DeviceProfile {
  figures: Figures;
  verdict: ProfileVerdict;
  notes: string[];
}

export interface Report extends RunProfile {
  devices: DeviceReport[];
}

/** The rows of a device's timeline. */
export const TIMELINE_ROWS: Record<string, Activity[]> = {
  compute: ['compute', 'other', 'discarded'],
  transfer: ['transfer'],
  host: ['setup', 'record', 'issue', 'wait', 'write'],
};

export function reportOf(profile: RunProfile, peaks: KnownPeaks): Report {
  const devices = profile.devices.map((own) => {
    const figures = figuresOf(profile, own, peaks[own.device.name]);
    return { ...own, figures, verdict: verdictOf(figures), notes: notesOf(own, figures) };
  });
  return { ...profile, devices };
}

/** The contents of profile.json. */
export function summaryOf({ length, devices }: Report): object {
  return {
    seconds: length / 1000,
    devices: devices.map(({ label, device, timestamps, counts, figures, verdict, notes }) => ({
      id: label,
      name: device.name,
      kind: device.kind,
      limit: verdict.limit ?? null,
      verdict: verdict.sentence,
      notes,
      timestamps,
      shares: figures.shares,
      bytes: counts.bytes,
      flops: counts.flops,
      launches: counts.launches,
      bytesPerSecond: figures.bytesPerSecond,
      flopsPerSecond: figures.flopsPerSecond,
      peaks: figures.peaks ?? null,
      ofPeak: figures.ofPeak ?? null,
    })),
  };
}

/**
 * Writes a report in Chrome's Trace Event Format. Each device is a process, and each activity a thread, since
 * activities overlap freely.
 */
export function traceOf(report: Report): string {
  const micros = (ms: number): number => Math.round(1000 * ms);
  const events = report.devices.flatMap(({ label, device, spans }, index) => {
    const pid = index + 1;
    const threads = ACTIVITIES.flatMap((activity, i): object[] => {
      const tid = 100 * pid + i;
      const name = TIME_USE_NAMES[activity];
      const cat = TIMELINE_ROWS.host.includes(activity) ? 'host' : 'device';
      const slices = unpack(spans[activity]).map(({ start, end, busy }) => {
        const ts = micros(start);
        const dur = micros(end) - micros(start);
        return {
          name,
          cat,
          ph: 'X',
          pid,
          tid,
          ts,
          dur,
          ...(micros(busy) < dur - 1 && { args: { busy: micros(busy) } }),
        };
      });
      if (slices.length === 0) return [];
      return [
        { name: 'thread_name', ph: 'M', pid, tid, args: { name: `${cat}: ${name}` } },
        { name: 'thread_sort_index', ph: 'M', pid, tid, args: { sort_index: i } },
        ...slices,
      ];
    });
    return [{ name: 'process_name', ph: 'M', pid, args: { name: `${label}: ${device.name}` } }, ...threads];
  });
  const lines = events.map((event) => JSON.stringify(event)).join(',\n');
  return `{"traceEvents":[\n${lines}\n],\n"displayTimeUnit":"ms",\n"otherData":${JSON.stringify(summaryOf(report))}}\n`;
}
