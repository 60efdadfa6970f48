import { z } from 'zod';
import type { ProfilingCommands } from '../../core/bridge/profiling';
import type { KnownPeaks } from '../../core/profile/report';
import { SIZE_BENCHMARKS } from '../../core/models';
import type { Engine } from '../../engine/schedule/engine';
import { freshPeaks, knownPeaks } from '../../engine/schedule/devices/peaks';
import { timeSizes } from '../../engine/schedule/devices/size-timings';
import type { Send, Service } from '../bridge';
import type { Jobs } from '../../api/workbench';

/** The measurements of the performance panel. */
export class Profiling {
  constructor(
    private readonly engine: Engine,
    private readonly jobs: Jobs,
    private readonly send: Send,
  ) {}

  async peaks({ names, fresh }: { names: string[]; fresh: boolean }): Promise<KnownPeaks> {
    const { devices } = this.engine;
    const measure = async (): Promise<KnownPeaks> => {
      const peaks: KnownPeaks = {};
      for (const device of [...(await devices.list()), ...this.jobs.lastDevices])
        if (names.includes(device.name))
          peaks[device.name] ??= fresh ? await freshPeaks(devices, device) : knownPeaks(device);
      return peaks;
    };
    return fresh ? this.jobs.alone(measure) : measure();
  }

  /** A software GPU takes part only where there is no other. */
  timeSizes(problem: string): Promise<void> {
    return this.jobs.alone(async () => {
      const { devices } = this.engine;
      const gpus = await devices.gpus();
      const chosen = [devices.cpu, ...gpus.filter(({ software }, i) => !software || i === 0)];
      for await (const timing of timeSizes(devices, chosen, problem)) this.send('sizeTiming', timing);
    });
  }
}

export const profilingService = (profiling: Profiling): Service<ProfilingCommands> => ({
  peaks: {
    takes: z.tuple([z.strictObject({ names: z.array(z.string()), fresh: z.boolean() })]),
    run: (request) => profiling.peaks(request),
  },
  timeSizes: { takes: z.tuple([z.enum(Object.keys(SIZE_BENCHMARKS))]), run: (problem) => profiling.timeSizes(problem) },
});
