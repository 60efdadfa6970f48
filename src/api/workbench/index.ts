import { parse } from 'node:path';
import type { BrowserWindow } from 'electron';
import type { JobDone, JobRequest } from '../../core/bridge/runs';
import type { DeviceInfo } from '../../core/messages';
import type { Engine } from '../../engine/schedule/engine';
import { OccupiedError } from '../../engine/store/work';
import type { Send } from '../../main/bridge';
import type { Documents } from '../../main/documents';
import { Desk } from '../../main/run-dialogs';
import { Runs } from './runs';
import { Saving } from './saving';
import { Solver } from './local-machine';

export { runService } from '../../main/commands/runs';

/** All that writes results: the library's runs, and exports. */
export class Jobs {
  readonly runs: Runs;
  readonly saving: Saving;
  readonly desk: Desk;
  needsClosing = true;
  private readonly solver: Solver;
  private exporting: { stop: AbortController; ended: Promise<unknown> } | undefined;

  constructor(
    readonly engine: Engine,
    window: BrowserWindow,
    readonly documents: Documents,
    private readonly send: Send,
  ) {
    this.solver = new Solver(engine);
    this.runs = new Runs(engine.devices.scripts, this.solver, send);
    this.desk = new Desk(window, this.runs, send);
    this.saving = new Saving(engine.devices.scripts, window, documents, send);
  }

  get lastDevices(): DeviceInfo[] {
    return this.solver.lastDevices;
  }

  exportRun(request: JobRequest): Promise<JobDone | null> {
    return this.saving.intoFolder(`${parse(request.name).name}-results`, (folder, force) =>
      this.runInto(request, folder, force),
    );
  }

  cancelExport(): void {
    this.exporting?.stop.abort();
  }

  /** Takes a measurement that a job would spoil. Jobs that are asked for meanwhile wait for it. */
  alone<T>(measure: () => Promise<T>): Promise<T> {
    const rival = this.exporting ? 'export' : this.runs.queue.busy && 'run';
    if (rival) throw new Error(`The ${rival} would spoil the measurement. Try again when it has ended.`);
    return this.solver.measure(measure);
  }

  /** Stops everything. The library's runs keep what they have done, and an export leaves nothing. */
  async close(): Promise<void> {
    this.cancelExport();
    await Promise.allSettled([this.exporting?.ended, this.runs.close(), this.saving.close()]);
    this.needsClosing = false;
  }

  private async runInto(
    { text, device, csv = 'plain' }: JobRequest,
    folder: string,
    force: boolean,
  ): Promise<JobDone | 'occupied' | null> {
    if (this.exporting) throw new Error('Another export is still running.');
    const stop = new AbortController();
    const ended = this.solver.run(
      { text, paths: this.documents.inputPaths },
      {
        ...{ folder, device, force, csv },
        signal: stop.signal,
        onProgress: (progress) => this.send('progress', { ...progress, kind: 'export' }),
        onNotice: (message) => this.send('notice', message),
      },
    );
    this.exporting = { stop, ended };
    try {
      const { failures, seconds, profile } = await ended;
      this.send('profile', { kind: 'export', profile });
      return { failed: failures.length, seconds, folder };
    } catch (error) {
      if (stop.signal.aborted) return null;
      if (error instanceof OccupiedError) return 'occupied';
      throw error;
    } finally {
      this.exporting = undefined;
    }
  }
}
