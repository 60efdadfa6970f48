/** Runs that write results, and the library that keeps them. The page uses these through `renderer/results/runs`. */
import type { CsvStyle, JobProgress, PointResults } from '../messages';
import type { RefinementKind, ResourceEstimate } from '../experiment/model';
import type { RunProfile } from '../profile/profile';
import type { Refinement } from '../study/accuracy/refinements';
import type { AccuracyVerdict } from '../study/accuracy/verdict';
import type { Thresholds } from '../study/threshold';
import type { OpenedFile } from './documents';

export interface JobRequest {
  text: string;
  device: string;
  /** The experiment's file name, which suggests the names of the run and of files. */
  name: string;
  /** The style is plain if this is left out. */
  csv?: CsvStyle;
}

export interface RunRequest extends JobRequest {
  /** A throwaway run is not kept in the library. It is deleted when it is removed, or when the page closes. */
  throwaway?: boolean;
  /** The run whose data files it names, in place of the open experiment's. */
  inputsOf?: string;
}

export interface JobDone {
  failed: number;
  seconds: number;
  /** Where the results went. */
  folder: string;
}

export interface RunInfo {
  id: string;
  name: string;
  /** `folder` is one that the user opened. It stays where it is, and the library only lists it. */
  kind: 'library' | 'folder' | 'throwaway';
  /** `unfinished`: cancelled, interrupted, failed, or short of some shards. `missing`: its folder cannot be read. */
  state: 'queued' | 'running' | 'finished' | 'unfinished' | 'missing';
  points: number;
  /** Points that have a row of the summary, and those of them that diverged or failed. */
  done: number;
  failed: number;
  /** The time of its start, in ISO 8601. */
  startedAt: string;
  /** The names of the devices that solve it. */
  devices: string[];
  /** The time spent solving, once the run has finished. */
  seconds?: number;
  /** This is present while the run is running. */
  progress?: JobProgress;
  /** Whether `resumeRun` can go on with the run. A finished run is resumable if it lost points with a device. */
  resumable?: boolean;
  /** The share of an unfinished run's work that is safe on disk. */
  share?: number;
  /** Why it is unfinished or missing, unless it was only stopped. */
  trouble?: string;
  /** The warnings that were saved with its results. */
  warnings?: string[];
  /** The folder of the results, which the page only displays. */
  folder: string;
  /** The ssh host that has it, unless it is on this computer. */
  host?: string;
}

/** The part of a run's experiment that can still be read, where this release refuses the whole. It is never run. */
export interface StandIn extends Pick<OpenedFile, 'text' | 'inputs'> {
  refusal: string;
}

/** One column of one point against time, in the model's unit of time. */
export interface ProbeTrace {
  /** The column's heading, with its unit: `v_mV`. */
  column: string;
  /** The cell or position, for a probe of many. Of those, a few evenly spaced ones are given. */
  index?: number;
  time: Float64Array;
  values: Float64Array;
}

export interface Spikes {
  populations: string[];
  /** For each spike, in order of time. `population` counts in `populations`. */
  population: Uint32Array;
  cell: Uint32Array;
  time: Float64Array;
  /** The number of spikes. If there are very many, the arrays hold only every n-th. */
  total: number;
}

export interface PointRequest {
  point: number;
  /** Each trace is cut into this many spans of time, and keeps the first, least, greatest and last sample of each. */
  buckets: number;
  /** Limits the traces to these times, and one sample on either side. */
  span?: [from: number, to: number];
}

export interface PointData {
  traces: ProbeTrace[];
  /** This is absent if the run records no spikes. */
  spikes?: Spikes;
}

/** Points of one size and length. */
export interface LaunchGroupSize extends Pick<
  ResourceEstimate,
  'nodes' | 'steps' | 'weight' | 'latency' | 'threads' | 'events'
> {
  points: number;
}

export interface RunCommands {
  /** Lists the runs, with the newest first. A page calls this once, and `runChanged` and `runRemoved` tell it the rest. */
  listRuns(): RunInfo[];
  /** Puts a run in the queue, and gives its id. */
  startRun(request: RunRequest): string;
  /** Takes a run out of the queue, or stops it. Answers when it has stopped. */
  cancelRun(id: string): void;
  /** Queues what is left of a run. */
  resumeRun(id: string): void;
  /** Queues a run's experiment as a new run, and gives that one's id. */
  repeatRun(request: { id: string; device: string; csv: CsvStyle }): string;
  renameRun(request: { id: string; name: string }): void;
  /** Reads a run's folder again, which another program may have changed. */
  refreshRun(id: string): void;
  /** Asks for a folder of results, lists it, and gives its id. */
  openResults(): string | null;
  /** Shows a run's folder in the file manager. */
  revealRun(id: string): void;
  /** Makes a run's experiment the one that is being edited, as far as the main process is concerned. */
  editRun(id: string): OpenedFile;
  refinements(request: { id: string; point: number }): Refinement[];
  /** `rerun` is the run of the point's refinement of this kind. */
  accuracyVerdict(request: { id: string; point: number; rerun: string; kind: RefinementKind }): AccuracyVerdict;
  /** The run must have finished a threshold search. */
  runThresholds(id: string): Thresholds;
  /** A kept run goes to the trash, a remote one is deleted, and a folder that was opened only leaves the list. */
  removeRun(id: string): void;
  /** The seconds that a run would take, once its turn has come. `text` only says which model it is of. */
  estimateRun(request: {
    text: string;
    device: string;
    isFloat64: boolean;
    launchGroups: LaunchGroupSize[];
    bytes: number;
  }): number;
  runExperiment(id: string): OpenedFile & { standIn?: StandIn };
  /** Lets the live run read a run's data files. Gives the name that it must use for each. */
  lendInputs(id: string): Record<string, string>;
  /** Gives the summary of the finished points among `count` from `from`. `measures` are the model's, in order. */
  runSummary(request: { id: string; measures: string[]; from: number; count: number }): PointResults;
  runPoint(request: PointRequest & { id: string }): PointData;
  /** Asks where, saves one of a run's tables or only one point's rows of it, and gives the path. */
  saveRunTable(request: { id: string; file: string; point?: number; csv: CsvStyle }): string | null;
  /** Asks for a folder, copies all of a run's files there, and gives the path. */
  saveRun(request: { id: string; csv: CsvStyle }): string | null;
  /** Asks for a folder, and runs the experiment into it, beside the queue. */
  exportRun(request: JobRequest): JobDone | null;
  cancel(kind: 'export'): void;
}

export interface RunEvents {
  runChanged: RunInfo;
  runRemoved: string;
  /** A folder of results was dropped on the window. */
  runDropped: string;
  runResults: { id: string; results: PointResults };
  /** A warning that stays until it is dismissed. */
  runWarning: string;
  progress: JobProgress & { kind: 'export' };
  profile: { kind: 'sweep' | 'run' | 'export'; profile: RunProfile };
}
