import { loadExperiment, SIZE_BENCHMARKS } from '../../../core/models';
import type { DeviceInfo } from '../../../core/messages';
import type { SizeTiming } from '../../../core/profile/sizes';
import type { Devices } from './devices';

const SIZE_SECONDS = 0.1;
/** A device skips the larger sizes once a measurement holds fewer steps than this. */
const LEAST_STEPS = 8;

/** Times a problem at each size for which a device has the memory and the speed. Devices take turns. */
export async function* timeSizes(
  devices: Devices,
  chosen: DeviceInfo[],
  problem: string,
  seconds = SIZE_SECONDS,
): AsyncGenerator<SizeTiming> {
  const going = new Set(chosen);
  for (const { size, experiment } of SIZE_BENCHMARKS[problem].cases) {
    if (going.size === 0) return;
    const { memoryBytes } = loadExperiment(JSON.stringify(experiment())).launchGroups[0].resources;
    for (const device of going) {
      const { api } = await devices.open(device);
      if ((await api.availableBytes(memoryBytes)) < memoryBytes) {
        going.delete(device);
        continue;
      }
      // The first measurement is a warm-up, since the host's own code is slow until it has run for a while.
      if (size === SIZE_BENCHMARKS[problem].cases[0].size) await api.measure(experiment(), seconds);
      const { stepsPerSecond, setupSeconds } = await api.measure(experiment(), seconds);
      if (stepsPerSecond * seconds < LEAST_STEPS) going.delete(device);
      yield { problem, device, size, stepSeconds: 1 / stepsPerSecond, setupSeconds };
    }
  }
}
