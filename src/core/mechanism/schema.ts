import type { Field, ValueOf } from '../schema/fields';
import { celsius, concentration, graded, length, perCell, share, time, voltage } from './keys';

const q10 = { ...perCell, label: 'Q10', units: [''], min: 0.01, max: 100, usual: [1, 5] } as const;

const transition = {
  type: 'object',
  label: 'Transition',
  help: 'A reaction between two states of a kinetic scheme.',
  fields: {
    from: { type: 'name', label: 'From', help: 'The name of a state.' },
    to: { type: 'name', label: 'To', help: 'The name of another.' },
    alpha: { type: 'formula', label: 'α', help: 'The rate from the first to the second, per ms.' },
    beta: { type: 'formula', label: 'β', help: 'The rate back, per ms.' },
  },
} as const satisfies Field;

export const gate = {
  type: 'object',
  label: 'Gate',
  help: 'Give `alpha` and `beta`, or `inf` and `tau`, as formulas in `v` (mV), `ca` (mM), `celsius` and parameters. For a kinetic scheme, give `transitions` and `open`.',
  forms: [
    ['alpha', 'beta'],
    ['inf', 'tau'],
    ['transitions', 'open'],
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
    transitions: {
      type: 'record',
      label: 'Transitions',
      help: 'The reactions of a kinetic scheme, which name its states.',
      entry: transition,
      min: 1,
      max: 64,
      absent: 'one state',
    },
    open: {
      type: 'list',
      label: 'Open states',
      help: 'The states of the scheme that conduct.',
      item: { type: 'name', label: 'State', help: 'The name of a state.' },
      min: 1,
      max: 64,
      absent: 'one state',
    },
    q10: { ...q10, help: 'How many times faster this gate is for each 10 °C.', absent: "the channel's" },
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

export const regions = {
  type: 'list',
  label: 'Regions',
  help: "The names of the cell's regions that have it.",
  item: { type: 'name', label: 'Region', help: 'The name of a region.' },
  min: 1,
  max: 256,
  absent: 'the whole cell',
} as const satisfies Field;

export const channel = {
  type: 'object',
  label: 'Channel',
  help: 'A conductance in series with its reversal potential.',
  forms: [['reversal'], ['nernst']],
  fields: {
    gmax: {
      ...graded,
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
      ...graded,
      label: 'Reversal',
      help: 'The voltage at which its current changes sign.',
      absent: 'from concentrations',
    },
    nernst,
    calcium: { type: 'flag', label: 'Carries calcium', help: 'Its current feeds the calcium pool.', default: false },
    q10: { ...q10, help: 'How many times faster its gates are for each 10 °C.', default: 1 },
    gmaxQ10: {
      ...q10,
      label: 'Conductance Q10',
      help: 'How many times greater `gmax` is for each 10 °C.',
      absent: '1',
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
    regions,
  },
} as const satisfies Field;

const poolFields = {
  rest: { ...concentration, ...graded, label: 'Rest', help: 'The concentration that it decays to.' },
  tau: {
    ...time,
    ...graded,
    label: 'Decay time',
    help: 'The time constant of that decay.',
    min: 1e-6,
    usual: [5, 500],
  },
  depth: { ...length, ...graded, label: 'Depth', help: 'The thickness of the shell.', absent: 'from gain' },
  gain: {
    ...graded,
    label: 'Gain',
    help: 'The rise in mM a ms for each uA/cm2 of inward current, in place of `depth`.',
    units: [''],
    min: 0,
    max: 1e6,
    absent: 'from depth',
  },
  initial: { ...concentration, ...graded, label: 'Initial', help: 'At time 0.', initial: true, absent: 'rest' },
} as const;

export const calcium = {
  type: 'object',
  label: 'Calcium pool',
  help: 'A shell under the membrane, which channels with `calcium` fill. Gates know its concentration as `ca`.',
  absent: 'none',
  forms: [['depth'], ['gain']],
  fields: { ...poolFields, rest: { ...poolFields.rest, default: 5e-5 }, regions },
} as const satisfies Field;

const inherited = { absent: "the cell's" } as const;

/** The values of the pool that a region may have of its own. */
export const regionalCalcium = {
  ...calcium,
  help: "The values of the cell's calcium pool in this region.",
  ...inherited,
  fields: { ...poolFields, rest: { ...poolFields.rest, ...inherited }, tau: { ...poolFields.tau, ...inherited } },
} as const satisfies Field;

const ionFields = {
  reversal: { ...voltage, ...graded, label: 'Reversal', help: "It holds where Nernst's equation does not apply." },
  inside: { ...concentration, ...graded, label: 'Inside', help: 'The concentration in the cell at time 0.' },
  outside: { ...concentration, ...graded, label: 'Outside', help: 'The concentration outside at time 0.' },
} as const;

const ionValues = <const Absent extends string>(absent: Absent) =>
  ({
    reversal: { ...ionFields.reversal, absent },
    inside: { ...ionFields.inside, absent },
    outside: { ...ionFields.outside, absent },
  }) as const;

export const ion = {
  type: 'object',
  label: 'Ion',
  help: 'An ion that NMODL files use, under the name that they give it.',
  fields: {
    ...ionValues("NEURON's default"),
    valence: { ...nernst.fields.valence, absent: 'as the files say' },
    fixed: {
      type: 'flag',
      label: 'Fixed reversal',
      help: 'Keeps `reversal` even where a mechanism uses the concentrations, as `ion_style` can in NEURON.',
      default: false,
    },
  },
} as const satisfies Field;

export const regionalIon = {
  ...ion,
  help: "An ion's values in this region.",
  fields: ionValues("the cell's"),
} as const;

export const nmodlParameter = {
  ...graded,
  label: 'Parameter',
  help: "A bare number is in the file's unit.",
  units: [''],
  min: -1e30,
  max: 1e30,
} as const satisfies Field;

/** Reading the file gives `parameters` a field for each of its own. */
export const nmodlFields = {
  file: { type: 'file', label: 'File', help: 'An NMODL file.' },
  parameters: {
    type: 'record',
    label: 'Parameters',
    help: "Values in place of the file's, by name.",
    entry: nmodlParameter,
    max: 4096,
    default: {},
  },
} as const satisfies Record<string, Field>;

export type CalciumPool = NonNullable<ValueOf<typeof calcium>>;
export type Gate = Omit<ValueOf<typeof gate>, 'q10'>;
export type IonChannel = ValueOf<typeof channel>;
