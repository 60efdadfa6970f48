/** The peaks of this machine's devices: measured when someone asks, and kept in the cache folder. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { version } from '../../../package.json';
import type { DeviceInfo } from '../../core/messages';
import type { Peaks } from '../../core/profile/record';
import type { Devices } from '../devices/devices';
import { openSeat, seatsOf } from '../devices/seats';
import { cacheFolder } from '../places';

type Stored = Record<string, { measuredAt?: number; peaks?: Partial<Peaks> } | null | undefined>;

/** So that a new driver is noticed without being announced. */
const MAX_AGE_MS = 30 * 24 * 3600 * 1000;

const file = (): string => join(cacheFolder(), 'peaks.json');
/** The CPU's name has its number of threads. */
const keyOf = ({ name }: DeviceInfo): string => `${version} | ${name}`;

function readAll(): Stored {
  try {
    return { ...(JSON.parse(readFileSync(file(), 'utf8')) as Stored) };
  } catch {
    return {};
  }
}

export function knownPeaks(device: DeviceInfo): Peaks | undefined {
  const { measuredAt = 0, peaks } = readAll()[keyOf(device)] ?? {};
  const values = [peaks?.bytesPerSecond, peaks?.flopsPerSecond, peaks?.launchSeconds, peaks?.breadth];
  const usable =
    Date.now() - measuredAt < MAX_AGE_MS && values.every((value) => typeof value === 'number' && value > 0);
  return usable ? (peaks as Peaks) : undefined;
}

/** Nothing else should run meanwhile. */
export async function freshPeaks(devices: Devices, device: DeviceInfo): Promise<Peaks> {
  const peaks = await (await openSeat(devices, seatsOf(devices, [device])[0])).api.peaks();
  const all = { ...readAll(), [keyOf(device)]: { measuredAt: Date.now(), peaks } };
  // A cache that cannot be written only means measuring again next time.
  await writeFile(file(), JSON.stringify(all, null, 2), { timeout: 0 }).catch(() => undefined);
  return peaks;
}
