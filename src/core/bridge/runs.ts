/** Runs that write results. */
import type { Choice, JobProgress, PointResults } from '../messages';
import type { Profile } from '../profile/profile';

export type JobKind = 'sweep' | 'export';

export interface JobRequest {
  text: string;
  device: string;
  /** Suggests the names of files. */
  name: string;
}

export interface JobDone {
  failed: number;
  seconds: number;
  /** Where the results went. */
  folder: string;
}

export interface RunCommands {
  sweep(request: JobRequest): JobDone | null;
  /** Saves the last sweep's summary.csv, or all its files. Gives the path. */
  saveSweep(request: { name: string; all: boolean }): string | null;
  /** Asks for a folder, and runs the experiment into it. */
  exportRun(request: JobRequest): JobDone | null;
  cancel(kind: JobKind): void;
}

export interface RunEvents {
  progress: JobProgress & { kind: JobKind };
  sweepChoice: Choice;
  sweepResults: PointResults;
  profile: { kind: JobKind; profile: Profile };
}
