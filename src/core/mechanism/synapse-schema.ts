/** The keys of synapses. */
import type { Field, ValueOf } from '../schema/fields';
import { concentration, conductance, share, time, voltage } from './keys';
import { gate, nmodlFields } from './schema';

const decay = { ...time, label: 'Decay time', min: 1e-6, usual: [1, 50] } as const;
const memory = { ...decay, usual: [10, 1000] } as const;
const fraction = { ...share, varies: true } as const;

const shortTerm = {
  type: 'object',
  label: 'Short-term plasticity',
  help: "Tsodyks and Markram's depression and facilitation. A spike uses the share `u` of the resources `r`, and acts with `weight`·u·r.",
  absent: 'none',
  fields: {
    use: { ...fraction, label: 'Use', help: 'The share that a spike uses after a long rest.', default: 0.5 },
    recovery: { ...memory, label: 'Recovery', help: 'The time constant with which resources return.', default: 800 },
    facilitation: {
      ...memory,
      label: 'Facilitation',
      help: 'The time constant with which `u` falls back.',
      absent: 'none',
    },
  },
} as const satisfies Field;

const plasticity = {
  type: 'object',
  label: 'Spike-timing plasticity',
  help: "Song, Miller and Abbott's rule. Each connection's weight starts at `weight`, and is written to weights.csv.",
  absent: 'none',
  fields: {
    max: { ...conductance, label: 'Greatest weight', help: 'Weights stay between 0 and this.' },
    potentiation: {
      ...fraction,
      label: 'Potentiation',
      help: 'The gain, as a share of `max`, when the target fires just after a spike arrives.',
      default: 0.005,
      usual: [0, 0.05],
    },
    depression: {
      ...fraction,
      label: 'Depression',
      help: 'The loss, as a share of `max`, when a spike arrives just after the target has fired.',
      default: 0.00525,
      usual: [0, 0.05],
    },
    potentiationTime: {
      ...decay,
      label: 'Potentiation time',
      help: 'The gain falls e-fold over this delay.',
      default: 20,
    },
    depressionTime: { ...decay, label: 'Depression time', help: 'The loss falls e-fold over this delay.', default: 20 },
  },
} as const satisfies Field;

const reversal = { ...voltage, label: 'Reversal', help: 'About 0 mV excites, and −75 mV inhibits.' } as const;
const tau = { ...decay, help: 'The time constant of the decay.' } as const;
const rise = { ...decay, label: 'Rise time', help: 'The time constant of the rise.', usual: [0.1, 5] } as const;
const chemical = {
  initial: {
    ...conductance,
    label: 'Initial',
    help: "Each target's conductance at time 0.",
    initial: true,
    default: 0,
  },
  shortTerm,
  plasticity,
} as const;

const exponentialSynapses = {
  exp: {
    type: 'object',
    label: 'Exponential',
    help: 'The conductance jumps by `weight`, and decays.',
    fields: { tau, reversal, ...chemical },
  },
  exp2: {
    type: 'object',
    label: 'Double exponential',
    help: 'A difference of two exponentials that peaks at `weight`. Equal times give an alpha function.',
    fields: { rise, tau, reversal, ...chemical },
  },
  nmda: {
    type: 'object',
    label: 'NMDA',
    help: "A double exponential, times Jahr and Stevens's 1 / (1 + magnesium / blockConcentration · exp(−v / blockSlope)).",
    fields: {
      rise: { ...rise, default: 2 },
      tau: { ...tau, default: 100, usual: [20, 200] },
      reversal: { ...reversal, default: 0 },
      magnesium: { ...concentration, label: 'Magnesium', help: 'In the bath.', default: 1, usual: [0, 3] },
      blockConcentration: {
        ...concentration,
        label: 'Half block',
        help: 'The magnesium that blocks half of the channels at 0 mV.',
        min: 1e-9,
        default: 3.57,
      },
      blockSlope: {
        ...voltage,
        label: 'Block slope',
        help: 'The block weakens e-fold over this voltage.',
        min: 1,
        default: 16.13,
        usual: [5, 30],
      },
      ...chemical,
    },
  },
} as const;

/** The synapses that spikes drive. */
export const spikingSynapses = {
  ...exponentialSynapses,
  nmodl: {
    type: 'object',
    label: 'From NMODL',
    help: 'A point process. `weight` is converted to the unit of its NET_RECEIVE. With a POINTER instead, it multiplies the current.',
    fields: {
      ...nmodlFields,
      presynaptic: {
        type: 'name',
        label: 'Presynaptic voltage',
        help: "The name of the file's POINTER, to say that it stands for the source's voltage.",
        absent: 'no POINTER',
      },
    },
  },
} as const;

/** A synapse has no temperature of its own, so its gate has no Q10. */
const gateFields = Object.fromEntries(Object.entries(gate.fields).filter(([key]) => key !== 'q10')) as Omit<
  typeof gate.fields,
  'q10'
>;

export const gradedSynapse = {
  type: 'object',
  label: 'Graded',
  help: "The conductance is `weight` times a gate, which the source's voltage drives. It needs no spikes.",
  fields: {
    reversal,
    gate: {
      ...gate,
      help: "A gate as in a channel, whose `v` is the source's voltage.",
      fields: gateFields,
      default: { inf: '1/(1+exp(-(v+35)/5))', tau: 5 },
    },
  },
} as const satisfies Field;

export type ExponentialSynapse = ValueOf<{ variants: typeof exponentialSynapses }>;
export type GradedSynapse = ValueOf<{ variants: { graded: typeof gradedSynapse } }>;
export type ChemicalSynapse = ValueOf<{ variants: typeof spikingSynapses }> | GradedSynapse;
