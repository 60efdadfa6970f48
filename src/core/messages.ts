/** What the engine reports of devices and jobs, to the command line and the window. */

export interface DeviceInfo {
  /** `cpu`, `gpu0`, `gpu1`, …. */
  id: string;
  name: string;
  kind: 'cpu' | 'gpu';
  /** A GPU adapter that is emulated on the CPU. */
  software?: boolean;
}

/** The devices that were chosen for a run. */
export interface DeviceChoice {
  devices: DeviceInfo[];
  /** Why they were chosen, as a sentence without its full stop. */
  reason: string;
}

/** A sweep point that gave no result. */
export interface Failure {
  point: number;
  status: 'diverged' | 'failed';
  /** When it failed, in the model's unit of time. */
  time?: number;
  cause: string;
}

export interface JobProgress {
  /** Only an experiment with a threshold has the first phase. */
  phase: 'searching' | 'solving' | 'writing';
  /** The share that is done, from 0 to 1: of searching and solving together, or of writing. */
  share: number;
  /** The node-steps solved in each second so far. */
  rate: number;
}

/** The summary of some points. `measures` holds the measures of the first point, then those of the next. */
export interface PointResults {
  points: Uint32Array;
  measures: Float64Array;
  failures: Failure[];
}

export type CsvStyle = 'plain' | 'semicolon';
