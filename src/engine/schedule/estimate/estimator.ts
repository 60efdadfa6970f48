/**
 * The one estimator of run time. The choice of devices, the pool's first shares and the times that users see all come
 * from it. All times are in seconds.
 */
import type { Workload } from '../../../core/experiment/launch-groups';
import { EXCHANGE_SECONDS, type Calibration, type Division } from '../../../core/experiment/model';
import type { DeviceInfo } from '../../../core/messages';
import { MOST_PRINTERS } from '../../store/printers';
import { freeCpuMemory } from '../../system/memory';
import type { Devices } from '../devices/devices';
import { instancesOf, shareCores, type DeviceInstance } from '../devices/instances';
import type { Costs } from './costs';
import { deviceModel, type DeviceModel, type PointSize } from './device-model';
import { MOST_GROUPS, partition, type PointCount } from './partition';

/** A halo is copied several times on its way from one device to another. */
const EXCHANGE_BYTES_A_SECOND = 1e9;
/** One thread prints CSV at about this rate. */
const CSV_BYTES_A_SECOND = 1.5e8;

export interface CostedDevices {
  devices: Devices;
  costs: Costs;
}

/** What to expect of devices that take a sweep's points from one pool. */
export interface PoolEstimate {
  /** The devices, with the CPU's threads shared out. */
  devices: DeviceInfo[];
  seconds: number;
  /** The node-steps that each device would do. */
  work: number[];
}

/** What to expect of a device as a rank of a process group. */
export interface RankEstimate {
  instance: DeviceInstance;
  /** The device's speed on the whole point. */
  stepsPerSecond: number;
  /** The least time that a step takes, however small the subdomain. */
  leastStep: number;
  startup: number;
  /** The share of the point that fits in the device's memory. */
  memoryShare: number;
}

const nodeSteps = ({ nodes, steps }: PointSize): number => nodes * steps;

export const writeSeconds = (bytes: number, threads: number): number =>
  bytes / (CSV_BYTES_A_SECOND * Math.min(threads, MOST_PRINTERS));

/** The time of a point that is divided among ranks. Exchanges count in full, though they may overlap with computing. */
export function groupSeconds(steps: number, ranks: RankEstimate[], division: Division): number {
  const { loads, launches, exchangeInterval, bytes } = division;
  const computing = ranks.map((rank, i) => Math.max(loads[i] / rank.stepsPerSecond, launches[i] * rank.leastStep));
  const step = Math.max(...computing) + EXCHANGE_SECONDS / exchangeInterval + bytes / EXCHANGE_BYTES_A_SECOND;
  return Math.max(...ranks.map(({ startup }) => startup)) + steps * step;
}

/** Estimates one workload. It uses the costs that have been measured so far, and guesses the others. */
export class Estimator {
  static of(engine: CostedDevices, { experiment, launchGroups }: Workload): Estimator {
    const groups = launchGroups.map(({ resources, points }) => ({ resources, count: points.length }));
    return new Estimator(engine, experiment.model.calibration, groups);
  }

  constructor(
    private readonly engine: CostedDevices,
    private readonly calibration: Calibration,
    private readonly groups: PointCount<PointSize>[],
  ) {}

  /** Measures the devices whose costs are not known yet. A device that fails keeps its guess, and fails again in a run. */
  async measure(devices: DeviceInfo[]): Promise<void> {
    for (const device of devices) await this.engine.costs.measure(device, this.calibration).catch(() => undefined);
  }

  model(instance: DeviceInstance): DeviceModel {
    return deviceModel(this.calibration, instance, this.engine.costs.known(instance, this.calibration));
  }

  /** The time until a device can begin, which is 0 if it is open. */
  startup(device: DeviceInfo): number {
    return this.engine.devices.isOpen(device) ? 0 : this.wholeModel(device).startup;
  }

  /** The time that one device needs for all points, without its start-up. A CPU uses all its threads. */
  solveSeconds(device: DeviceInfo): number {
    const model = this.wholeModel(device);
    return this.groups.reduce((sum, { resources, count }) => sum + model.launchSeconds(resources, count), 0);
  }

  /** Shares out the CPU's threads. A core is kept free for the process of each GPU that is over twice as fast. */
  sideBySide(chosen: DeviceInfo[]): DeviceInfo[] {
    const { devices } = this.engine;
    const limit = chosen.some(({ kind }) => kind === 'cpu') ? this.solveSeconds(devices.cpu) / 2 : 0;
    const fastGpus = chosen.filter((device) => device.kind === 'gpu' && this.solveSeconds(device) < limit);
    return shareCores(devices, chosen, fastGpus.length);
  }

  /** Estimates the workload on devices that take its points from one pool, with their start-up. */
  pool(chosen: DeviceInfo[]): PoolEstimate {
    const devices = this.sideBySide(chosen);
    const workOf = (groups: PointCount<PointSize>[], counts: number[]): number =>
      groups.reduce((sum, { resources }, i) => sum + counts[i] * nodeSteps(resources), 0);
    if (chosen.length === 1) {
      const counts = this.groups.map(({ count }) => count);
      const seconds = this.startup(chosen[0]) + this.solveSeconds(chosen[0]);
      return { devices, seconds, work: [workOf(this.groups, counts)] };
    }
    // Of many launch groups, an evenly spaced sample stands for the rest.
    const stride = Math.ceil(this.groups.length / MOST_GROUPS);
    const sample = this.groups
      .filter((_, i) => i % stride === stride >> 1)
      .sort((a, b) => nodeSteps(b.resources) - nodeSteps(a.resources));
    const scale = this.groups.length / sample.length;
    const workers = instancesOf(this.engine.devices, devices).map((instance) => {
      const model = this.model(instance);
      const freeBytes = instance.device.kind === 'cpu' ? freeCpuMemory() : Infinity;
      return {
        freeIn: this.startup(instance.device) / scale,
        seconds: (resources: PointSize, count: number) =>
          resources.memoryBytes > freeBytes ? Infinity : model.launchSeconds(resources, count),
      };
    });
    const { seconds, counts } = partition(workers, sample);
    return { devices, seconds: scale * seconds, work: counts.map((row) => scale * workOf(sample, row)) };
  }

  /** Estimates these instances as ranks that share the workload's only point. */
  ranks(instances: DeviceInstance[]): RankEstimate[] {
    const [{ resources }] = this.groups;
    return instances.map((instance) => {
      const { id, kind } = instance.device;
      const model = this.model(instance);
      // Instances of one GPU take turns on it.
      const turns = kind === 'gpu' ? instances.filter(({ device }) => device.id === id).length : 1;
      return {
        instance,
        stepsPerSecond: resources.steps / model.launchSeconds(resources, 1) / turns,
        leastStep: resources.weight * model.leastStep,
        startup: this.startup(instance.device),
        memoryShare: kind === 'cpu' ? freeCpuMemory() / resources.memoryBytes : Infinity,
      };
    });
  }

  private wholeModel(device: DeviceInfo): DeviceModel {
    return this.model({ device, copy: 0, label: device.id, threads: this.engine.devices.threads });
  }
}
