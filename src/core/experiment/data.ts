/** What was read from an experiment file. A `Scope` evaluates it, and a model needs no more of an experiment. */
import type { JsonObject, Quantity } from '../schema/fields';
import type { Axis } from './axes';
import type { CommonSettings } from './common-keys';
import type { Inputs } from './inputs';
import type { ThresholdPlan, Trials } from './study-plan';

/** New values that some paths take from one step on. */
export interface Change {
  step: number;
  values: Map<string, Quantity>;
}

export interface ExperimentData<Settings extends CommonSettings = CommonSettings> {
  settings: Settings;
  /** The file with presets written out and defaults filled in. Reading it again gives the same experiment. */
  filled: JsonObject;
  /** Every number in the settings, by its path. */
  quantities: Map<string, Quantity>;
  /** The name of each data file, by the path of the key that gives it. */
  files: Map<string, string>;
  inputs: Inputs;
  axes: Axis[];
  points: number;
  /** The changes, in order of step. */
  changes: Change[];
  study?: ThresholdPlan;
  /** Present if `axes` and `points` are those of the study's trials. A device is sent these beside `filled`. */
  trials?: Trials;
}
