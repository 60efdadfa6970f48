import { loadExperiment } from '../../core/models';
import type { DeviceInfo } from '../../core/messages';
import { unlessAborted } from '../../engine/schedule/abort';
import type { Engine } from '../../engine/schedule/engine';
import { inputsAt } from '../../engine/store/inputs/disk';
import { resumeJob, type ResumeJobOptions } from '../../engine/schedule/jobs/resume';
import { runJob, type JobOptions, type JobOutcome } from '../../engine/schedule/jobs/run';
import type { StoredSource } from '../../engine/store/results/source';

/** The window's jobs are the command line's, so they write the same bytes. They wait while a device is measured. */
export class Jobs {
  /** The devices of the last job, where the CPU may have had only some of its threads. */
  lastDevices: DeviceInfo[] = [];
  private measuring: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly engine: Engine,
    private readonly stayAwake: () => () => void,
  ) {}

  run({ text, paths }: StoredSource, options: JobOptions): Promise<JobOutcome> {
    return this.afterMeasuring(options.signal, () =>
      runJob(this.engine, loadExperiment(text, [], inputsAt(paths)), options),
    );
  }

  resume(folder: string, options: ResumeJobOptions): Promise<JobOutcome> {
    return this.afterMeasuring(options.signal, () => resumeJob(this.engine, folder, options));
  }

  measure<T>(measure: () => Promise<T>): Promise<T> {
    const measured = this.measuring.then(measure);
    this.measuring = measured.catch(() => undefined);
    return measured;
  }

  private async afterMeasuring(signal: AbortSignal, job: () => Promise<JobOutcome>): Promise<JobOutcome> {
    await unlessAborted(this.measuring, signal);
    const letSleep = this.stayAwake();
    try {
      const outcome = await job();
      this.lastDevices = outcome.profile.devices.map(({ device }) => device);
      return outcome;
    } finally {
      letSleep();
    }
  }
}
