import { conductance, current, perCell, time, voltage } from '../../mechanism/keys';
import { chemicalSynapses } from '../../mechanism/schema';
import { columnsField } from '../../schema/data-file';
import type { Field, ValueOf } from '../../schema/fields';
import { site, target } from './parts';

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
    forms: [['at'], ['node']],
    fields: { target, ...fields, start, stop, cells, ...site },
  } as const;
}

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
    file: stimulusKind(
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
    poisson: stimulusKind('Poisson input', 'Spikes at random times, independent in each cell, through a synapse.', {
      rate: {
        ...perCell,
        label: 'Rate',
        help: 'Of all the inputs to a cell together.',
        units: ['Hz'],
        min: 0,
        max: 1e9,
        usual: [0, 5000],
      },
      weight: { ...conductance, label: 'Weight', help: 'The conductance of one input.' },
      synapse: {
        type: 'variant',
        label: 'Synapse',
        help: 'What an input does.',
        variants: chemicalSynapses,
        default: { kind: 'exp', tau: 2, reversal: 0 },
      },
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
