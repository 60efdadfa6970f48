/** Turns a device's time spans and counts into shares of time, rates, and shares of its peaks. */
import { formatCount, formatNumber } from '../format';
import type { DeviceProfile, RunProfile } from './profile';
import { byActivity, type Activity, type Peaks } from './record';
import { unpack } from './spans';

export type TimeUse = Activity | 'idle';

/**
 * Each moment counts for the first of these activities that is under way, so the host's work counts only while the
 * device is idle.
 */
const PRECEDENCE = ['compute', 'other', 'discarded', 'transfer', 'setup', 'record', 'issue', 'wait', 'write'] as const;
const TIME_USES: TimeUse[] = [...PRECEDENCE, 'idle'];

export const TIME_USE_NAMES: Record<TimeUse, string> = {
  compute: 'compute',
  other: 'another run',
  discarded: 'called off',
  transfer: 'transfer',
  setup: 'set-up',
  record: 'recording',
  issue: 'launching',
  wait: 'waiting',
  write: 'writing',
  idle: 'idle',
};

/** Rates as shares of the device's peaks. */
export interface OfPeak {
  memory: number;
  /** The part of `memory` that still reaches main memory after temporal tiling. */
  mainMemory: number;
  arithmetic: number;
  /** The share of the computing time that the same number of empty launches would take. */
  launches: number;
  breadth: number;
}

export interface Figures {
  kind: 'cpu' | 'gpu';
  /** The shares of the whole time, which add up to 1. */
  shares: Record<TimeUse, number>;
  /** This rate and the next two are averaged over the time spent computing. */
  bytesPerSecond: number;
  flopsPerSecond: number;
  launchesPerSecond: number;
  /** The mean number of threads at work, or of invocations in the widest dispatch. */
  breadth: number;
  /** The device's peaks in the run's precision. */
  peaks?: Peaks;
  ofPeak?: OfPeak;
  /** Whether most bytes are of state that stays in registers or cache, and moves once a batch. */
  isResident: boolean;
  paced: boolean;
  /** Whether other devices worked on the same run. */
  hasPeers: boolean;
  /** Whether every device waits longer than it computes, so that no one device holds the others up. */
  allWait: boolean;
}

function sharesOf({ spans }: DeviceProfile, length: number): Record<TimeUse, number> {
  const tracks = PRECEDENCE.map((activity) => ({ activity, list: unpack(spans[activity]), at: 0 }));
  const edges = Float64Array.from([
    length,
    ...tracks.flatMap(({ list }) => list.flatMap(({ start, end }) => [start, end])),
  ]).sort();
  const shares = { ...byActivity(() => 0), idle: 0 };
  let from = 0;
  for (const to of edges) {
    if (to <= from) continue;
    const width = (to - from) / length;
    let left = width;
    for (const track of tracks) {
      while ((track.list.at(track.at)?.end ?? Infinity) <= from) track.at++;
      const span = track.list.at(track.at);
      const taken = span && span.start <= from ? Math.min((width * span.busy) / (span.end - span.start), left) : 0;
      shares[track.activity] += taken;
      left -= taken;
    }
    shares.idle += left;
    from = to;
  }
  return shares;
}

export function figuresOf(
  { length, devices, paced = false }: RunProfile,
  own: DeviceProfile,
  measured?: Peaks,
): Figures {
  const { counts, device } = own;
  const shares = sharesOf(own, length);
  const seconds = (shares.compute * length) / 1000;
  const rate = (count: number): number => (seconds > 0 ? count / seconds : 0);
  const figures = {
    kind: device.kind,
    shares,
    bytesPerSecond: rate(counts.bytes),
    flopsPerSecond: rate(counts.flops),
    launchesPerSecond: rate(counts.launches),
    breadth: rate(counts.breadth / 1000),
    isResident: counts.residentBytes > counts.bytes / 2,
    paced,
    hasPeers: devices.length > 1,
    allWait:
      devices.length > 1 && devices.map((each) => sharesOf(each, length)).every(({ wait, compute }) => wait > compute),
  };
  if (!measured) return figures;
  // A vector holds half as many values in float64.
  const peaks = { ...measured, flopsPerSecond: measured.flopsPerSecond / (counts.doubleFlops > 0 ? 2 : 1) };
  const ofPeak = {
    memory: figures.bytesPerSecond / peaks.bytesPerSecond,
    mainMemory: rate(counts.mainMemoryBytes) / peaks.bytesPerSecond,
    arithmetic: figures.flopsPerSecond / peaks.flopsPerSecond,
    launches: figures.launchesPerSecond * peaks.launchSeconds,
    breadth: figures.breadth / peaks.breadth,
  };
  return { ...figures, peaks, ofPeak };
}

export const usesWorthNaming = ({ shares }: Figures): TimeUse[] =>
  TIME_USES.filter((use) => shares[use] >= 0.005 || ['compute', 'transfer', 'idle'].includes(use));

export interface Rate {
  name: 'memory' | 'arithmetic';
  reached: string;
  peak?: string;
  share?: number;
}

/** Formats a rate in one fixed unit, so that it and its peak compare at a glance. */
export function formatGiga(value: number, unit: 'B/s' | 'FLOP/s'): string {
  return `${value >= 1e12 ? formatCount(value / 1e9) : formatNumber(value / 1e9, value < 1e8 ? 2 : 3)} G${unit}`;
}

export function ratesOf({ bytesPerSecond, flopsPerSecond, peaks, ofPeak }: Figures): Rate[] {
  return [
    {
      name: 'memory',
      reached: formatGiga(bytesPerSecond, 'B/s'),
      peak: peaks && formatGiga(peaks.bytesPerSecond, 'B/s'),
      share: ofPeak?.memory,
    },
    {
      name: 'arithmetic',
      reached: formatGiga(flopsPerSecond, 'FLOP/s'),
      peak: peaks && formatGiga(peaks.flopsPerSecond, 'FLOP/s'),
      share: ofPeak?.arithmetic,
    },
  ];
}
