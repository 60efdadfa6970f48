import { commonFields } from '../experiment/experiment';
import type { Field, ObjectField, ValueOf } from '../schema/fields';
import { PRESETS } from './presets';

export const MAX_CELLS = 20_000_000;
/** A cell whose voltage passes this many mV, either way, has diverged. */
export const VOLTAGE_BOUND = 1000;
export const DEFAULT_UNITS = [
  'ms',
  'mV',
  'uA/cm2',
  'nA',
  'mS/cm2',
  'nS',
  'uF/cm2',
  'um',
  'um2',
  'Hz',
  'degC',
  'deg',
  'ohm*cm',
];

const perCell = { type: 'number', varies: true } as const;
const voltage = { ...perCell, units: ['mV'], min: -500, max: 500, usual: [-100, 60] } as const;
const current = { ...perCell, units: ['uA/cm2', 'nA'], min: -1e30, max: 1e30, usual: [-10, 50] } as const;
const time = { ...perCell, units: ['ms'], min: 0, max: 1e12 } as const;
const celsius = { type: 'number', units: ['degC'], min: -50, max: 100, default: 6.3 } as const;

const gate = {
  type: 'object',
  label: 'Gate',
  help: 'Give `alpha` and `beta`, or `inf` and `tau`, as formulas in `v` (mV).',
  forms: [
    ['alpha', 'beta'],
    ['inf', 'tau'],
  ],
  fields: {
    power: {
      type: 'number',
      label: 'Power',
      help: "The gate's exponent in the conductance.",
      units: [''],
      min: 1,
      max: 8,
      integer: true,
      shapes: true,
      default: 1,
    },
    alpha: { type: 'formula', label: 'α', help: 'Opening rate, per ms.', absent: 'from inf and tau' },
    beta: { type: 'formula', label: 'β', help: 'Closing rate, per ms.', absent: 'from inf and tau' },
    inf: { type: 'formula', label: 'Steady state', help: 'The value that the gate tends to.', absent: 'from α and β' },
    tau: { type: 'formula', label: 'Time constant', help: 'How slowly it tends there, in ms.', absent: 'from α and β' },
    instant: { type: 'flag', label: 'Instant', help: 'The gate is always at its steady state.', default: false },
    initial: {
      ...perCell,
      label: 'Initial value',
      help: "The gate's value at time 0.",
      units: [''],
      min: 0,
      max: 1,
      initial: true,
      absent: 'steady state',
    },
  },
} as const satisfies Field;

const channel = {
  type: 'object',
  label: 'Channel',
  help: 'A conductance in series with its reversal potential.',
  fields: {
    gmax: {
      ...perCell,
      label: 'Conductance',
      help: 'The conductance with every gate open.',
      units: ['mS/cm2'],
      min: 0,
      max: 1e9,
    },
    reversal: { ...voltage, label: 'Reversal', help: 'The voltage at which its current changes sign.' },
    q10: {
      ...perCell,
      label: 'Q10',
      help: 'How many times faster its gates are for each 10 °C.',
      units: [''],
      min: 0.01,
      max: 100,
      default: 1,
      usual: [1, 5],
    },
    q10Temperature: { ...celsius, label: 'Q10 from', help: 'The temperature at which the rates are as written.' },
    gates: {
      type: 'record',
      label: 'Gates',
      help: 'A channel with no gates is a leak.',
      entry: gate,
      max: 8,
      default: {},
    },
  },
} as const satisfies Field;

const cell = {
  type: 'object',
  label: 'Cell',
  help: "A preset's name, or an object that is merged over its `preset` key by key.",
  presets: PRESETS,
  fields: {
    preset: {
      type: 'choice',
      label: 'Preset',
      help: 'The cell to start from.',
      options: Object.keys(PRESETS),
      absent: 'none',
    },
    area: {
      ...perCell,
      label: 'Area',
      help: 'Turns a current in nA into a density.',
      units: ['um2'],
      min: 1e-3,
      max: 1e12,
      default: 1000,
    },
    capacitance: {
      ...perCell,
      label: 'Capacitance',
      help: 'Membrane capacitance per area.',
      units: ['uF/cm2'],
      min: 1e-6,
      max: 1e6,
      default: 1,
      usual: [0.2, 3],
    },
    v0: { ...voltage, label: 'Initial voltage', help: 'The voltage at time 0.', default: -65, initial: true },
    threshold: {
      ...voltage,
      label: 'Spike threshold',
      help: 'A spike is an upward crossing of this voltage.',
      default: 0,
    },
    channels: {
      type: 'record',
      label: 'Channels',
      help: 'The conductances of the membrane.',
      entry: channel,
      max: 32,
      default: {},
    },
  },
} as const satisfies Field;

const population = {
  type: 'object',
  label: 'Population',
  help: 'Cells of one kind.',
  fields: {
    size: {
      type: 'number',
      label: 'Cells',
      help: 'How many cells.',
      units: [''],
      min: 1,
      max: MAX_CELLS,
      integer: true,
      shapes: true,
      default: 1,
    },
    cell,
  },
} as const satisfies Field;

