/** The peak rates of this machine's devices. They are measured on request, and kept in the cache folder. */
import { version } from '../../../../package.json';
import type { DeviceInfo } from '../../../core/messages';
import type { Peaks } from '../../../core/profile/record';
import { CacheFile } from './cache';
import type { Devices } from './devices';
import { openInstance, instancesOf } from './instances';

/** Peaks expire, so that a new driver is noticed. */
const MAX_AGE_MS = 30 * 24 * 3600 * 1000;

const file = () => new CacheFile<{ measuredAt: number; peaks: Partial<Peaks> }>('peaks.json');
/** The CPU's name includes its number of threads, so each number has its own entry. */
const keyOf = ({ name }: DeviceInfo): string => `${version} | ${name}`;

export function knownPeaks(device: DeviceInfo): Peaks | undefined {
  const { measuredAt = 0, peaks } = file().get(keyOf(device)) ?? {};
  const values = [peaks?.bytesPerSecond, peaks?.flopsPerSecond, peaks?.launchSeconds, peaks?.breadth];
  const usable =
    Date.now() - measuredAt < MAX_AGE_MS && values.every((value) => typeof value === 'number' && value > 0);
  return usable ? (peaks as Peaks) : undefined;
}

/** Measures a device's peaks. Nothing else should run meanwhile. */
export async function freshPeaks(devices: Devices, device: DeviceInfo): Promise<Peaks> {
  const peaks = await (await openInstance(devices, instancesOf(devices, [device])[0])).api.peaks();
  await file().set(keyOf(device), { measuredAt: Date.now(), peaks });
  return peaks;
}
