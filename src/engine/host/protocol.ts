/** The calls between the engine and a device's host: a worker thread for the CPU, a process for a GPU. */
import type { PointResults } from '../../core/messages';
import type { LiveFrame, LiveControl } from '../../core/live';
import type { Trials } from '../../core/experiment/experiment';
import type { ResourceEstimate } from '../../core/experiment/model';
import type { Problem } from '../../core/problem';
import type { DeviceRecord, Peaks } from '../../core/profile/record';
import type { Json } from '../../core/schema/fields';
import type { InputSources } from '../store/inputs/disk';
import type { HeldOutput } from '../store/memory-output';
import type { Extent } from '../store/spool';
import type { Letter } from './process-group/transport';
import type { Pace } from './process-group/rank';
import type { Roster } from './process-group/groups';

export interface LaunchRequest {
  job: number;
  experiment: Json;
  inputs: InputSources;
  /** The values that the experiment's study has given to its sought paths. */
  trials?: Trials;
  points: Uint32Array;
  /** What these points share with the others of their shape. */
  resources: ResourceEstimate;
  /** Where the model's arrays are written. */
  folder: string;
  /** The start of the names of this device's spool files. */
  spool: string;
  /** Present if nothing is to be written, and the results come back in memory: for each table, whether it is wanted. */
  hold?: boolean[];
  /** The team that this device leads, if several share the point. */
  team?: string;
  /** Where its checkpoints go, if it is to write any, and the kind of device that they are to name. */
  keep?: { file: string; kind: string };
  /** Between checkpoints. By default their cost decides. */
  checkpointSeconds?: number;
  /** A checkpoint of these points, to go on from. */
  from?: string;
}

export interface LiveRequest extends LiveControl {
  inputs: InputSources;
}

export interface LaunchResult extends PointResults {
  /** For each of the model's tables. */
  extents: Extent[][];
  /** Present if the request was to hold the results in memory. */
  held?: HeldOutput;
  /** With those before the checkpoint that it went on from. */
  seconds: number;
  /** What each device did for it. A launch that was lost with its device has none. */
  records?: DeviceRecord[];
}

export interface Measurement {
  /** To plan and to build the solver. */
  setupSeconds: number;
  stepsPerSecond: number;
}

export interface Adapter {
  backend: string;
  name: string;
  software: boolean;
}

/** What a device does as one of several that share a point. */
export interface TeamApi {
  /** The most bytes that a solver can have in one buffer. */
  bindingBytes(): number;
  joinTeam(
    point: Pick<LaunchRequest, 'experiment' | 'inputs' | 'points' | 'resources'>,
    roster: Roster,
    index: number,
  ): void;
  deliver(letter: Letter): void;
  pace(team: string): Promise<Pace>;
  leaveTeam(team: string): void;
}

export interface HostApi extends TeamApi {
  /** Gives nothing if it was called off, and problems if setting up showed the input to be bad. */
  launch(request: LaunchRequest): Promise<LaunchResult | Problem[] | undefined>;
  /** Ends the job's present launch after its batch. Later launches are not affected. */
  callOff(job: number): void;
  /** Runs an experiment for about this long after warming up, and keeps no results. */
  measure(experiment: Json, seconds: number): Promise<Measurement>;
  /** Measures the most that the device can do, which takes a second or two. */
  peaks(): Promise<Peaks>;
  /** How many of these bytes the device can give to a solver, while the CPU's solvers take `cpuBytes` of main memory. */
  room(bytes: number, cpuBytes?: number): Promise<number>;
  /** The same, for one that takes the place of the live run's. */
  liveRoom(bytes: number): Promise<number>;
  control(control: LiveRequest): void;
  frameDrawn(): void;
  stopLive(): void;
}

export interface GpuHostApi extends HostApi {
  /** Best first. The software drivers are tried only if there is no other adapter. */
  adapters(softwareDrivers: string[]): Promise<Adapter[]>;
  open(adapter: Adapter): Promise<void>;
}

export interface HostEvents {
  /** The share of its steps that the job's present launch has taken. */
  progress(job: number, share: number): void;
  notice(job: number, message: string): void;
  letter(letter: Letter): void;
  frame(frame: LiveFrame): void;
  liveFailed(message: string): void;
}