const target = { type: 'name', label: 'Target', help: 'The name of a population.' } as const;

function stimulusKind<const Fields extends Record<string, Field>>(label: string, help: string, fields: Fields) {
  const start = { ...time, label: 'Start', help: 'When the current comes on.', default: 0 } as const;
  const stop = { ...time, label: 'Stop', help: 'When the current goes off.', absent: 'end of run' } as const;
  return { type: 'object', label, help, fields: { target, ...fields, start, stop } } as const;
}

const amplitude = {
  ...current,
  label: 'Amplitude',
  help: 'A density, or a current such as nA, for each cell. Positive depolarises.',
} as const;

const stimulus = {
  type: 'variant',
  label: 'Stimulus',
  help: 'A current into each cell of a population.',
  variants: {
    step: stimulusKind('Step', 'A constant current.', { amplitude }),
    pulses: stimulusKind('Pulse train', 'Equal pulses, the first at `start`.', {
      amplitude,
      width: { ...time, label: 'Width', help: 'The length of a pulse.', usual: [0.1, 10] },
      period: { ...time, label: 'Period', help: 'From the start of one pulse to that of the next.', usual: [2, 50] },
    }),
    ramp: stimulusKind('Ramp', 'A straight line from `start` to `stop`.', {
      from: { ...current, label: 'From', help: 'The current at `start`.', default: 0 },
      to: { ...current, label: 'To', help: 'The current at `stop`.' },
    }),
    sine: stimulusKind('Sine', 'offset + amplitude · sin(2π · frequency · (t − start) + phase).', {
      amplitude,
      frequency: {
        ...perCell,
        label: 'Frequency',
        help: 'Cycles a second.',
        units: ['Hz'],
        min: 0,
        max: 1e9,
        usual: [1, 200],
      },
      phase: {
        ...perCell,
        label: 'Phase',
        help: 'The phase at `start`.',
        units: ['deg'],
        min: -1e6,
        max: 1e6,
        default: 0,
        usual: [-180, 180],
      },
      offset: { ...current, label: 'Offset', help: 'The mean current.', default: 0 },
    }),
    noise: stimulusKind(
      'Noise',
      'An Ornstein-Uhlenbeck current, independent in each cell. Its statistics do not depend on `dt`.',
      {
        mean: { ...current, label: 'Mean', help: 'The mean current.', default: 0 },
        sd: { ...current, label: 'Deviation', help: 'The standard deviation of the current.', min: 0, usual: [0, 10] },
        tau: {
          ...time,
          label: 'Correlation time',
          help: 'How long the noise remembers.',
          min: 1e-9,
          default: 1,
          usual: [0.1, 20],
        },
      },
    ),
  },
} as const satisfies Field;

const probe = {
  type: 'object',
  label: 'Probe',
  help: 'A recorded trace.',
  fields: {
    target,
    cell: { type: 'indices', label: 'Cell', help: 'An index from 0, a list of them, or "all".', default: 0 },
    variable: {
      type: 'name',
      label: 'Variable',
      help: '`v`, a gate (`na.m`), a conductance (`na.g`), a current (`na.i`) or `stimulus`.',
      default: 'v',
    },
  },
} as const satisfies Field;

const moment = { type: 'number', units: ['ms'], min: 0, max: 1e12 } as const;

export const neuronSchema = {
  type: 'object',
  label: 'Experiment',
  help: 'Populations of single-compartment cells.',
  fields: {
    model: { type: 'choice', label: 'Model', help: 'What is simulated.', options: ['neuron'] },
    ...commonFields('ms', DEFAULT_UNITS),
    temperature: { ...celsius, label: 'Temperature', help: 'Acts on channels that have a `q10`.', usual: [0, 37] },
    populations: {
      type: 'record',
      label: 'Populations',
      help: 'Named groups of cells.',
      entry: population,
      min: 1,
      max: 64,
    },
    stimuli: {
      type: 'record',
      label: 'Stimuli',
      help: 'Named currents. Those with one target add up.',
      entry: stimulus,
      max: 128,
      default: {},
    },
    probes: { type: 'record', label: 'Probes', help: 'Named traces.', entry: probe, max: 256, default: {} },
    record: {
      type: 'object',
      label: 'Recording',
      help: 'What the results hold.',
      default: {},
      fields: {
        spikes: {
          type: 'flag',
          label: 'Spike times',
          help: '`false` keeps the counts and drops the spike times.',
          default: true,
        },
        window: {
          type: 'tuple',
          label: 'Window',
          help: 'The span of time that summary measures cover, as `[from, to]`.',
          absent: 'whole run',
          entries: [
            { ...moment, label: 'From', help: 'Spikes after this time count.' },
            { ...moment, label: 'To', help: 'Spikes up to this time count.' },
          ],
        },
      },
    },
  },
} as const satisfies ObjectField;

export type NeuronSettings = ValueOf<typeof neuronSchema>;
export type Population = ValueOf<typeof population>;
export type Gate = ValueOf<typeof gate>;
export type Stimulus = ValueOf<typeof stimulus>;
export type Probe = ValueOf<typeof probe>;
