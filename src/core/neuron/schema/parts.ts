/** The limits, units and keys that the parts of the neuron schema share. */
import { length, share } from '../../mechanism/keys';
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
  'V/m',
  'S/m',
];

export const target = { type: 'name', label: 'Target', help: 'The name of a population.' } as const;

/** The keys that give a location on a cell with a morphology. */
export const site = {
  at: {
    ...share,
    label: 'At',
    help: 'From 0 to 1 along a cable, the trunk of a branched cell, a `branch`, or a NeuroML segment.',
    absent: 'the soma, or 0',
  },
  node: {
    type: 'number',
    label: 'Node',
    help: 'The id of an SWC point or a NeuroML segment, or the number of a node of Ranvier.',
    units: [''],
    min: 0,
    max: 2 ** 53,
    integer: true,
    absent: 'from at',
  },
  branch: {
    type: 'name',
    label: 'Branch',
    help: "A branch of a typed tree, or one of an SWC or Neurolucida file by NEURON's name, such as `apic[36]`.",
    absent: 'the trunk',
  },
} as const satisfies Record<string, Field>;

const coordinate = { ...length, min: -1e8 } as const;

/** Gives the keys of a vector, whose entries have the field `entry`. */
export const vector = <const Entry extends object>(label: string, help: string, entry: Entry) =>
  ({
    type: 'tuple',
    label,
    help: `${help}, as \`[x, y, z]\`.`,
    entries: [
      { ...entry, label: 'x', help: 'A cable or a fibre lies along x.' },
      { ...entry, label: 'y', help: 'Across a cable.' },
      { ...entry, label: 'z', help: 'Across a cable, and out of the screen.' },
    ],
  }) as const;

export const direction = (help: string) =>
  vector('Direction', help, { type: 'number', units: [''], min: -1e9, max: 1e9, usual: [-1, 1] } as const);

export const electrode = {
  type: 'object',
  label: 'Electrode',
  help: 'A point in a uniform medium around the cell.',
  absent: 'inside the cell',
  fields: {
    position: vector('Position', "Its place in the morphology's coordinates", coordinate),
    conductivity: {
      type: 'number',
      label: 'Conductivity',
      help: "The medium's.",
      units: ['S/m'],
      min: 1e-9,
      max: 1e9,
      default: 0.3,
      usual: [0.05, 2],
    },
  },
} as const satisfies Field;

export const MAX_SITES = 100_000;

export const sites = {
  type: 'object',
  label: 'Sites',
  help: 'Many places on each cell, in place of one.',
  absent: 'one',
  forms: [['count', 'region'], ['nodes']],
  fields: {
    count: {
      type: 'number',
      label: 'Count',
      help: 'This many, spread evenly by length.',
      units: [''],
      min: 1,
      max: MAX_SITES,
      integer: true,
      structural: true,
      absent: 'from nodes',
    },
    region: { type: 'name', label: 'Region', help: "The name of one of the cell's regions.", absent: 'the whole cell' },
    nodes: {
      type: 'list',
      label: 'Nodes',
      help: 'One at each of these, as `node` names them.',
      item: { ...site.node, structural: true, absent: undefined },
      min: 1,
      max: MAX_SITES,
      absent: 'from count',
    },
  },
} as const satisfies Field;
