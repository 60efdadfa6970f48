/** What each device costs on this machine: measured once, and kept in the cache folder. */
import { hostname } from 'node:os';
import { version } from '../../../../package.json';
import type { DeviceInfo } from '../../../core/messages';
import type { Calibration } from '../../../core/experiment/model';
import { allottedIndices } from '../devices/allotment';
import { CacheFile } from '../devices/cache';
import type { Devices } from '../devices/devices';
import type { DeviceInstance } from '../devices/instances';

/** All in seconds. A step of n elements takes the larger of `step` and n times `laneStep`. */
export interface DeviceCost {
  device: DeviceInfo;
  startup: number;
  step: number;
  nodeStep: number;
}

interface Stored {
  measuredAt: number;
  /** By calibration and kind of device. Only GPUs that are hardware are measured. */
  costs: Record<string, DeviceCost[] | undefined>;
  /** The hardware GPUs that were listed, usable or not. */
  cards?: number;
  /** How long the last search took, if it found no usable GPU. */
  vainSeconds?: number;
}

/** So that a new card or driver is noticed without being announced. */
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;
const MEASURE_SECONDS = 0.05;

const isCost = (cost: Partial<DeviceCost> | undefined): boolean =>
  typeof cost?.device?.id === 'string' && [cost.startup, cost.step, cost.nodeStep].every(Number.isFinite);

/** The cost of some of the threads that a CPU was measured on. */
export const onThreads = (cost: DeviceCost, measured: number, threads: number): DeviceCost => ({
  ...cost,
  nodeStep: (cost.nodeStep * measured) / threads,
});

export class Costs {
  private readonly file = new CacheFile<Stored>('costs.json');
  private readonly key: string;
  private stored: Stored;
  private measuring: Promise<unknown> = Promise.resolve();

  constructor(private readonly devices: Devices) {
    // Machines may share a home folder, and Slurm gives the jobs on one machine different cards.
    const { VK_ICD_FILENAMES, VK_DRIVER_FILES } = process.env;
    this.key = [version, hostname(), devices.cpu.name, allottedIndices()?.join(), VK_ICD_FILENAMES, VK_DRIVER_FILES]
      .filter(Boolean)
      .join(' | ');
    const stored = this.file.get(this.key);
    const usable =
      stored &&
      Date.now() - (stored.measuredAt ?? 0) < MAX_AGE_MS &&
      Object.values(stored.costs ?? [undefined])
        .flat()
        .every(isCost);
    this.stored = usable ? (stored as Stored) : { measuredAt: Date.now(), costs: {} };
    // That there was no GPU is not believed later: a driver may have been installed, or a card set free.
    this.stored.costs = Object.fromEntries(Object.entries(this.stored.costs).filter(([, costs]) => costs?.length));
  }

  /** How long the last search for a GPU took, if it found none. Otherwise 0. */
  get vainSeconds(): number {
    return Number(this.stored.vainSeconds) || 0;
  }

  knowsGpus({ name }: Calibration): boolean {
    return this.stored.costs[`${name} gpus`] !== undefined;
  }

  /** All of the machine's hardware GPUs, if each has been measured. */
  knownGpus({ name }: Calibration): DeviceCost[] | undefined {
    const costs = this.stored.costs[`${name} gpus`];
    return costs?.length === this.stored.cards ? costs : undefined;
  }

  /** A device instance's cost, if it is known without measuring. */
  known({ device, threads }: DeviceInstance, { name }: Calibration): DeviceCost | undefined {
    const { costs } = this.stored;
    if (device.kind === 'gpu')
      return costs[`${name} gpus`]?.find((cost) => cost.device.id === device.id && cost.device.name === device.name);
    const whole = costs[`${name} cpu`]?.at(0);
    return whole && onThreads(whole, this.devices.threads, threads);
  }

  /** A device instance's cost, measured if need be. That of a software adapter is kept too, but `gpus` never gives it. */
  async of(instance: DeviceInstance, calibration: Calibration): Promise<DeviceCost> {
    const { device, threads } = instance;
    if (device.kind === 'cpu') return onThreads(await this.cpu(calibration), this.devices.threads, threads);
    if (!device.software) await this.gpus(calibration);
    const measure = async (): Promise<DeviceCost[]> => [await this.measure(device, calibration, performance.now())];
    return (
      this.known(instance, calibration) ?? (await this.remembered(`${calibration.name} ${device.name}`, measure))[0]
    );
  }

  async cpu(calibration: Calibration): Promise<DeviceCost> {
    const measure = async (): Promise<DeviceCost[]> => [
      await this.measure(this.devices.cpu, calibration, performance.now()),
    ];
    return (await this.remembered(`${calibration.name} cpu`, measure))[0];
  }

  /** A GPU that fails while it is measured is left out. */
  gpus(calibration: Calibration): Promise<DeviceCost[]> {
    return this.remembered(`${calibration.name} gpus`, async () => {
      const started = performance.now();
      const hardware = (await this.devices.gpus()).filter(({ software }) => !software);
      const listing = performance.now() - started;
      this.stored.cards = hardware.length + this.devices.unreachable.filter(({ software }) => !software).length;
      const costs: DeviceCost[] = [];
      for (const gpu of hardware)
        costs.push(
          ...(await this.measure(gpu, calibration, performance.now() - listing).then(
            (cost) => [cost],
            () => [],
          )),
        );
      this.stored.vainSeconds = costs.length === 0 ? (performance.now() - started) / 1000 : undefined;
      return costs;
    });
  }

  /** Makes the next choice measure again. */
  async forget(): Promise<void> {
    this.stored = { measuredAt: Date.now(), costs: {} };
    await this.file.set(this.key, this.stored);
  }

  /** Measurements take turns, so that they do not slow each other. */
  private remembered(key: string, measure: () => Promise<DeviceCost[]>): Promise<DeviceCost[]> {
    const result = this.measuring.then(async () => {
      const known = this.stored.costs[key];
      if (known) return known;
      const measured = await measure();
      this.stored.costs[key] = measured;
      await this.file.set(this.key, this.stored);
      return measured;
    });
    this.measuring = result.catch(() => undefined);
    return result;
  }

  private async measure(device: DeviceInfo, calibration: Calibration, since: number): Promise<DeviceCost> {
    const { api } = await this.devices.open(device);
    const opening = (performance.now() - since) / 1000;
    const few = await api.measure(calibration.experiment(2), MEASURE_SECONDS);
    const lanes =
      device.kind === 'cpu' || device.software
        ? 2 * calibration.saturatingNodes.thread * this.devices.threads
        : calibration.saturatingNodes.gpu / 2;
    const many = await api.measure(calibration.experiment(lanes), 2 * MEASURE_SECONDS);
    return {
      device,
      startup: opening + few.setupSeconds,
      step: 1 / few.stepsPerSecond,
      nodeStep: 1 / (many.stepsPerSecond * lanes),
    };
  }
}
