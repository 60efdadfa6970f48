/** What each device costs on this machine: measured once, and kept in the cache folder. */
import { hostname } from 'node:os';
import { version } from '../../../../package.json';
import type { DeviceInfo } from '../../../core/messages';
import type { Calibration } from '../../../core/experiment/model';
import { allottedIndices } from '../devices/slurm-cards';
import { CacheFile, COSTS_FILE } from '../devices/cache';
import type { Devices } from '../devices/devices';
import type { DeviceInstance } from '../devices/instances';

/** All figures are in seconds. A step of n nodes takes the larger of `step` and n times `nodeStep`. */
export interface DeviceCost {
  device: DeviceInfo;
  startup: number;
  step: number;
  nodeStep: number;
}

interface StoredCosts {
  measuredAt: number;
  /** The key is the calibration's name, and then `cpu`, `gpus` for all hardware GPUs, or a software adapter's name. */
  costs: Record<string, DeviceCost[] | undefined>;
  /** The number of hardware GPUs that were listed, usable or not. */
  cards?: number;
  /** How long the last search took, if it found no usable GPU. */
  failedSearchSeconds?: number;
}

/** Costs expire, so that a new card or driver is noticed. */
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;
const MEASURE_SECONDS = 0.05;

const isCost = (cost: Partial<DeviceCost> | undefined): boolean =>
  typeof cost?.device?.id === 'string' && [cost.startup, cost.step, cost.nodeStep].every(Number.isFinite);

export class Costs {
  private readonly file = new CacheFile<StoredCosts>(COSTS_FILE);
  private readonly key: string;
  private stored: StoredCosts;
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
    this.stored = usable ? (stored as StoredCosts) : { measuredAt: Date.now(), costs: {} };
    // An empty list of GPUs is dropped: a driver may have been installed, or a card set free.
    this.stored.costs = Object.fromEntries(Object.entries(this.stored.costs).filter(([, costs]) => costs?.length));
  }

  /** How long the last search for a GPU took if it found none, and otherwise 0. */
  get failedSearchSeconds(): number {
    return Number(this.stored.failedSearchSeconds) || 0;
  }

  knowsGpus({ name }: Calibration): boolean {
    return this.stored.costs[`${name} gpus`] !== undefined;
  }

  /** Returns the costs of all hardware GPUs, if every one has been measured. */
  knownGpus({ name }: Calibration): DeviceCost[] | undefined {
    const costs = this.stored.costs[`${name} gpus`];
    return costs?.length === this.stored.cards ? costs : undefined;
  }

  /** Returns a device instance's cost, if it has been measured. */
  known({ device, threads }: DeviceInstance, { name }: Calibration): DeviceCost | undefined {
    const { costs } = this.stored;
    if (device.kind === 'gpu') {
      const isThis = (cost: DeviceCost): boolean => cost.device.id === device.id && cost.device.name === device.name;
      return costs[`${name} gpus`]?.find(isThis) ?? costs[`${name} ${device.name}`]?.at(0);
    }
    const whole = costs[`${name} cpu`]?.at(0);
    return whole && { ...whole, nodeStep: (whole.nodeStep * this.devices.threads) / threads };
  }

  /** Measures a device, unless its cost is known. A software adapter's cost is kept too, but `gpus` never lists it. */
  async measure(device: DeviceInfo, calibration: Calibration): Promise<void> {
    const isThis = (cost: DeviceCost): boolean => cost.device.id === device.id;
    if (device.kind === 'gpu' && !device.software && (await this.gpus(calibration)).some(isThis)) return;
    const key = `${calibration.name} ${device.kind === 'cpu' ? 'cpu' : device.name}`;
    await this.remembered(key, async () => [await this.time(device, calibration, performance.now())]);
  }

  /** Returns the costs of the hardware GPUs, measured if need be. A GPU that fails meanwhile is left out. */
  gpus(calibration: Calibration): Promise<DeviceCost[]> {
    return this.remembered(`${calibration.name} gpus`, async () => {
      const started = performance.now();
      const hardware = (await this.devices.gpus()).filter(({ software }) => !software);
      const listing = performance.now() - started;
      this.stored.cards = hardware.length + this.devices.unreachable.filter(({ software }) => !software).length;
      const costs: DeviceCost[] = [];
      for (const gpu of hardware)
        costs.push(
          ...(await this.time(gpu, calibration, performance.now() - listing).then(
            (cost) => [cost],
            () => [],
          )),
        );
      this.stored.failedSearchSeconds = costs.length === 0 ? (performance.now() - started) / 1000 : undefined;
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

  /** Times the calibration with two nodes and with enough to fill the device. Start-up counts from `since`. */
  private async time(device: DeviceInfo, calibration: Calibration, since: number): Promise<DeviceCost> {
    const { api } = await this.devices.open(device);
    const opening = (performance.now() - since) / 1000;
    const few = await api.measure(calibration.experiment(2), MEASURE_SECONDS);
    const nodes =
      device.kind === 'cpu' || device.software
        ? 2 * calibration.saturatingNodes.thread * this.devices.threads
        : calibration.saturatingNodes.gpu / 2;
    const many = await api.measure(calibration.experiment(nodes), 2 * MEASURE_SECONDS);
    return {
      device,
      startup: opening + few.setupSeconds,
      step: 1 / few.stepsPerSecond,
      nodeStep: 1 / (many.stepsPerSecond * nodes),
    };
  }
}
