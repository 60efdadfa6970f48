/** The records of a run, put together by device. */
import type { DeviceInfo } from '../messages';
import { ACTIVITIES, byActivity, noCounts, type Counts, type DeviceRecord } from './record';
import { TimeSpans, unpack } from './spans';

/** The most spans that are kept for each activity of a device. */
const MAX_SPANS = 4096;

export interface DeviceProfile extends Pick<DeviceRecord, 'timestamps' | 'spans' | 'counts'> {
  /** The device's id, with a suffix if the device was opened twice. */
  label: string;
  device: DeviceInfo;
}

/** The profile of a run. Times are in ms from the run's start. */
export interface RunProfile {
  length: number;
  /** The devices, in falling order of the arithmetic that they did. */
  devices: DeviceProfile[];
  /** Whether this is a live run that keeps up with the speed that the user set. */
  paced?: boolean;
}

export interface LabelledRecord {
  label: string;
  device: DeviceInfo;
  record: DeviceRecord;
}

function extentOf(sources: LabelledRecord[]): [number, number] {
  return [
    sources.reduce((least, { record }) => Math.min(least, record.start), Infinity),
    sources.reduce((most, { record }) => Math.max(most, record.end), -Infinity),
  ];
}

/** `written` is the time at which the run's files were whole, if it wrote any. */
export function profileOf(sources: LabelledRecord[], written = -Infinity): RunProfile {
  if (sources.length === 0) return { length: 0, devices: [] };
  const [origin, last] = extentOf(sources);
  const length = Math.max(last, written) - origin;
  const devices = [...new Set(sources.map(({ label }) => label))].map((label): DeviceProfile => {
    const own = sources.filter((source) => source.label === label);
    const spans = byActivity(() => new TimeSpans(MAX_SPANS));
    const counts = noCounts();
    for (const { record } of own) {
      for (const activity of ACTIVITIES)
        for (const { start, end, busy } of unpack(record.spans[activity]))
          spans[activity].add(start - origin, end - origin, busy);
      for (const key of Object.keys(counts) as (keyof Counts)[]) counts[key] += record.counts[key];
    }
    // A device counts as waiting for the others before its first work and after its last.
    const [first, end] = extentOf(own);
    spans.wait.add(0, first - origin);
    spans.wait.add(end - origin, last - origin);
    spans.write.add(last - origin, length);
    const timestamps = own.every(({ record }) => record.timestamps);
    return { label, device: own[0].device, timestamps, counts, spans: byActivity((name) => spans[name].pack()) };
  });
  return { length, devices: devices.sort((a, b) => b.counts.flops - a.counts.flops) };
}

/** The busy share of each of `count` equal parts of a stretch of time. */
export function binned(packed: Float64Array, from: number, to: number, count: number): number[] {
  const bins = new Array<number>(count).fill(0);
  const place = (time: number): number => Math.min(Math.max((count * (time - from)) / (to - from), 0), count);
  for (const { start, end, busy } of unpack(packed)) {
    const left = place(start);
    const right = place(end);
    for (let bin = Math.floor(left); bin < right; bin++)
      bins[bin] += ((Math.min(right, bin + 1) - Math.max(left, bin)) * busy) / (end - start);
  }
  return bins;
}
