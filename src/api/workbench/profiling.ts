/** The measurements of the performance panel. */
import type { KnownPeaks } from '../../core/profile/report';
import { freshPeaks, knownPeaks } from '../../engine/schedule/devices/peaks';
import { timeSizes } from '../../engine/schedule/devices/size-timings';
import type { Engine } from '../../engine/schedule/engine';
import type { Jobs } from './jobs';
import type { EmitEvent } from './machine';

export class Profiling {
  /** `rival` names the work that is under way, if any. */
  constructor(
    private readonly engine: Engine,
    private readonly jobs: Jobs,
    private readonly rival: () => string | undefined,
    private readonly emit: EmitEvent,
  ) {}

  /** The answer has a key for each named device that this machine has. */
  async peaks({ names, fresh }: { names: string[]; fresh: boolean }): Promise<KnownPeaks> {
    const { devices } = this.engine;
    const measure = async (): Promise<KnownPeaks> => {
      const peaks: KnownPeaks = {};
      for (const device of [...(await devices.list()), ...this.jobs.lastDevices])
        if (names.includes(device.name))
          peaks[device.name] ??= fresh ? await freshPeaks(devices, device) : knownPeaks(device);
      return peaks;
    };
    return fresh ? this.alone(measure) : measure();
  }

  /** A software GPU takes part only where there is no other. */
  timeSizes(problem: string): Promise<void> {
    return this.alone(async () => {
      const { devices } = this.engine;
      const gpus = await devices.gpus();
      const chosen = [devices.cpu, ...gpus.filter(({ software }, i) => !software || i === 0)];
      for await (const timing of timeSizes(devices, chosen, problem)) this.emit('sizeTiming', timing);
    });
  }

  /** Takes a measurement that a job would spoil. Jobs that are asked for meanwhile wait for it. */
  private alone<T>(measure: () => Promise<T>): Promise<T> {
    const rival = this.rival();
    if (rival) throw new Error(`The ${rival} would spoil the measurement. Try again when it has ended.`);
    return this.jobs.measure(measure);
  }
}
