import { mkdtempSync, rmSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, parse } from 'node:path';
import { dialog, type BrowserWindow } from 'electron';
import { z } from 'zod';
import type { JobDone, JobKind, JobRequest, RunCommands } from '../core/bridge/runs';
import { loadExperiment } from '../core/experiment/load';
import type { DeviceInfo } from '../core/messages';
import { unlessAborted } from '../engine/abort';
import type { Engine } from '../engine/engine';
import { inputsAt } from '../engine/input-files';
import { runJob, type JobOptions } from '../engine/job';
import { copyResults, OccupiedError } from '../engine/store/folder';
import { ARGUMENT, type Send, type Service } from './bridge';
import type { Documents } from './documents';

/** The window's sweeps and exports. They are the command line's jobs, so they write the same bytes. */
export class Jobs {
  /** Those of the last job, where the CPU may have had only some of its threads. */
  lastDevices: DeviceInfo[] = [];
  private readonly running = new Map<JobKind, { stop: AbortController; ended: Promise<unknown> }>();
  /** Holds the last sweep until it is saved or replaced. */
  private scratch: string | undefined;
  private measuring: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly engine: Engine,
    private readonly window: BrowserWindow,
    private readonly documents: Documents,
    private readonly send: Send,
  ) {}

  sweep(request: JobRequest): Promise<JobDone | null> {
    this.scratch ??= mkdtempSync(join(tmpdir(), 'spikewave-'));
    return this.run('sweep', request, this.scratch, true);
  }

  async saveSweep({ name, all }: { name: string; all: boolean }): Promise<string | null> {
    const { scratch } = this;
    if (!scratch || this.running.has('sweep')) throw new Error('There is no finished sweep to save.');
    const stem = `${parse(name).name}-sweep`;
    if (all) return this.intoFolder(stem, (folder, force) => copyResults(scratch, folder, force).then(() => folder));
    const filters = [{ name: 'CSV', extensions: ['csv'] }];
    const { canceled, filePath } = await dialog.showSaveDialog(this.window, {
      defaultPath: this.documents.suggest(`${stem}.csv`),
      filters,
    });
    if (canceled) return null;
    await cp(join(scratch, 'summary.csv'), filePath);
    return filePath;
  }

  exportRun(request: JobRequest): Promise<JobDone | null> {
    return this.intoFolder(`${parse(request.name).name}-results`, (folder, force) =>
      this.run('export', request, folder, force),
    );
  }

  cancel(kind: JobKind): void {
    this.running.get(kind)?.stop.abort();
  }

  /** Takes a measurement that a job would spoil. Jobs that are asked for meanwhile wait for it. */
  alone<T>(measure: () => Promise<T>): Promise<T> {
    const [kind] = this.running.keys();
    if (this.running.size > 0) throw new Error(`The ${kind} would spoil the measurement. Try again when it has ended.`);
    const measured = this.measuring.then(measure);
    this.measuring = measured.catch(() => undefined);
    return measured;
  }

  get needsClosing(): boolean {
    return this.running.size > 0 || this.scratch !== undefined;
  }

  /** Stops everything, and leaves no unfinished or temporary files. */
  async close(): Promise<void> {
    const running = [...this.running.values()];
    for (const { stop } of running) stop.abort();
    await Promise.allSettled(running.map(({ ended }) => ended));
    const { scratch } = this;
    this.scratch = undefined;
    if (scratch) rmSync(scratch, { recursive: true, force: true });
  }

  private async intoFolder<T>(name: string, write: (folder: string, force: boolean) => Promise<T>): Promise<T | null> {
    const { canceled, filePath } = await dialog.showSaveDialog(this.window, {
      title: 'Name a folder for the CSV files',
      buttonLabel: 'Export',
      defaultPath: this.documents.suggest(name),
    });
    if (canceled) return null;
    try {
      return await write(filePath, false);
    } catch (error) {
      if (!(error instanceof OccupiedError)) throw error;
      const message = `${basename(filePath)} already holds results. Replace them?`;
      const { response } = await dialog.showMessageBox(this.window, {
        type: 'warning',
        message,
        buttons: ['Replace', 'Cancel'],
        defaultId: 1,
        cancelId: 1,
      });
      return response === 0 ? write(filePath, true) : null;
    }
  }

  private async run(
    kind: JobKind,
    { text, device }: JobRequest,
    folder: string,
    force: boolean,
  ): Promise<JobDone | null> {
    if (this.running.has(kind)) throw new Error(`Another ${kind} is still running.`);
    const stop = new AbortController();
    const loaded = loadExperiment(text, [], inputsAt(this.documents.inputPaths));
    const options: JobOptions = {
      folder,
      device,
      force,
      csv: 'plain',
      signal: stop.signal,
      onProgress: (progress) => this.send('progress', { ...progress, kind }),
      onNotice: (message) => this.send('notice', message),
      ...(kind === 'sweep' && {
        onChoice: (choice) => this.send('sweepChoice', choice),
        onResults: (results) => this.send('sweepResults', results),
      }),
    };
    const ended = unlessAborted(this.measuring, stop.signal).then(() => runJob(this.engine, loaded, options));
    this.running.set(kind, { stop, ended });
    try {
      const { failures, seconds, profile } = await ended;
      this.lastDevices = profile.devices.map(({ device }) => device);
      this.send('profile', { kind, profile });
      return { failed: failures.length, seconds, folder };
    } catch (error) {
      if (stop.signal.aborted) return null;
      throw error;
    } finally {
      this.running.delete(kind);
    }
  }
}

export function runService(jobs: Jobs): Service<RunCommands> {
  const { text, device, name } = ARGUMENT;
  const job = z.tuple([z.strictObject({ text, device, name })]);
  return {
    sweep: { takes: job, run: (request) => jobs.sweep(request) },
    saveSweep: {
      takes: z.tuple([z.strictObject({ name, all: z.boolean() })]),
      run: (request) => jobs.saveSweep(request),
    },
    exportRun: { takes: job, run: (request) => jobs.exportRun(request) },
    cancel: { takes: z.tuple([z.enum(['sweep', 'export'])]), run: (kind) => jobs.cancel(kind) },
  };
}
