/** What each device costs on this machine: measured once, and kept in the cache folder. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFile } from 'atomically';
import { version } from '../../../package.json';
import { MAX_STEPS } from '../../core/experiment/experiment';
import type { DeviceInfo } from '../../core/messages';
import type { JsonObject } from '../../core/schema/fields';
import { cacheFolder } from '../places';
import type { Devices } from './devices';

/** All in seconds. A step of n cells takes the larger of `step` and n times `laneStep`. */
export interface Cost {
  device: DeviceInfo;
  startup: number;
  step: number;
  laneStep: number;
}

interface Stored {
  measuredAt: number;
  cpu?: Cost;
  /** Those that are hardware. */
  gpus?: Cost[];
}

/** So that a new card or driver is noticed without being announced. */
const MAX_AGE_MS = 7 * 24 * 3600 * 1000;
const MEASURE_SECONDS = 0.05;

/** Firing squid cells whose spikes are only counted: the unit of work in costs and benchmarks. */
export function standardCells(size: number): JsonObject {
  return {
    model: 'neuron',
    steps: MAX_STEPS,
    dt: 0.01,
    populations: { cells: { size, cell: 'squid' } },
    stimuli: { drive: { kind: 'step', target: 'cells', amplitude: { from: 8, to: 12 } } },
    record: { spikes: false },
  };
}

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
      stored && Date.now() - stored.measuredAt < MAX_AGE_MS && [stored.cpu, stored.gpus ?? []].flat().every(isCost);
    this.stored = usable ? stored : { measuredAt: Date.now() };
  }

  get knowsGpus(): boolean {
    return this.stored.gpus !== undefined;
  }

  cpu(): Promise<Cost> {
    return this.remembered('cpu', () => this.measure(this.devices.cpu, performance.now()));
  }

  /** A GPU that fails while it is measured is left out. */
  gpus(): Promise<Cost[]> {
    return this.remembered('gpus', async () => {
      const started = performance.now();
      const hardware = (await this.devices.gpus()).filter(({ software }) => !software);
      const listing = performance.now() - started;
      const costs: Cost[] = [];
      for (const gpu of hardware)
        costs.push(
          ...(await this.measure(gpu, performance.now() - listing).then(
            (cost) => [cost],
            () => [],
          )),
        );
      return costs;
    });
  }

  /** Makes the next choice measure again. */
  async forget(): Promise<void> {
    this.stored = { measuredAt: Date.now() };
    await this.save();
  }

  /** Measurements take turns, so that they do not slow each other. */
  private remembered<Key extends 'cpu' | 'gpus'>(
    key: Key,
    measure: () => Promise<NonNullable<Stored[Key]>>,
  ): Promise<NonNullable<Stored[Key]>> {
    const result = this.measuring.then(async () => {
      const known = this.stored[key];
      if (known) return known;
      const measured = await measure();
      this.stored[key] = measured;
      await this.save();
      return measured;
    });
    this.measuring = result.catch(() => undefined);
    return result;
  }

  private async measure(device: DeviceInfo, since: number): Promise<Cost> {
    const { api } = await this.devices.open(device);
    const opening = (performance.now() - since) / 1000;
    const few = await api.measure(standardCells(2), MEASURE_SECONDS);
    const lanes = device.kind === 'cpu' ? 2048 * this.devices.threads : 2 ** 18;
    const many = await api.measure(standardCells(lanes), 2 * MEASURE_SECONDS);
    return {
      device,
      startup: opening + few.setupSeconds,
      step: 1 / few.stepsPerSecond,
      laneStep: 1 / (many.stepsPerSecond * lanes),
    };
  }

  private readAll(): Record<string, Stored | undefined> {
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
