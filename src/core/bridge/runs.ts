/** Runs that write results, and the library that keeps them. The page uses these through `renderer/runs/state.ts`. */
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
  /** Plain if left out. */
  csv?: CsvStyle;
}

export interface RunRequest extends JobRequest {
  /** It stays out of the library, and goes when it is removed, or with the page. */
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
  /** In ISO 8601. */
  startedAt: string;
  /** Their names. */
  devices: string[];
  /** Of solving, once it has finished. */
  seconds?: number;
  /** While it is running. */
  progress?: JobProgress;
  /** `resumeRun` can go on with it. A finished run can be, if it lost points with a device. */
  resumable?: boolean;
  /** Of an unfinished run's work, how much is safe on disk. */
  share?: number;
  /** Why it is unfinished or missing, unless it was only stopped. */
  trouble?: string;
  /** Those that were saved with its results. */
  warnings?: string[];
  /** Where the results are, to be shown. */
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
  /** With its unit: `v_mV`. */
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
  /** How many there are. Of very many, only every n-th is given. */
  total: number;
}

export interface PointRequest {
  point: number;
  /** Each trace is cut into this many spans of time, and keeps the first, least, greatest and last sample of each. */
  buckets: number;
  /** Only these times, and a sample on either side. */
  span?: [from: number, to: number];
}

export interface PointData {
  traces: ProbeTrace[];
  /** Absent where none are recorded. */
  spikes?: Spikes;
}

/** Points of one size and length. */
export interface Chunk extends Pick<ResourceEstimate, 'nodes' | 'steps' | 'weight' | 'latency' | 'threads'> {
  points: number;
}

export interface RunCommands {
  /** Newest first. A page calls this once, and `runChanged` and `runRemoved` tell it the rest. */
  listRuns(): RunInfo[];
  /** Puts it in the queue, and gives its id. */
  startRun(request: RunRequest): string;
  /** Takes it out of the queue, or stops it. Answers when it has stopped. */
  cancelRun(id: string): void;
  /** Queues what is left of it. */
  resumeRun(id: string): void;
  /** Queues its experiment as a new run, and gives that one's id. */
  repeatRun(request: { id: string; device: string; csv: CsvStyle }): string;
  renameRun(request: { id: string; name: string }): void;
  /** Looks at its folder again, which another program may have changed. */
  refreshRun(id: string): void;
  /** Asks for a folder of results, lists it, and gives its id. */
  openResults(): string | null;
  /** In the file manager. */
  revealRun(id: string): void;
  /** Makes its experiment the one that is being edited, as far as the main process is concerned. */
  editRun(id: string): OpenedFile;
  refinements(request: { id: string; point: number }): Refinement[];
  /** `rerun` is the run of the point's refinement of this kind. */
  accuracyVerdict(request: { id: string; point: number; rerun: string; kind: RefinementKind }): AccuracyVerdict;
  /** The run must have finished a threshold search. */
  runThresholds(id: string): Thresholds;
  /** A run of the library goes to the trash, and a folder that was opened only leaves the list. */
  removeRun(id: string): void;
  /** The seconds that a run would take, once its turn has come. `text` only says which model it is of. */
  estimateRun(request: { text: string; device: string; wide: boolean; lots: Chunk[]; bytes: number }): number;
  runExperiment(id: string): OpenedFile & { standIn?: StandIn };
  /** Lets the live run read a run's data files. Gives the name that it must use for each. */
  lendInputs(id: string): Record<string, string>;
  /** Those of `count` points from `from` that are done. `measures` are those of its model, in order. */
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
  /** Stays until it is dismissed. */
  runWarning: string;
  progress: JobProgress & { kind: 'export' };
  profile: { kind: 'sweep' | 'run' | 'export'; profile: RunProfile };
}
