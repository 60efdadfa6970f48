/** The peaks of this machine's devices: measured when someone asks, and kept in the cache folder. */
import { version } from '../../../../package.json';
import type { DeviceInfo } from '../../../core/messages';
import type { Peaks } from '../../../core/profile/record';
import { CacheFile } from './cache';
import type { Devices } from './devices';
import { openInstance, instancesOf } from './instances';

/** So that a new driver is noticed without being announced. */
const MAX_AGE_MS = 30 * 24 * 3600 * 1000;

const file = () => new CacheFile<{ measuredAt: number; peaks: Partial<Peaks> }>('peaks.json');
/** The CPU's name has its number of threads. */
const keyOf = ({ name }: DeviceInfo): string => `${version} | ${name}`;

export function knownPeaks(device: DeviceInfo): Peaks | undefined {
  const { measuredAt = 0, peaks } = file().get(keyOf(device)) ?? {};
  const values = [peaks?.bytesPerSecond, peaks?.flopsPerSecond, peaks?.launchSeconds, peaks?.breadth];
  const usable =
    Date.now() - measuredAt < MAX_AGE_MS && values.every((value) => typeof value === 'number' && value > 0);
  return usable ? (peaks as Peaks) : undefined;
}

/** Nothing else should run meanwhile. */
export async function freshPeaks(devices: Devices, device: DeviceInfo): Promise<Peaks> {
  const peaks = await (await openInstance(devices, instancesOf(devices, [device])[0])).api.peaks();
  await file().set(keyOf(device), { measuredAt: Date.now(), peaks });
  return peaks;
}
