import { graded, length, share, voltage } from '../../mechanism/keys';
import { nmodlFields, regionalCalcium, regionalIon } from '../../mechanism/schema';
import { columnsField } from '../../schema/data-file';
import type { Field, ValueOf } from '../../schema/fields';
import { direction } from './parts';

export const MAX_COMPARTMENTS = 200_000;
/** The most channels of a cell, and the most mechanisms. */
export const MAX_CHANNELS = 64;

export const capacitance = {
  ...graded,
  label: 'Capacitance',
  help: 'Membrane capacitance per area.',
  units: ['uF/cm2'],
  min: 1e-6,
  max: 1e6,
  usual: [0.2, 3],
} as const;

export const axialResistivity = {
  ...graded,
  label: 'Axial resistivity',
  help: 'That of the cytoplasm, in a cell with a morphology.',
  units: ['ohm*cm'],
  min: 1e-3,
  max: 1e9,
  usual: [30, 300],
} as const;

const count = { type: 'number', units: [''], min: 1, max: MAX_COMPARTMENTS, integer: true, structural: true } as const;
const size = { ...length, structural: true } as const;

const subdivide = {
  ...count,
  label: 'Subdivide',
  help: 'Cuts each compartment into this many.',
  max: 1000,
  absent: '1',
} as const;

const division = {
  maxLength: {
    ...size,
    label: 'Longest compartment',
    help: 'Each branch is cut into equal compartments of at most this length.',
    absent: 'by the length constant',
    usual: [2, 50],
  },
  subdivide,
} as const;

const reconstruction = {
  minRadius: {
    ...size,
    label: 'Least radius',
    help: 'Smaller radii are raised to this.',
    absent: 'zero radii follow their neighbours',
  },
  stubAxon: {
    ...size,
    label: 'Stub axon',
    help: "Replaces the axon by a cylinder of this length and 1 um across. The Allen Institute's cells have 60 um.",
    absent: "the file's axon",
  },
  ...division,
} as const;

const branch = {
  type: 'object',
  label: 'Branch',
  help: 'A cylinder, or a truncated cone.',
  fields: {
    length: { ...size, label: 'Length', help: 'From end to end.', usual: [10, 1000] },
    diameter: { ...size, label: 'Diameter', help: 'At its start.', usual: [0.2, 20] },
    endDiameter: { ...size, label: 'End diameter', help: 'At its end.', absent: 'as at its start' },
    parent: { type: 'name', label: 'Parent', help: 'The branch that it starts from.', absent: 'the root' },
    at: { ...share, structural: true, label: 'At', help: 'Where it starts on its parent, from 0 to 1.', default: 1 },
    part: {
      type: 'choice',
      label: 'Part',
      help: 'The part of the cell that regions know it as.',
      options: ['soma', 'axon', 'basal', 'apical'],
      default: 'basal',
    },
    compartments: { ...count, label: 'Compartments', help: 'How many equal parts it has.', absent: "the tree's rule" },
    direction: { ...direction('The way that it points'), absent: 'fanned out' },
  },
} as const satisfies Field;

const byDiameter = { ...length, absent: 'by the diameter' } as const;

const myelinated = {
  type: 'object',
  label: 'Myelinated fibre',
  help: "McIntyre, Richardson and Grill's double cable, along x. Regions know its groups `node`, `mysa`, `flut` and `stin`.",
  fields: {
    diameter: { ...length, label: 'Diameter', help: 'Outside the myelin.', default: 10, usual: [5.7, 16] },
    nodes: { ...count, label: 'Nodes', help: 'How many nodes of Ranvier it has.', min: 2, max: 2001, default: 21 },
    spacing: { ...byDiameter, label: 'Node spacing', help: 'From a node to the next.' },
    axonDiameter: { ...byDiameter, label: 'Axon diameter', help: 'Under the myelin.' },
    nodeDiameter: { ...byDiameter, label: 'Node diameter', help: 'At a node, and where the myelin attaches.' },
    paranodeLength: { ...byDiameter, label: 'Paranode length', help: 'The length of each `flut`.' },
    lamellae: {
      type: 'number',
      label: 'Lamellae',
      help: 'The turns of myelin, each of two membranes.',
      units: [''],
      min: 1e-3,
      max: 1e4,
      absent: 'by the diameter',
    },
    subdivide,
  },
} as const satisfies Field;

