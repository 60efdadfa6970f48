/** The computer that this process runs on: its devices, its live run and its library of runs. */
import type { JobDone, RunCommands, RunInfo } from '../../core/bridge/runs';
import type { CsvStyle } from '../../core/messages';
import { Engine } from '../../engine/schedule/engine';
import { LiveRun } from '../../engine/schedule/live';
import { ResultsReader } from '../../engine/store/results/reader';
import { OccupiedError } from '../../engine/store/work';
import { estimateRun } from './estimate';
import { Jobs } from './jobs';
import type { EmitEvent, ExportOptions, Machine, MachineCommands, NewRun } from './machine';
import type { StoredSource, TableRequest, TargetFolder } from './machine';
import { Profiling } from './profiling';
import { Runs } from './runs';

export interface LocalMachineOptions {
  /** The folder that holds package.json and the build. */
  root: string;
  /** A plain Node executable, for the processes of GPUs. */
  node: string;
  /** The folder of the library of runs. */
  library: string;
  /** The id of each new run starts with this. */
  idPrefix?: string;
  /** Keeps the machine from sleeping until the function that it gives is called. */
  stayAwake: () => () => void;
}

type Handlers = {
  [Name in keyof MachineCommands]: (
    ...args: Parameters<MachineCommands[Name]>
  ) => ReturnType<MachineCommands[Name]> | Promise<ReturnType<MachineCommands[Name]>>;
};

export class LocalMachine implements Machine {
  readonly engine: Engine;
  readonly live: LiveRun;
  readonly runs: Runs;
  /** Copies have a reader thread of their own, so that a long one holds up no plot. */
  readonly copier: ResultsReader;
  private readonly jobs: Jobs;
  private readonly handlers: Handlers;
  private readonly writing = new Set<Promise<unknown>>();
  private exports = 0;

  constructor(
    { root, node, library: folder, idPrefix = '', stayAwake }: LocalMachineOptions,
    private readonly emit: EmitEvent,
  ) {
    const engine = (this.engine = new Engine({ root, node }));
    this.live = new LiveRun(engine, {
      frame: (frame) => emit('frame', frame),
      choice: (choice) => emit('choice', choice),
      failed: (message) => emit('liveFailed', message),
    });
    this.jobs = new Jobs(engine, stayAwake);
    this.copier = new ResultsReader(engine.devices.scripts);
    const runs = (this.runs = new Runs(
      new ResultsReader(engine.devices.scripts),
      { folder, idPrefix },
      this.jobs,
      emit,
    ));
    const rival = () => (this.exports > 0 ? 'export' : runs.queue.busy ? 'run' : undefined);
    const profiling = new Profiling(engine, this.jobs, rival, emit);
    const folderOf = (id: string): string => this.infoOf(id).folder;
    this.handlers = {
      devices: () => engine.devices.list(),
      peaks: (request) => profiling.peaks(request),
      timeSizes: (problem) => profiling.timeSizes(problem),
      estimateRun: (request) => estimateRun(engine, request),
      cancelRun: (id) => runs.queue.cancel(id),
      resumeRun: (id) => runs.resume(id),
      renameRun: ({ id, name }) => runs.rename(id, name),
      refreshRun: (id) => runs.refresh(id),
      runSummary: (request) => runs.summary(request),
      runPoint: ({ id, ...request }) => runs.reader.api.point(folderOf(id), request),
      refinements: async ({ id, point }) => runs.reader.api.refinements(folderOf(id), await this.sourceOf(id), point),
      accuracyVerdict: async ({ id, point, rerun, kind }) =>
        runs.reader.api.accuracyVerdict(folderOf(id), await this.sourceOf(id), point, folderOf(rerun), kind),
      runThresholds: (id) => runs.reader.api.thresholds(folderOf(id)),
    };
  }

  async call<Name extends keyof MachineCommands>(
    name: Name,
    ...args: Parameters<MachineCommands[Name]>
  ): Promise<ReturnType<MachineCommands[Name]>> {
    return await this.handlers[name](...args);
  }

  async listRuns(): Promise<RunInfo[]> {
    return (await this.runs.library.list()).map(({ info }) => info);
  }

  infoOf(id: string): RunInfo {
    return this.runs.library.get(id).info;
  }

  startRun(source: StoredSource, run: NewRun): Promise<string> {
    return this.runs.start(source, run);
  }

  sourceOf(id: string): Promise<StoredSource> {
    return this.runs.library.sourceOf(this.runs.library.get(id));
  }

  runExperiment(id: string): Promise<ReturnType<RunCommands['runExperiment']>> {
    return this.runs.experiment(id);
  }

  removeRun(id: string): Promise<void> {
    return this.runs.remove(id);
  }

  saveTable(request: TableRequest, path: string): Promise<void> {
    return this.untilWritten(this.copier.api.saveTable(this.infoOf(request.id).folder, request, path));
  }

  saveRun(id: string, csv: CsvStyle, target: TargetFolder): Promise<'saved' | 'occupied'> {
    return this.copyResults(this.infoOf(id).folder, csv, target);
  }

  /** Copies any folder of finished results. */
  async copyResults(from: string, csv: CsvStyle, { folder, force }: TargetFolder): Promise<'saved' | 'occupied'> {
    return (await this.untilWritten(this.copier.api.saveRun(from, folder, csv, force))) ? 'saved' : 'occupied';
  }

  async exportRun(source: StoredSource, options: ExportOptions): Promise<JobDone | 'occupied'> {
    const onNotice = (message: string): void => this.emit('notice', message);
    this.exports++;
    try {
      const { failures, seconds, profile } = await this.untilWritten(this.jobs.run(source, { ...options, onNotice }));
      this.emit('profile', { kind: 'export', profile });
      return { failed: failures.length, seconds, folder: options.folder };
    } catch (error) {
      if (error instanceof OccupiedError) return 'occupied';
      throw error;
    } finally {
      this.exports--;
    }
  }

  /** Stops the library's runs, which keep what they have done. A copy that has begun is finished first. */
  async close(): Promise<void> {
    await Promise.allSettled([this.runs.queue.close(), ...this.writing]);
    await Promise.allSettled([this.runs.close(), this.copier.close()]);
    this.engine.close();
  }

  private untilWritten<T>(work: Promise<T>): Promise<T> {
    this.writing.add(work);
    return work.finally(() => this.writing.delete(work));
  }
}
