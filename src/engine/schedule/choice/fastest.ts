/** Chooses the devices for `auto`. */
import { largestLaunchGroup, pointCount, type Workload } from '../../../core/experiment/launch-groups';
import { formatSeconds } from '../../../core/format';
import type { DeviceChoice, DeviceInfo } from '../../../core/messages';
import { messageOf } from '../../../core/problem';
import { freeCpuMemory } from '../../system/memory';
import { Estimator, type CostedDevices, type PoolEstimate } from '../estimate/estimator';

/** No GPU starts in fewer seconds, so a shorter run does not look for one. */
const LEAST_GPU_STARTUP = 0.2;
/** Where the last search found no GPU, a run searches again if that adds at most this share to its time. */
const SEARCH_SHARE = 0.1;
/** Several devices must be expected to need at most this share of the best one's time, and to save this many seconds. */
const POOL_SHARE = 0.9;
const LEAST_SAVING = 0.3;
/** A device that would do less than this share of the busiest device's work is not worth starting. */
const LEAST_WORK_SHARE = 0.05;

/** What the devices are chosen for. A live run has no end, so start-up does not count. An estimate starts no GPU. */
export type DeviceUse = 'job' | 'live' | 'estimate';

function bestPool(estimator: Estimator, offered: DeviceInfo[]): PoolEstimate {
  const all = estimator.pool(offered);
  const useful = offered.filter((_, i) => all.work[i] >= LEAST_WORK_SHARE * Math.max(...all.work));
  return useful.length === offered.length ? all : estimator.pool(useful);
}

/** Chooses the device, or for a sweep the devices, expected to finish first. */
export async function chooseFastest(engine: CostedDevices, work: Workload, use: DeviceUse): Promise<DeviceChoice> {
  const { devices, costs } = engine;
  const { cpu } = devices;
  const onCpu = (reason: string): DeviceChoice => ({ devices: [cpu], reason });
  if (work.experiment.settings.precision === 'f64') return onCpu('only the CPU computes in f64');
  const { calibration } = work.experiment.model;
  const estimator = Estimator.of(engine, work);
  const fitsCpu = largestLaunchGroup(work).resources.memoryBytes <= freeCpuMemory();
  await costs.measure(cpu, calibration);
  if (use !== 'live' && fitsCpu && !costs.knowsGpus(calibration)) {
    const seconds = estimator.solveSeconds(cpu);
    if (seconds < LEAST_GPU_STARTUP)
      return onCpu(`it needs about ${formatSeconds(seconds)}, less than a GPU takes to start`);
    if (SEARCH_SHARE * seconds < costs.failedSearchSeconds)
      return onCpu(`it needs about ${formatSeconds(seconds)}, too little to look again for a GPU that was not there`);
  }
  const gpus = (await costs.gpus(calibration)).map(({ device }) => device);
  if (gpus.length === 0)
    return onCpu(`this machine has no usable hardware GPU${devices.whyNoCard ? ` (${devices.whyNoCard})` : ''}`);

  const startup = (device: DeviceInfo): number => (use === 'live' ? 0 : estimator.startup(device));
  const total = (device: DeviceInfo): number => startup(device) + estimator.solveSeconds(device);
  const describe = (device: DeviceInfo): string =>
    formatSeconds(total(device)) +
    (device !== cpu && startup(device) > 0 ? ` (${formatSeconds(startup(device))} to start)` : '');
  const nameOf = (device: DeviceInfo): string => (device === cpu ? 'the CPU' : device.name);
  const [best, second] = [...(fitsCpu ? [cpu] : []), ...gpus].sort((a, b) => total(a) - total(b));
  let reason = fitsCpu
    ? `it needs about ${describe(best)}, against ${describe(second)} on ${nameOf(second)}`
    : 'it is too large for the CPU';

  if (use !== 'live' && pointCount(work) > 1) {
    const pool = bestPool(estimator, [...gpus, cpu]);
    if (pool.devices.length > 1 && pool.seconds < Math.min(POOL_SHARE * total(best), total(best) - LEAST_SAVING)) {
      const against = `${describe(best)} on ${nameOf(best)} alone`;
      for (const device of use === 'job' ? pool.devices : [])
        if (device.kind === 'gpu') devices.open(device).catch(() => costs.forget());
      return {
        devices: pool.devices,
        reason: `together they need about ${formatSeconds(pool.seconds)}, against ${against}`,
      };
    }
    reason += ', and sharing the points among devices would save too little';
  }
  try {
    if (best !== cpu && use !== 'estimate') await devices.open(best);
    return { devices: [best], reason };
  } catch (error) {
    await costs.forget();
    return onCpu(`the GPU cannot be used: ${messageOf(error)}`);
  }
}
