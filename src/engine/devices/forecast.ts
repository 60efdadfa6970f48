/** How long work would take on one device or on several, by their costs. */
import type { Workload } from '../../core/experiment/shapes';
import type { DeviceInfo } from '../../core/messages';
import { cpuRoom } from '../cpu/room';
import { MOST_LOTS, plan, type Taker } from '../pool/plan';
import { onThreads, type Cost } from './costs';
import type { Devices } from './devices';
import { seatsOf, shareCores } from './seats';
import { launchSeconds } from './speed';

/** A device that would do less of the work than this, beside the one that does most, is not worth its start. */
const LEAST_PART = 0.05;

export const solveSeconds = ({ experiment, shapes }: Workload, cost: Cost, threads: number): number =>
  shapes.reduce(
    (sum, { points, outline }) =>
      sum + launchSeconds(experiment.model.yardstick, cost, threads, outline, points.length),
    0,
  );

/** The GPUs that are so much faster than the CPU that it pays to keep a core free for each one's process. */
export function leadingGpus({ threads }: Devices, work: Workload, costs: Cost[]): number {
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

function forecast(devices: Devices, work: Workload, costs: Cost[], startup: (cost: Cost) => number): Forecast {
  const chosen = costs.map(({ device }) => device);
  const seats = seatsOf(devices, shareCores(devices, chosen, leadingGpus(devices, work, costs)));
  const takers = seats.map(({ device, threads }, i): Taker => {
    const cost = onThreads(costs[i], devices.threads, threads);
    const room = device.kind === 'cpu' ? cpuRoom() : Infinity;
    return {
      freeIn: startup(costs[i]),
      seconds: (outline, count) =>
        outline.memoryBytes > room
          ? Infinity
          : launchSeconds(work.experiment.model.yardstick, cost, threads, outline, count),
    };
  });
  // Of many shapes, evenly spaced ones stand for the rest.
  const stride = Math.ceil(work.shapes.length / MOST_LOTS);
  const lots = work.shapes
    .filter((_, i) => i % stride === stride >> 1)
    .map(({ outline, points }) => ({ outline, count: points.length }))
    .sort((a, b) => b.outline.lanes * b.outline.steps - a.outline.lanes * a.outline.steps);
  const times = work.shapes.length / lots.length;
  const { seconds, counts } = plan(
    takers.map((taker) => ({ ...taker, freeIn: taker.freeIn / times })),
    lots,
  );
  return {
    devices: seats.map(({ device }) => device),
    seconds: seconds * times,
    parts: counts.map((row) =>
      row.reduce((sum, count, i) => sum + count * lots[i].outline.lanes * lots[i].outline.steps, 0),
    ),
  };
}

/** The devices that would each do a fair part of a sweep, and their time together. */
export function bestTeam(devices: Devices, work: Workload, costs: Cost[], startup: (cost: Cost) => number): Forecast {
  const all = forecast(devices, work, costs, startup);
  const useful = costs.filter((_, i) => all.parts[i] >= LEAST_PART * Math.max(...all.parts));
  return useful.length === costs.length ? all : forecast(devices, work, useful, startup);
}
