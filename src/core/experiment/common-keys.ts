/** The keys that the experiments of every model have. */
import type { Field, ValueOf } from '../schema/fields';

export const FORMAT_VERSION = 1;
export const MAX_STEPS = 2_000_000_000;

/** The values are of type `formula` because their units follow from the path and the measure. */
export const THRESHOLD_FIELD = {
  type: 'object',
  label: 'Threshold search',
  help: 'Finds the value of one key at which a measure reaches a level, for each point of the sweep.',
  absent: 'none',
  fields: {
    path: { type: 'name', label: 'Path', help: 'The dotted path of the number to search along.' },
    from: { type: 'formula', label: 'From', help: 'The start of the span. The crossing nearest to it is found.' },
    to: { type: 'formula', label: 'To', help: 'The end of the span.' },
    scale: {
      type: 'choice',
      label: 'Scale',
      help: 'Whether the span is cut into even steps or even ratios.',
      options: ['linear', 'log'],
      default: 'linear',
    },
    measure: { type: 'name', label: 'Measure', help: 'A column of `summary.csv`, such as `cells.spike_count`.' },
    reaches: {
      type: 'formula',
      label: 'Reaches',
      help: 'The level that the measure must reach.',
      absent: '1 for a count, else halfway',
    },
    within: {
      type: 'formula',
      label: 'Within',
      help: 'The search ends when its bracket is this narrow.',
      absent: '0.01% of the threshold',
    },
  },
} as const satisfies Field;

export const RECORD_FORMAT_FIELD = {
  type: 'choice',
  label: 'Format',
  help: 'The kind of file for traces, probes and spikes. `npy` is smaller, and quicker to write and read.',
  options: ['csv', 'npy'],
  absent: 'csv',
} as const satisfies Field;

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
    threshold: THRESHOLD_FIELD,
  } as const satisfies Record<string, Field>;
}

export type CommonSettings = ValueOf<{ fields: ReturnType<typeof commonFields> }>;

/** Whether the file gives no length. Its model then ends each point at a steady state, or refuses it. */
export const endsWhenSteady = ({ duration, steps }: CommonSettings): boolean => !duration && !steps;
