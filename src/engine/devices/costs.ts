/** What each device costs on this machine: measured once, and kept in the cache folder. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { version } from '../../../package.json';
import type { DeviceInfo } from '../../core/messages';
import type { Yardstick } from '../../core/model';
import { cacheFolder } from '../places';
import type { Devices } from './devices';

/** All in seconds. A step of n elements takes the larger of `step` and n times `laneStep`. */
export interface Cost {
  device: DeviceInfo;
  startup: number;
  step: number;
  laneStep: number;
}

interface Stored {
  measuredAt: number;
  /** By yardstick and kind of device. Only GPUs that are hardware are measured. */
  costs: Record<string, Cost[] | undefined>;
}

/** So that a new card or driver is noticed without being announced. */
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;
const MEASURE_SECONDS = 0.05;

const isCost = (cost: Partial<Cost> | undefined): boolean =>
  typeof cost?.device?.id === 'string' && [cost.startup, cost.step, cost.laneStep].every(Number.isFinite);

export class Costs {
  private readonly file = join(cacheFolder(), 'costs.json');
  private readonly key: string;
  private stored: Stored;
  private measuring: Promise<unknown> = Promise.resolve();

  constructor(private readonly devices: Devices) {
    this.key = [version, devices.cpu.name, process.env.VK_ICD_FILENAMES, process.env.VK_DRIVER_FILES]
      .filter(Boolean)
      .join(' | ');
    const stored = this.readAll()[this.key];
    const usable =
      stored &&
      Date.now() - (stored.measuredAt ?? 0) < MAX_AGE_MS &&
      Object.values(stored.costs ?? [undefined])
        .flat()
        .every(isCost);
    this.stored = usable ? (stored as Stored) : { measuredAt: Date.now(), costs: {} };
  }

  knowsGpus({ name }: Yardstick): boolean {
    return this.stored.costs[`${name} gpus`] !== undefined;
  }

  async cpu(yardstick: Yardstick): Promise<Cost> {
    const measure = async (): Promise<Cost[]> => [await this.measure(this.devices.cpu, yardstick, performance.now())];
    return (await this.remembered(`${yardstick.name} cpu`, measure))[0];
  }

  /** A GPU that fails while it is measured is left out. */
  gpus(yardstick: Yardstick): Promise<Cost[]> {
    return this.remembered(`${yardstick.name} gpus`, async () => {
      const started = performance.now();
      const hardware = (await this.devices.gpus()).filter(({ software }) => !software);
      const listing = performance.now() - started;
      const costs: Cost[] = [];
      for (const gpu of hardware)
        costs.push(
          ...(await this.measure(gpu, yardstick, performance.now() - listing).then(
            (cost) => [cost],
            () => [],
          )),
        );
      return costs;
    });
  }

  /** Makes the next choice measure again. */
  async forget(): Promise<void> {
    this.stored = { measuredAt: Date.now(), costs: {} };
    await this.save();
  }

  /** Measurements take turns, so that they do not slow each other. */
  private remembered(key: string, measure: () => Promise<Cost[]>): Promise<Cost[]> {
    const result = this.measuring.then(async () => {
      const known = this.stored.costs[key];
      if (known) return known;
      const measured = await measure();
      this.stored.costs[key] = measured;
      await this.save();
      return measured;
    });
    this.measuring = result.catch(() => undefined);
    return result;
  }

  private async measure(device: DeviceInfo, yardstick: Yardstick, since: number): Promise<Cost> {
    const { api } = await this.devices.open(device);
    const opening = (performance.now() - since) / 1000;
    const few = await api.measure(yardstick.experiment(2), MEASURE_SECONDS);
    const lanes =
      device.kind === 'cpu' ? 2 * yardstick.filling.thread * this.devices.threads : yardstick.filling.gpu / 2;
    const many = await api.measure(yardstick.experiment(lanes), 2 * MEASURE_SECONDS);
    return {
      device,
      startup: opening + few.setupSeconds,
      step: 1 / few.stepsPerSecond,
      laneStep: 1 / (many.stepsPerSecond * lanes),
    };
  }

  private readAll(): Record<string, Partial<Stored> | undefined> {
    try {
      return { ...(JSON.parse(readFileSync(this.file, 'utf8')) as Record<string, Stored>) };
    } catch {
      return {};
    }
  }

  /** A cache that cannot be written only means measuring again next time. */
  private async save(): Promise<void> {
    await writeFile(this.file, JSON.stringify({ ...this.readAll(), [this.key]: this.stored }, null, 2), {
      timeout: 0,
    }).catch(() => undefined);
  }
}