export const morphology = {
  type: 'variant',
  label: 'Morphology',
  help: "The cell's shape, which takes the place of `area`.",
  absent: 'one compartment',
  variants: {
    cable: {
      type: 'object',
      label: 'Cable',
      help: 'A cylinder with sealed ends, along x from the origin.',
      fields: {
        length: { ...length, label: 'Length', help: 'From end to end.', usual: [100, 5000] },
        diameter: { ...length, label: 'Diameter', help: 'The same all along.', usual: [0.2, 20] },
        compartments: {
          ...count,
          label: 'Compartments',
          help: 'How many equal parts it has.',
          absent: '100, or more by the length constant',
        },
      },
    },
    tree: {
      type: 'object',
      label: 'Typed tree',
      help: 'Named cylinders. Regions know each as a group.',
      fields: {
        branches: {
          type: 'record',
          label: 'Branches',
          help: 'All but one have a parent.',
          entry: branch,
          min: 1,
          max: 4096,
        },
        ...division,
      },
    },
    swc: {
      type: 'object',
      label: 'SWC file',
      help: 'A branched cell from an SWC file.',
      fields: {
        file: { type: 'file', label: 'File', help: 'An SWC file.' },
        columns: columnsField('{"parent": "up", "radius": 6}'),
        unit: {
          ...size,
          min: 1e-6,
          label: 'Unit',
          help: 'The length that 1 stands for in the file, such as "1 nm".',
          absent: 'as the file says, or else 1 um',
        },
        ...reconstruction,
      },
    },
    neurolucida: {
      type: 'object',
      label: 'Neurolucida file',
      help: "A branched cell from Neurolucida's text format.",
      fields: { file: { type: 'file', label: 'File', help: 'An .asc file.' }, ...reconstruction },
    },
    neuroml: {
      type: 'object',
      label: 'NeuroML file',
      help: 'The segments of a NeuroML cell. Regions know its segment groups.',
      fields: {
        document: { type: 'file', label: 'File', help: 'A NeuroML 2 file.' },
        id: { type: 'name', label: 'Id', help: 'That of the cell.', absent: 'the only cell' },
        ...division,
        maxLength: { ...division.maxLength, absent: "the file's divisions" },
      },
    },
    myelinated,
  },
} as const satisfies Field;

const distance = { ...length, min: 0 } as const;

const overrides = (label: string, help: string) =>
  ({ type: 'record', label, help, max: MAX_CHANNELS, absent: "the cell's" }) as const;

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
    type: {
      ...count,
      label: 'SWC type',
      help: 'Only the points of this type.',
      min: -1e9,
      max: 1e9,
      absent: 'any',
    },
    group: {
      type: 'name',
      label: 'Group',
      help: 'Only this branch of a typed tree, segment group of a NeuroML cell, or part of a fibre.',
      absent: 'any',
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
      max: MAX_CHANNELS,
      default: {},
      entry: { ...graded, label: 'Conductance', help: 'With every gate open.', units: ['mS/cm2'], min: 0, max: 1e9 },
    },
    reversal: {
      ...overrides('Reversals', 'By the name of a channel of the cell.'),
      entry: { ...voltage, ...graded, label: 'Reversal', help: 'The voltage at which its current changes sign.' },
    },
    mechanisms: {
      ...overrides('Mechanisms', 'The parameters of each mechanism of the cell, by its name.'),
      entry: { ...nmodlFields.parameters, label: 'Mechanism', default: undefined },
    },
    ions: { ...overrides('Ions', 'By the name of the ion.'), entry: regionalIon },
    calcium: regionalCalcium,
    capacitance: { ...capacitance, absent: "the cell's" },
    axialResistivity: { ...axialResistivity, absent: "the cell's" },
  },
} as const satisfies Field;

export type Morphology = NonNullable<ValueOf<typeof morphology>>;
export type CellRegion = ValueOf<typeof region>;
