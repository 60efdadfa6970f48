import { length, perCell } from '../../mechanism/keys';
import { columnsField } from '../../schema/data-file';
import type { Field, ValueOf } from '../../schema/fields';

export const MAX_COMPARTMENTS = 200_000;

export const capacitance = {
  ...perCell,
  label: 'Capacitance',
  help: 'Membrane capacitance per area.',
  units: ['uF/cm2'],
  min: 1e-6,
  max: 1e6,
  usual: [0.2, 3],
} as const;

export const axialResistivity = {
  ...perCell,
  label: 'Axial resistivity',
  help: 'That of the cytoplasm, in a cell with a morphology.',
  units: ['ohm*cm'],
  min: 1e-3,
  max: 1e9,
  usual: [30, 300],
} as const;

export const morphology = {
  type: 'variant',
  label: 'Morphology',
  help: "The cell's shape, which takes the place of `area`.",
  absent: 'one compartment',
  variants: {
    cable: {
      type: 'object',
      label: 'Cable',
      help: 'A cylinder with sealed ends.',
      fields: {
        length: { ...length, label: 'Length', help: 'From end to end.', usual: [100, 5000] },
        diameter: { ...length, label: 'Diameter', help: 'The same all along.', usual: [0.2, 20] },
        compartments: {
          type: 'number',
          label: 'Compartments',
          help: 'How many equal parts it has.',
          units: [''],
          min: 1,
          max: MAX_COMPARTMENTS,
          integer: true,
          structural: true,
          default: 100,
        },
      },
    },
    swc: {
      type: 'object',
      label: 'Reconstruction',
      help: 'A branched cell from an SWC file.',
      fields: {
        file: { type: 'file', label: 'File', help: 'An SWC file.' },
        columns: columnsField('{"parent": "up", "radius": 6}'),
        unit: {
          ...length,
          min: 1e-6,
          structural: true,
          label: 'Unit',
          help: 'The length that 1 stands for in the file, such as "1 nm".',
          absent: 'as the file says, or else 1 um',
        },
        minRadius: {
          ...length,
          structural: true,
          label: 'Least radius',
          help: 'Smaller radii are raised to this.',
          absent: 'zero radii follow their neighbours',
        },
        maxLength: {
          ...length,
          structural: true,
          label: 'Longest compartment',
          help: 'Each branch is cut into equal compartments of at most this length.',
          default: 10,
          usual: [2, 50],
        },
      },
    },
  },
} as const satisfies Field;

const distance = { ...length, min: 0 } as const;

export const region = {
  type: 'object',
  label: 'Region',
  help: 'A part of the cell with values of its own. A later region lies over an earlier one.',
  fields: {
    part: {
      type: 'choice',
      label: 'Part',
      help: 'By SWC type. `dendrites` are the basal and the apical together, and `neurites` all but the soma.',
      options: ['all', 'soma', 'axon', 'basal', 'apical', 'dendrites', 'neurites'],
      default: 'all',
    },
    from: {
      ...distance,
      label: 'From',
      help: "The least distance along the cell from the soma, or a cable's start.",
      absent: '0',
    },
    to: { ...distance, label: 'To', help: 'The greatest such distance.', absent: 'the tips' },
    gmax: {
      type: 'record',
      label: 'Conductances',
      help: "By the name of a channel of the cell. The others keep the cell's value.",
      max: 32,
      default: {},
      entry: { ...perCell, label: 'Conductance', help: 'With every gate open.', units: ['mS/cm2'], min: 0, max: 1e9 },
    },
    capacitance: { ...capacitance, absent: "the cell's" },
    axialResistivity: { ...axialResistivity, absent: "the cell's" },
  },
} as const satisfies Field;

export type Morphology = NonNullable<ValueOf<typeof morphology>>;
export type CellRegion = ValueOf<typeof region>;
