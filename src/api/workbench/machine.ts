/** What a window asks of a computer that solves for it: its own, or one that it reaches through ssh. */
import type { BridgeEvents } from '../../core/bridge';
import type { LiveCommands, LiveEvents } from '../../core/bridge/live';
import type { ProfilingCommands } from '../../core/bridge/profiling';
import type { JobDone, RunCommands, RunInfo } from '../../core/bridge/runs';
import type { LiveControl } from '../../core/live';
import type { CsvStyle, JobProgress } from '../../core/messages';
import type { InputPaths } from '../../engine/store/inputs/disk';
import type { StoredSource } from '../../engine/store/results/source';

export type { InputPaths, StoredSource };

/** The page's commands that name no file, and so go to any machine as they are. */
export type MachineCommands = Pick<LiveCommands, 'devices'> &
  ProfilingCommands &
  Pick<
    RunCommands,
    | 'cancelRun'
    | 'resumeRun'
    | 'renameRun'
    | 'refreshRun'
    | 'refinements'
    | 'accuracyVerdict'
    | 'runThresholds'
    | 'estimateRun'
    | 'runSummary'
    | 'runPoint'
  >;

export type MachineEvents = LiveEvents &
  Pick<BridgeEvents, 'runChanged' | 'runRemoved' | 'runResults' | 'profile' | 'sizeTiming' | 'notice'>;

export type EmitEvent = <Name extends keyof MachineEvents>(name: Name, payload: BridgeEvents[Name]) => void;

export interface NewRun {
  /** The library adds a number if another run has this name. */
  name: string;
  device: string;
  csv: CsvStyle;
  throwaway: boolean;
}

export type TableRequest = Parameters<RunCommands['saveRunTable']>[0];

/** A folder for results. `force` replaces those that it holds. */
export interface TargetFolder {
  folder: string;
  force: boolean;
}

export interface ExportOptions extends TargetFolder {
  device: string;
  csv: CsvStyle;
  signal: AbortSignal;
  onProgress: (progress: JobProgress) => void;
}

/** Every path here is on the window's own computer. 'occupied' says that a target folder holds results. */
export interface Machine {
  readonly live: { control(control: LiveControl, paths: InputPaths): void; frameDrawn(): void; stop(): void };
  call<Name extends keyof MachineCommands>(
    name: Name,
    ...args: Parameters<MachineCommands[Name]>
  ): Promise<ReturnType<MachineCommands[Name]>>;
  /** Gives the newest first. */
  listRuns(): Promise<RunInfo[]>;
  infoOf(id: string): RunInfo;
  /** Puts a run in the queue, and gives its id. */
  startRun(source: StoredSource, run: NewRun): Promise<string>;
  /** Gives a run's experiment, and the places of its data files. */
  sourceOf(id: string): Promise<StoredSource>;
  runExperiment(id: string): Promise<ReturnType<RunCommands['runExperiment']>>;
  /** Deletes a run for good. */
  removeRun(id: string): Promise<void>;
  saveTable(request: TableRequest, path: string): Promise<void>;
  saveRun(id: string, csv: CsvStyle, target: TargetFolder): Promise<'saved' | 'occupied'>;
  /** Runs an experiment into a folder, beside the queue. If it is cancelled it leaves nothing. */
  exportRun(source: StoredSource, options: ExportOptions): Promise<JobDone | 'occupied'>;
}
