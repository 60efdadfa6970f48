/** What travels between a live run and the window. */
import type { Failure } from './messages';
import type { DeviceRecord } from './profile/record';
import type { Json, JsonObject } from './schema/fields';

/** What the window asks to see of a live run. Each model adds keys of its own. */
export interface Watch {
  model: string;
  /** How much of the past the traces cover, in the model's unit of time. */
  span: number;
}

/** What a live run sends in answer to a `Watch`. Each model adds its own data. */
export interface LiveView {
  model: string;
  /** The times of the samples of its traces, evenly spaced and oldest first. */
  time: Float64Array;
}

/** The state that the window wants the live run in. The engine may skip a state that a later one has overtaken. */
export interface LiveControl {
  experiment: Json;
  device: string;
  watch: Watch;
  playing: boolean;
  /** The model time to simulate in each second, or null for as fast as possible. */
  speed: number | null;
  /** Whether the run starts again when it ends. */
  repeat: boolean;
  /** The window raises this by one to go back to time 0. */
  resets: number;
  /** The window raises this by n to take n steps while paused. */
  singleSteps: number;
  /** The window raises this by one for each edit, so that a frame can say which edits it includes. */
  edits?: number;
}

/** All that is needed to repeat the present pass of a live run. */
export interface RecordedEdits {
  /** The experiment as it was at time 0. */
  start: JsonObject;
  /** The edits since then, each with the step from which it acted. */
  changes: { step: number; set: JsonObject }[];
  /** The first edit that `changes` cannot express. Nothing is recorded after it. */
  gap?: { step: number; path: string; reason: string };
}

/** One picture of a live run. Frames may be dropped, so each stands alone. */
export interface LiveFrame {
  /** The `resets` and `edits` of the control that this frame answers. */
  resets: number;
  edits?: number;
  /** The number of starts from time 0 on this device. */
  pass: number;
  /** The recorded edits, sent only when they have changed. */
  recording?: RecordedEdits;
  step: number;
  steps: number;
  dt: number;
  playing: boolean;
  /** The steps taken in each second of the clock, lately. */
  stepRate: number;
  failure?: Failure;
  view: LiveView;
  /** What the device did in the last few seconds. About two frames a second have this. */
  records?: DeviceRecord[];
}
