import type { Model } from './model';
import type { Inputs } from './inputs';
import type { Field, JsonObject, Quantity, ValueOf } from '../schema/fields';

export const FORMAT_VERSION = 1;
export const MAX_STEPS = 2_000_000_000;

export type Precision = 'f32' | 'f64';
export const VALUE_BYTES: Record<Precision, number> = { f32: 4, f64: 8 };

/** The keys that every model has, with times in the model's own unit. */
export function commonFields(timeUnit: string, defaultUnits: readonly string[]) {
  const time = {
    type: 'number',
    units: [timeUnit],
    min: timeUnit === 's' ? 1e-15 : 1e-9,
    max: 1e12,
    structural: true,
  } as const;
  return {
    version: {
      type: 'choice',
      label: 'Format',
      help: 'The version of the file format.',
      options: [FORMAT_VERSION],
      default: FORMAT_VERSION,
    },
    duration: { ...time, label: 'Duration', help: 'How long to simulate. Give this or `steps`.', absent: 'from steps' },
    steps: {
      ...time,
      units: [''],
      min: 1,
      max: MAX_STEPS,
      integer: true,
      label: 'Steps',
      help: 'How many steps to take, in place of `duration`.',
      absent: 'from duration',
    },
    dt: {
      ...time,
      label: 'Time step',
      help: 'Left out, it is the largest accurate step that divides `sampleInterval`.',
      absent: 'automatic',
    },
    sampleInterval: {
      ...time,
      label: 'Sample interval',
      help: 'Time between the samples of probes.',
      absent: 'every step',
    },
    precision: {
      type: 'choice',
      label: 'Precision',
      help: 'Floating-point format. `f64` runs on the CPU.',
      options: ['f32', 'f64'],
      default: 'f32',
    },
    seed: {
      type: 'number',
      label: 'Seed',
      help: 'The same seed gives the same random draws on every device.',
      units: [''],
      min: 0,
      max: 2 ** 32 - 1,
      integer: true,
      default: 1,
    },
    parameters: {
      type: 'record',
      label: 'Parameters',
      help: 'Named quantities that any formula can use.',
      default: {},
      max: 256,
      entry: {
        type: 'number',
        label: 'Parameter',
        help: 'A plain number, or a quantity with a unit.',
        units: ['', ...defaultUnits],
        min: -1e30,
        max: 1e30,
      },
    },
    changes: { type: 'raw', label: 'Changes', help: 'Edits at given steps: a list of `{step, set}`.', absent: 'none' },
    sweep: { type: 'raw', label: 'Sweep', help: 'Dotted paths, each with the values to try.', absent: 'none' },
  } as const satisfies Record<string, Field>;
}

export type CommonSettings = ValueOf<{ fields: ReturnType<typeof commonFields> }>;

export interface Axis {
  path: string;
  unit: string;
  values: Float64Array;
  /** How many points pass before this axis takes its next value. */
  stride: number;
  /** The entry of the sweep that gives it, from 0. Axes of one entry take their next values together. */
  dimension: number;
  /** Its values are samples or rows of a file, in no order. */
  scattered: boolean;
  /** It was given on a log scale. */
  log: boolean;
}

export interface Change {
  step: number;
  values: Map<string, Quantity>;
}

/** An experiment that has been read and checked. */
export interface Experiment<Settings extends CommonSettings = CommonSettings> {
  model: Model<Settings>;
  settings: Settings;
  /** The file with presets written out and defaults filled in. Reading it again gives the same experiment. */
  filled: JsonObject;
  quantities: Map<string, Quantity>;
  /** The name of each file that it reads, by the path of the key that gives it. */
  files: Map<string, string>;
  inputs: Inputs;
  axes: Axis[];
  points: number;
  /** In order of step. */
  changes: Change[];
}

/** The axes, in sets that move together. The sets make a full grid. */
export const dimensionsOf = (axes: Axis[]): Axis[][] =>
  [...new Set(axes.map(({ dimension }) => dimension))].map((of) => axes.filter(({ dimension }) => dimension === of));

export function axisValue({ values, stride }: Axis, point: number): number {
  return values[Math.floor(point / stride) % values.length];
}
