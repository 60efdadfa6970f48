/** Measures this machine's devices. */
import type { DeviceInfo } from '../core/messages';
import type { Peaks } from '../core/profile/record';
import type { SizeTiming } from '../core/profile/sizes';
import type { Json } from '../core/schema/fields';
import { devicesNamed } from '../engine/schedule/choice/request';
import { freshPeaks } from '../engine/schedule/devices/peaks';
import { timeSizes } from '../engine/schedule/devices/size-timings';
import type { Session } from './session';

export interface Benchmarks {
  devices: DeviceInfo[];
  /** Runs an experiment for about this long after warming up, and keeps no results. */
  stepsPerSecond(device: DeviceInfo, experiment: Json, seconds: number): Promise<number>;
  peaks(device: DeviceInfo): Promise<Peaks>;
  /** Times a step of one problem at many sizes, on each device. */
  timeSizes(problem: string, seconds?: number): AsyncIterable<SizeTiming>;
  /** Makes `auto` measure the devices' costs again at its next choice. */
  forgetCosts(): Promise<void>;
}

/** `request` is all, or ids with commas between. */
export function benchmark<T>(
  session: Session,
  request: string,
  use: (benchmarks: Benchmarks) => Promise<T>,
): Promise<T> {
  return session.attend({}, undefined, async () => {
    const { devices, costs } = session.engine();
    const chosen = await devicesNamed(devices, request);
    const distinct = [...new Map(chosen.map((device) => [device.id, device])).values()];
    return use({
      devices: distinct,
      async stepsPerSecond(device, experiment, seconds) {
        const { api } = await devices.open(device);
        return (await api.measure(experiment, seconds)).stepsPerSecond;
      },
      peaks: (device) => freshPeaks(devices, device),
      timeSizes: (problem, seconds) => timeSizes(devices, distinct, problem, seconds),
      forgetCosts: () => costs.forget(),
    });
  });
}
