import type { Field, ValueOf } from '../schema/fields';
import { celsius, concentration, conductance, length, perCell, share, time, voltage } from './keys';

const gate = {
  type: 'object',
  label: 'Gate',
  help: 'Give `alpha` and `beta`, or `inf` and `tau`, as formulas in `v` (mV), `ca` (mM) and parameters.',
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
      structural: true,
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

const nernst = {
  type: 'object',
  label: 'Concentrations',
  help: "Gives the reversal potential by Nernst's equation, at the experiment's temperature.",
  absent: 'from reversal',
  fields: {
    inside: { ...concentration, label: 'Inside', help: 'In the cell.', min: 1e-12, absent: 'the calcium pool' },
    outside: { ...concentration, label: 'Outside', help: 'In the bath.', min: 1e-12 },
    valence: {
      type: 'number',
      label: 'Valence',
      help: "The ion's charge.",
      units: [''],
      min: -3,
      max: 3,
      among: [-3, -2, -1, 1, 2, 3],
      absent: '2 if it carries calcium, or else 1',
    },
  },
} as const satisfies Field;

export const channel = {
  type: 'object',
  label: 'Channel',
  help: 'A conductance in series with its reversal potential.',
  forms: [['reversal'], ['nernst']],
  fields: {
    gmax: {
      ...perCell,
      label: 'Conductance',
      help: 'The conductance with every gate open.',
      units: ['mS/cm2'],
      min: 0,
      max: 1e9,
    },
    block: {
      ...share,
      varies: true,
      label: 'Block',
      help: 'The share of the conductance that a drug blocks: 1 for sodium channels under TTX.',
      default: 0,
    },
    reversal: {
      ...voltage,
      label: 'Reversal',
      help: 'The voltage at which its current changes sign.',
      absent: 'from concentrations',
    },
    nernst,
    calcium: { type: 'flag', label: 'Carries calcium', help: 'Its current feeds the calcium pool.', default: false },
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

export const calcium = {
  type: 'object',
  label: 'Calcium pool',
  help: 'A shell under the membrane, which channels with `calcium` fill. Gates know its concentration as `ca`.',
  absent: 'none',
  forms: [['depth'], ['gain']],
  fields: {
    rest: { ...concentration, label: 'Rest', help: 'The concentration that it decays to.', default: 5e-5 },
    tau: { ...time, label: 'Decay time', help: 'The time constant of that decay.', min: 1e-6, usual: [5, 500] },
    depth: { ...length, varies: true, label: 'Depth', help: 'The thickness of the shell.', absent: 'from gain' },
    gain: {
      ...perCell,
      label: 'Gain',
      help: 'The rise in mM a ms for each uA/cm2 of inward current, in place of `depth`.',
      units: [''],
      min: 0,
      max: 1e6,
      absent: 'from depth',
    },
    initial: { ...concentration, label: 'Initial', help: 'At time 0.', initial: true, absent: 'rest' },
  },
} as const satisfies Field;

const decay = { ...time, label: 'Decay time', min: 1e-6, usual: [1, 50] } as const;
const chemical = {
  reversal: { ...voltage, label: 'Reversal', help: 'About 0 mV excites, and −75 mV inhibits.' },
  initial: {
    ...conductance,
    label: 'Initial',
    help: "Each target's conductance at time 0.",
    initial: true,
    default: 0,
  },
} as const;

export const chemicalSynapses = {
  exp: {
    type: 'object',
    label: 'Exponential',
    help: 'The conductance jumps by `weight`, and decays.',
    fields: { tau: { ...decay, help: 'The time constant of the decay.' }, ...chemical },
  },
  exp2: {
    type: 'object',
    label: 'Double exponential',
    help: 'A difference of two exponentials that peaks at `weight`. Equal times give an alpha function.',
    fields: {
      rise: { ...decay, label: 'Rise time', help: 'The time constant of the rise.', usual: [0.1, 5] },
      tau: { ...decay, help: 'The time constant of the decay.' },
      ...chemical,
    },
  },
} as const;

export type ChemicalSynapse = ValueOf<{ type: 'variant'; variants: typeof chemicalSynapses }>;
export type CalciumPool = NonNullable<ValueOf<typeof calcium>>;
export type Gate = ValueOf<typeof gate>;
export type IonChannel = ValueOf<typeof channel>;
