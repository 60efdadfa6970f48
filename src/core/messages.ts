/** What travels between the engine's processes and the window. */
import type { DeviceRecord } from './profile/record';
import type { Json, JsonObject } from './schema/fields';

export interface DeviceInfo {
  /** `cpu`, `gpu0`, `gpu1`, …. */
  id: string;
  name: string;
  kind: 'cpu' | 'gpu';
  /** A GPU adapter that is emulated on the CPU. */
  software?: boolean;
}

export interface Choice {
  devices: DeviceInfo[];
  /** Why these, as a sentence without its full stop. */
  reason: string;
}

export interface Failure {
  point: number;
  status: 'diverged' | 'failed';
  /** In the model's unit of time. */
  time?: number;
  cause: string;
}

/** The cell whose traces are shown, and how much of the past they cover. */
export interface NeuronWatch {
  model: 'neuron';
  population: string;
  cell: number;
  /** In a cell with a morphology; the soma if left out. */
  compartment?: number;
  span: number;
}

export const WAVE_FIELDS = ['pressure', 'peak', 'rms'] as const;
export type WaveField = (typeof WAVE_FIELDS)[number];

export interface WaveWatch {
  model: 'wave';
  /** Peak and RMS count from the moment at which they were chosen. */
  field: WaveField;
  /** In 3D, where each slice cuts its axis, from 0 to 1. */
  slices: number[];
  /** In 3D, send the whole volume besides the slices. */
  volume: boolean;
  /** How much of the past the traces cover. */
  span: number;
}

export type Watch = NeuronWatch | WaveWatch;

/** All that the window wants of the live run. The engine makes it so, and may skip states that were overtaken. */
export interface LiveControl {
  experiment: Json;
  device: string;
  watch: Watch;
  playing: boolean;
  /** Model time for each second; null for as fast as possible. */
  speed: number | null;
  /** Start again at the end. */
  repeat: boolean;
  /** Raised by one to go back to time 0. */
  resets: number;
  /** Raised by n to take n steps while paused. */
  nudges: number;
  /** Raised by one for each edit, so that frames can say which they have taken. */
  edits?: number;
}

/** What makes the present pass of a live run again. */
export interface Recording {
  /** The experiment as it was at time 0. */
  start: JsonObject;
  /** The edits since, each with the step from which it acted. */
  changes: { step: number; set: JsonObject }[];
  /** The first edit that `changes` cannot express. Nothing is recorded after it. */
  gap?: { step: number; path: string; reason: string };
}

export interface PopulationView {
  name: string;
  size: number;
  /** Of each cell. Compartment k of cell c is element `c · compartments + k`. */
  compartments: number;
  /** Every `stride`-th element is shown. */
  stride: number;
  /** `v`, the gates and `ca` of the shown elements. Under a clamp also its current in the step so far: `clamp:least`,
   * `clamp:most` and `clamp:last`. */
  values: Record<string, Float32Array>;
}

export interface NeuronView {
  model: 'neuron';
  populations: PopulationView[];
  traces: { time: Float64Array; values: Record<string, Float32Array> };
  /** Recent spikes of evenly spaced cells. A cell's row counts on through the populations. */
  raster: { time: Float64Array; row: Float64Array; cells: number };
  /** Each population's rate in Hz, in bins of `bin` ms from `start`, estimated from evenly spaced cells. */
  rates: { start: number; bin: number; values: Record<string, Float32Array> };
  /** Where the watched population is clamped: the voltage and clamp current of some of its cells, at the traces' times. */
  family?: { cell: number; v: Float32Array; clamp: Float32Array }[];
}

/** A box of grid points: along each axis, `count` of them from `first`, `stride` apart. */
export interface Lattice {
  first: number[];
  stride: number[];
  count: number[];
}

/** Values in Pa, with the last axis fastest. */
export interface Picture extends Lattice {
  values: Float32Array;
}

/** For each time, the pressure at `count` positions: every `stride`-th of a line or of the grid. */
export interface Traces {
  count: number;
  stride: number;
  values: Float32Array;
}

export interface WaveView {
  model: 'wave';
  field: WaveField;
  /** The whole grid in 1D and 2D. In 3D the slices across x, y and z, then the volume if it was asked for. */
  pictures: Picture[];
  /** Evenly spaced, oldest first. */
  time: Float64Array;
  probes: Record<string, Traces>;
  /** In 1D, the past of the whole grid. */
  history?: Traces;
}

export type View = NeuronView | WaveView;

/** Frames may be left out, so each view stands alone. */
export interface Frame {
  /** The `resets` of the control that it answers. */
  resets: number;
  /** Its `edits`. */
  edits?: number;
  /** Counts the starts from time 0 on one device. */
  pass: number;
  /** Only where it differs from the last that was sent. */
  recording?: Recording;
  step: number;
  steps: number;
  dt: number;
  playing: boolean;
  /** Steps for each second of the clock, lately. */
  stepRate: number;
  failure?: Failure;
  view: View;
  /** What the device did in the last few seconds. About two frames a second have this. */
  records?: DeviceRecord[];
}

export interface JobProgress {
  phase: 'solving' | 'writing';
  /** Of this phase, from 0 to 1. */
  share: number;
  /** Element-steps a second so far. */
  rate: number;
}

/** The summary of some points. `measures` has those of the first point, then those of the next. */
export interface PointResults {
  points: Uint32Array;
  measures: Float64Array;
  failures: Failure[];
}

export type CsvStyle = 'plain' | 'semicolon';
