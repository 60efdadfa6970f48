/** What a device's spans and counts come to. */
import { formatCount, formatNumber } from '../format';
import type { DeviceProfile, RunProfile } from './profile';
import { byActivity, type Activity, type Peaks } from './record';
import { unpack } from './spans';

export type Use = Activity | 'idle';

/** A moment counts for the first of these that goes on in it, so the host's work counts only while the device stands. */
const PRECEDENCE = ['compute', 'other', 'discarded', 'transfer', 'setup', 'record', 'issue', 'wait'] as const;
const USES: Use[] = [...PRECEDENCE, 'idle'];

export const USE_NAMES: Record<Use, string> = {
  compute: 'compute',
  other: 'another run',
  discarded: 'called off',
  transfer: 'transfer',
  setup: 'set-up',
  record: 'recording',
  issue: 'launching',
  wait: 'waiting',
  idle: 'idle',
};

/** Each is 1 at the device's peak. */
export interface OfPeak {
  memory: number;
  /** What tiling in time leaves of that to main memory. */
  mainMemory: number;
  arithmetic: number;
  /** Of its time computing, what as many empty launches would take. */
  launches: number;
  breadth: number;
}

export interface Figures {
  kind: 'cpu' | 'gpu';
  /** Of the whole time. They add up to 1. */
  shares: Record<Use, number>;
  /** These are over the time in which it computed. */
  bytesPerSecond: number;
  flopsPerSecond: number;
  launchesPerSecond: number;
  /** The mean of threads at work, or of invocations in the widest dispatch. */
  breadth: number;
  /** In the run's precision. */
  peaks?: Peaks;
  ofPeak?: OfPeak;
  /** Most of its bytes are of state that moves once a batch. */
  held: boolean;
  paced: boolean;
  /** Other devices worked on the same run. */
  hasPeers: boolean;
  /** All of them wait longer than they compute, so none is what holds the others up. */
  allWait: boolean;
}

function sharesOf({ spans }: DeviceProfile, length: number): Record<Use, number> {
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
    held: counts.heldBytes > counts.bytes / 2,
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
    mainMemory: rate(counts.farBytes) / peaks.bytesPerSecond,
    arithmetic: figures.flopsPerSecond / peaks.flopsPerSecond,
    launches: figures.launchesPerSecond * peaks.launchSeconds,
    breadth: figures.breadth / peaks.breadth,
  };
  return { ...figures, peaks, ofPeak };
}

export const usesWorthNaming = ({ shares }: Figures): Use[] =>
  USES.filter((use) => shares[use] >= 0.005 || ['compute', 'transfer', 'idle'].includes(use));

export interface Rate {
  name: 'memory' | 'arithmetic';
  reached: string;
  peak?: string;
  share?: number;
}

/** Always in the same unit, so that a rate and its peak compare at a glance. */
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
