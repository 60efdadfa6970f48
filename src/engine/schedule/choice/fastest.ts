/** What `auto` chooses. */
import { largestLaunchGroup, pointCount, type Workload } from '../../../core/experiment/launch-groups';
import { formatSeconds } from '../../../core/format';
import type { DeviceChoice } from '../../../core/messages';
import { messageOf } from '../../../core/problem';
import { freeCpuMemory } from '../../system/memory';
import type { DeviceCost, Costs } from '../estimate/costs';
import type { Devices } from '../devices/devices';
import { bestTeam, solveSeconds } from '../estimate/estimator';

/** No GPU starts in less, so for a shorter run it is not worth looking for one. */
const LEAST_GPU_STARTUP = 0.2;
/** Where the last search found no GPU, a run searches again if that adds at most this share to its time. */
const SEARCH_SHARE = 0.1;

/** Several devices must be expected to need at most this share of the best one's time, and to save this many seconds. */
const TEAM_SHARE = 0.9;
const LEAST_SAVING = 0.3;

/** The device, or for a sweep the devices, expected to finish first. A live run goes on and on, so its start-up does not count. */
export async function chooseFastest(
  devices: Devices,
  costs: Costs,
  work: Workload,
  live: boolean,
): Promise<DeviceChoice> {
  const onCpu = (reason: string): DeviceChoice => ({ devices: [devices.cpu], reason });
  if (work.experiment.settings.precision === 'f64') return onCpu('only the CPU computes in f64');
  const { calibration } = work.experiment.model;
  const fitsCpu = largestLaunchGroup(work).resources.memoryBytes <= freeCpuMemory();
  if (!live && fitsCpu && !costs.knowsGpus(calibration)) {
    const seconds = solveSeconds(work, await costs.cpu(calibration), devices.threads);
    if (seconds < LEAST_GPU_STARTUP)
      return onCpu(`it needs about ${formatSeconds(seconds)}, less than a GPU takes to start`);
    if (SEARCH_SHARE * seconds < costs.vainSeconds)
      return onCpu(`it needs about ${formatSeconds(seconds)}, too little to look again for a GPU that was not there`);
  }
  const [cpu, gpus] = [await costs.cpu(calibration), await costs.gpus(calibration)];
  if (gpus.length === 0)
    return onCpu(`this machine has no usable hardware GPU${devices.whyNoCard ? ` (${devices.whyNoCard})` : ''}`);

  const startup = (cost: DeviceCost): number => (live || devices.isOpen(cost.device) ? 0 : cost.startup);
  const total = (cost: DeviceCost): number => startup(cost) + solveSeconds(work, cost, devices.threads);
  const [best, second] = [...(fitsCpu ? [cpu] : []), ...gpus].sort((a, b) => total(a) - total(b));
  const describe = (cost: DeviceCost): string =>
    formatSeconds(total(cost)) +
    (cost !== cpu && startup(cost) > 0 ? ` (${formatSeconds(startup(cost))} to start)` : '');
  const nameOf = (cost: DeviceCost): string => (cost === cpu ? 'the CPU' : cost.device.name);
  let reason = fitsCpu
    ? `it needs about ${describe(best)}, against ${describe(second)} on ${nameOf(second)}`
    : 'it is too large for the CPU';
  if (!live && pointCount(work) > 1) {
    const team = bestTeam(devices, work, [...gpus, cpu], startup);
    if (team.devices.length > 1 && team.seconds < Math.min(TEAM_SHARE * total(best), total(best) - LEAST_SAVING)) {
      for (const device of team.devices) if (device.kind === 'gpu') devices.open(device).catch(() => costs.forget());
      const against = `${describe(best)} on ${nameOf(best)} alone`;
      return {
        devices: team.devices,
        reason: `together they need about ${formatSeconds(team.seconds)}, against ${against}`,
      };
    }
    reason += ', and sharing the points among devices would save too little';
  }
  if (best === cpu) return onCpu(reason);
  try {
    await devices.open(best.device);
    return { devices: [best.device], reason };
  } catch (error) {
    await costs.forget();
    return onCpu(`the GPU cannot be used: ${messageOf(error)}`);
  }
}
