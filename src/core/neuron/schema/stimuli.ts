import { conductance, current as inside, perCell, time, voltage } from '../../mechanism/keys';
import { spikingSynapses } from '../../mechanism/synapse-schema';
import { columnsField } from '../../schema/data-file';
import type { Field, ValueOf } from '../../schema/fields';
import { direction, electrode, site, sites, target } from './parts';

function stimulusKind<const Fields extends Record<string, Field>>(label: string, help: string, fields: Fields) {
  const start = { ...time, label: 'Start', help: 'When it comes on.', default: 0 } as const;
  const stop = { ...time, label: 'Stop', help: 'When it goes off.', absent: 'end of run' } as const;
  const cells = {
    type: 'indices',
    label: 'Cells',
    help: 'An index or a name, or a list of them.',
    absent: 'all',
  } as const;
  return {
    type: 'object',
    label,
    help,
    fields: { target, ...fields, start, stop, cells, ...site },
  } as const;
}

const current = { ...inside, units: [...inside.units, 'V/m'] } as const;

const field = {
  type: 'object',
  label: 'Uniform field',
  help: 'Makes the stimulus an electric field around the cell, in V/m.',
  absent: 'none',
  fields: { direction: { ...direction('The way that a positive field points'), default: [1, 0, 0] } },
} as const satisfies Field;

const potential = {
  type: 'object',
  label: 'Potential from a file',
  help: 'Makes the stimulus a current through electrodes whose potential was computed elsewhere.',
  absent: 'none',
  fields: {
    file: { type: 'file', label: 'File', help: 'A table of x, y or z and the potential, on a line or a grid.' },
    columns: columnsField('{"x (mm)": 1, "potential (V)": 2}'),
    current: {
      type: 'number',
      label: 'Current',
      help: 'The current at which the potential was computed.',
      units: ['mA'],
      min: -1e9,
      max: 1e9,
      default: 1,
    },
  },
} as const satisfies Field;

/** A waveform flows into the cell, unless one of these three keys puts it outside. */
const waveformKind = <const Fields extends Record<string, Field>>(label: string, help: string, fields: Fields) => {
  const kind = stimulusKind(label, help, fields);
  return { ...kind, fields: { ...kind.fields, electrode, field, potential } } as const;
};

const synapticKind = <const Fields extends Record<string, Field>>(label: string, help: string, fields: Fields) => {
  const weight = { ...conductance, label: 'Weight', help: 'The conductance of one input.' } as const;
  const synapse = {
    type: 'variant',
    label: 'Synapse',
    help: 'What an input does.',
    variants: spikingSynapses,
    default: { kind: 'exp', tau: 2, reversal: 0 },
  } as const;
  const kind = stimulusKind(label, help, { ...fields, weight, synapse });
  return { ...kind, fields: { ...kind.fields, sites } } as const;
};

const width = { ...time, label: 'Width', help: 'The length of a pulse.', usual: [0.1, 10] } as const;
const period = {
  ...time,
  label: 'Period',
  help: 'From the start of one pulse to that of the next.',
  usual: [2, 50],
} as const;

const amplitude = {
  ...current,
  label: 'Amplitude',
  help: 'A density, or a current such as nA, for each cell. Positive depolarises.',
} as const;

export const stimulus = {
  type: 'variant',
  label: 'Stimulus',
  help: 'What is done to the cells of a population.',
  variants: {
    step: waveformKind('Step', 'A constant current.', { amplitude }),
    pulses: waveformKind('Pulse train', 'Equal pulses, the first at `start`.', { amplitude, width, period }),
    biphasic: waveformKind('Biphasic pulse', 'A pulse, and then one of the opposite sign that returns its charge.', {
      amplitude: { ...amplitude, help: 'That of the first phase.' },
      width: { ...width, help: 'The length of the first phase.', usual: [0.02, 1] },
      gap: { ...time, label: 'Gap', help: 'The pause between the phases.', default: 0, usual: [0, 1] },
      ratio: {
        ...perCell,
        label: 'Ratio',
        help: 'The second phase is this many times as long as the first, and as many times weaker.',
        units: [''],
        min: 1e-3,
        max: 1e3,
        default: 1,
        usual: [1, 10],
      },
      period: { ...period, absent: 'one pulse' },
    }),
    ramp: waveformKind('Ramp', 'A straight line from `start` to `stop`.', {
      from: { ...current, label: 'From', help: 'The current at `start`.', default: 0 },
      to: { ...current, label: 'To', help: 'The current at `stop`.' },
    }),
    sine: waveformKind('Sine', 'offset + amplitude · sin(2π · frequency · (t − start) + phase).', {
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
    noise: waveformKind(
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
    file: waveformKind(
      'From a file',
      'A recorded current, whose time 0 falls at `start`. It is 0 outside the recording.',
      {
        file: { type: 'file', label: 'File', help: 'A CSV file of times and currents, or of currents alone.' },
        columns: columnsField('{"time (s)": "x", "value": 3}'),
        interval: {
          ...time,
          varies: false,
          min: 1e-9,
          structural: true,
          label: 'Interval',
          help: 'The time between samples.',
          absent: "from the file's times",
        },
        unit: { type: 'name', label: 'Unit', help: 'That of the currents, such as "pA".', absent: 'from the heading' },
        scale: {
          ...perCell,
          label: 'Scale',
          help: 'Multiplies the currents.',
          units: [''],
          min: -1e30,
          max: 1e30,
          default: 1,
          usual: [0, 3],
        },
      },
    ),
    poisson: synapticKind(
      'Poisson input',
      'Spikes at random times, independent in each cell and site, through a synapse.',
      {
        rate: {
          ...perCell,
          label: 'Rate',
          help: 'Of all the inputs to one site together.',
          units: ['Hz'],
          min: 0,
          max: 1e9,
          usual: [0, 5000],
        },
      },
    ),
    spikes: synapticKind('Spike train', 'Spikes at given times after `start`, through a synapse.', {
      times: {
        type: 'list',
        label: 'Times',
        help: 'Every cell and site gets each of these.',
        item: { ...time, varies: false, label: 'Time', help: 'When a spike arrives.', usual: [0, 100] },
        min: 1,
        max: 10_000,
        absent: 'from the file',
      },
      file: {
        type: 'file',
        label: 'File',
        help: 'A table of times, and maybe of the cell and the site that gets each.',
        absent: 'from times',
      },
      columns: columnsField('{"time (s)": "t", "cell": 2}'),
    }),
    clamp: stimulusKind('Voltage clamp', 'Holds the voltage for the whole run, and steps it from `start` to `stop`.', {
      holding: {
        ...voltage,
        label: 'Holding',
        help: 'The voltage before the step. The cell starts there.',
        default: -65,
      },
      level: {
        ...voltage,
        label: 'Level',
        help: 'The voltage of the step. A range across the population makes a family.',
      },
      tail: { ...voltage, label: 'Tail', help: 'The voltage after the step.', absent: 'holding' },
    }),
  },
} as const satisfies Field;

export type Stimulus = ValueOf<typeof stimulus>;
export type SynapticStimulus = Extract<Stimulus, { kind: 'poisson' | 'spikes' }>;
export type WaveformStimulus = Exclude<Stimulus, SynapticStimulus | { kind: 'clamp' }>;

export const isSynaptic = (given: Stimulus): given is SynapticStimulus => 'synapse' in given;
export const isWaveform = (given: Stimulus): given is WaveformStimulus => given.kind !== 'clamp' && !isSynaptic(given);
