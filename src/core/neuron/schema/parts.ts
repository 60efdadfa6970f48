/** Limits, units and kinds of key that the parts of the schema share. */
import type { Field } from '../../schema/fields';

export const MAX_CELLS = 20_000_000;
/** In ms. It keeps a squid cell's spikes within 0.005 ms of the exact ones over 100 ms. */
export const LARGEST_STEP = 0.01;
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
  'mM',
  'm/s',
];

export const perCell = { type: 'number', varies: true } as const;
export const voltage = { ...perCell, units: ['mV'], min: -500, max: 500, usual: [-100, 60] } as const;
export const current = { ...perCell, units: ['uA/cm2', 'nA'], min: -1e30, max: 1e30, usual: [-10, 50] } as const;
export const time = { ...perCell, units: ['ms'], min: 0, max: 1e12 } as const;
export const celsius = { type: 'number', units: ['degC'], min: -50, max: 100, default: 6.3 } as const;

export const length = { type: 'number', units: ['um'], min: 1e-3, max: 1e8 } as const;
export const concentration = { ...perCell, units: ['mM'], min: 0, max: 1e6 } as const;
export const conductance = { ...perCell, units: ['nS'], min: 0, max: 1e9, usual: [0, 20] } as const;
export const share = { type: 'number', units: [''], min: 0, max: 1, usual: [0, 1] } as const;

export const target = { type: 'name', label: 'Target', help: 'The name of a population.' } as const;

/** A place on a cell with a morphology. */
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
