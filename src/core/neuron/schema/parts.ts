/** The limits, units and keys that the parts of the neuron schema share. */
import { share } from '../../mechanism/keys';
import type { Field } from '../../schema/fields';

export const MAX_CELLS = 20_000_000;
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
  'mM',
  'm/s',
];

export const target = { type: 'name', label: 'Target', help: 'The name of a population.' } as const;

/** The keys that give a location on a cell with a morphology. */
export const site = {
  at: {
    ...share,
    label: 'At',
    help: 'From 0 to 1 along a cable, or along the trunk of a reconstructed cell.',
    absent: 'the soma, or 0',
  },
  node: {
    type: 'number',
    label: 'Node',
    help: 'The id of a point of the SWC file, in place of `at`.',
    units: [''],
    min: 0,
    max: 2 ** 53,
    integer: true,
    absent: 'from at',
  },
} as const satisfies Record<string, Field>;
