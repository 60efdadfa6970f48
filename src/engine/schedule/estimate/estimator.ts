/** How long work would take on one device or on several, by their costs. */
import type { Workload } from '../../../core/experiment/launch-groups';
import type { DeviceInfo } from '../../../core/messages';
import { freeCpuMemory } from '../../system/memory';
import { MOST_LOTS, plan, type Taker } from './partition';
import { onThreads, type DeviceCost } from './costs';
import type { Devices } from '../devices/devices';
import { instancesOf, shareCores } from '../devices/instances';
import { launchSeconds } from './device-model';

/** A device that would do less of the work than this, beside the one that does most, is not worth its start. */
const LEAST_PART = 0.05;

export const solveSeconds = ({ experiment, launchGroups }: Workload, cost: DeviceCost, threads: number): number =>
  launchGroups.reduce(
    (sum, { points, resources }) =>
      sum + launchSeconds(experiment.model.calibration, cost, threads, resources, points.length),
    0,
  );

/** The GPUs that are so much faster than the CPU that it pays to keep a core free for each one's process. */
export function leadingGpus({ threads }: Devices, work: Workload, costs: DeviceCost[]): number {
  const cpu = costs.find(({ device }) => device.kind === 'cpu');
  const limit = cpu ? solveSeconds(work, cpu, threads) / 2 : 0;
  return costs.filter((cost) => cost.device.kind === 'gpu' && solveSeconds(work, cost, threads) < limit).length;
}

interface Forecast {
  devices: DeviceInfo[];
  seconds: number;
  /** The element-steps of each device. */
  parts: number[];
}

function forecast(
  devices: Devices,
  work: Workload,
  costs: DeviceCost[],
  startup: (cost: DeviceCost) => number,
): Forecast {
  const chosen = costs.map(({ device }) => device);
  const instances = instancesOf(devices, shareCores(devices, chosen, leadingGpus(devices, work, costs)));
  const takers = instances.map(({ device, threads }, i): Taker => {
    const cost = onThreads(costs[i], devices.threads, threads);
    const room = device.kind === 'cpu' ? freeCpuMemory() : Infinity;
    return {
      freeIn: startup(costs[i]),
      seconds: (resources, count) =>
        resources.memoryBytes > room
          ? Infinity
          : launchSeconds(work.experiment.model.calibration, cost, threads, resources, count),
    };
  });
  // Of many shapes, evenly spaced ones stand for the rest.
  const stride = Math.ceil(work.launchGroups.length / MOST_LOTS);
  const lots = work.launchGroups
    .filter((_, i) => i % stride === stride >> 1)
    .map(({ resources, points }) => ({ resources, count: points.length }))
    .sort((a, b) => b.resources.nodes * b.resources.steps - a.resources.nodes * a.resources.steps);
  const times = work.launchGroups.length / lots.length;
  const { seconds, counts } = plan(
    takers.map((taker) => ({ ...taker, freeIn: taker.freeIn / times })),
    lots,
  );
  return {
    devices: instances.map(({ device }) => device),
    seconds: seconds * times,
    parts: counts.map((row) =>
      row.reduce((sum, count, i) => sum + count * lots[i].resources.nodes * lots[i].resources.steps, 0),
    ),
  };
}

/** The devices that would each do a fair part of a sweep, and their time together. */
export function bestTeam(
  devices: Devices,
  work: Workload,
  costs: DeviceCost[],
  startup: (cost: DeviceCost) => number,
): Forecast {
  const all = forecast(devices, work, costs, startup);
  const useful = costs.filter((_, i) => all.parts[i] >= LEAST_PART * Math.max(...all.parts));
  return useful.length === costs.length ? all : forecast(devices, work, useful, startup);
}
