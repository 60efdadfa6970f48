/** The calls between the engine and a device's host: a worker thread for the CPU, a process for a GPU. */
import type { LiveFrame, LiveControl } from '../../core/live';
import type { Trials } from '../../core/experiment/study-plan';
import type { ResourceEstimate } from '../../core/experiment/model';
import type { Problem } from '../../core/problem';
import type { Peaks } from '../../core/profile/record';
import type { Json } from '../../core/schema/fields';
import type { Adapter } from '../backend/gpu/adapter';
import type { InputSources } from '../store/inputs/disk';
import type { LaunchResult } from '../store/launch';
import type { SpoolExtent } from '../store/spool';

/** The points that a host is to solve. */
export interface LaunchPoints {
  experiment: Json;
  inputs: InputSources;
  /** The values that the experiment's study has given to its sought paths. */
  trials?: Trials;
  points: Uint32Array;
  /** The estimate that these points share with the rest of their launch group. */
  resources: ResourceEstimate;
}

export interface LaunchRequest extends LaunchPoints {
  job: number;
  /** Where the model's arrays are written. */
  folder: string;
  /** The start of the names of this device's spool files. */
  spool: string;
  /** Present if nothing is to be written, and the results come back in memory: for each table, whether it is wanted. */
  hold?: boolean[];
  /** The id of the process group in which this device is rank 0, if several devices share the point. */
  group?: string;
  /** The file for the launch's checkpoints, if it is to write any, and the kind of device that they are to name. */
  checkpoint?: { file: string; kind: string };
  /** Seconds between checkpoints. By default their cost decides. */
  checkpointSeconds?: number;
  /** The file of a checkpoint of these points, to go on from. */
  from?: string;
}

export interface LiveRequest extends LiveControl {
  inputs: InputSources;
}

export interface Measurement {
  /** The time taken to plan and to build the solver. */
  setupSeconds: number;
  stepsPerSecond: number;
}

export interface GroupConfig {
  /** The group's id, which is also the folder for its long messages. */
  id: string;
  /** The label of each rank's device, and its share of the work. */
  devices: string[];
  loads: number[];
  cuts: unknown;
  /** The largest buffer that every rank can bind. */
  maxBytes: number;
}

/** A message from one rank of a process group to another. The engine forwards it. */
export interface GroupMessage {
  group: string;
  from: number;
  to: number;
  /** `call` for a remote call or its answer. For a halo, the bytes of one value. */
  kind: 'call' | 4 | 8;
  /** The contents, or the name of the file that holds them. */
  body: Uint8Array | string;
}

export interface HostApi {
  /** Returns nothing if the launch was cancelled, and problems if setting up showed the input to be bad. */
  launch(request: LaunchRequest): Promise<LaunchResult | Problem[] | undefined>;
  /** Ends the job's present launch after its batch. Later launches are not affected. */
  cancel(job: number): void;
  /** Runs an experiment for about this long after warming up, and keeps no results. */
  measure(experiment: Json, seconds: number): Promise<Measurement>;
  /** Measures the most that the device can do, which takes a second or two. */
  peaks(): Promise<Peaks>;
  /** How many of these bytes the device can give to a solver, while the CPU's solvers take `cpuBytes` of main memory. */
  availableBytes(bytes: number, cpuBytes?: number): Promise<number>;
  /** The same, for a solver that replaces the live run's. */
  availableLiveBytes(bytes: number): Promise<number>;
  /** The most bytes that a solver can have in one buffer. */
  bindingBytes(): number;
  joinGroup(point: LaunchPoints, config: GroupConfig, rank: number): Promise<void>;
  deliver(message: GroupMessage): void;
  leaveGroup(id: string): Promise<void>;
  control(control: LiveRequest): void;
  frameDrawn(): void;
  stopLive(): void;
}

export interface GpuHostApi extends HostApi {
  /** Lists the adapters, best first. The software drivers are tried only if there is no other adapter. */
  adapters(softwareDrivers: string[]): Promise<Adapter[]>;
  open(adapter: Adapter): Promise<void>;
}

export interface HostEvents {
  /** Reports the share of its steps that the job's present launch has taken. */
  progress(job: number, share: number): void;
  notice(job: number, message: string): void;
  /** Says where the rows of the job's present launch lie so far. */
  spooled(job: number, extents: SpoolExtent[][]): void;
  groupMessage(message: GroupMessage): void;
  frame(frame: LiveFrame): void;
  liveFailed(message: string): void;
}
