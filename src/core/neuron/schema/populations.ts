import { length, perCell, voltage } from '../../mechanism/keys';
import { calcium, channel, ion, nmodlFields, regions } from '../../mechanism/schema';
import type { Field, ValueOf } from '../../schema/fields';
import { PRESETS } from '../presets';
import { axialResistivity, capacitance, MAX_CHANNELS, morphology, region } from './morphology';
import { MAX_CELLS, site } from './parts';

const mechanism = {
  type: 'object',
  label: 'Mechanism',
  help: 'A density mechanism or a point process from an NMODL file. Only a point process has a place.',
  fields: { ...nmodlFields, regions, ...site },
} as const satisfies Field;

const cell = {
  type: 'object',
  label: 'Cell',
  help: "A preset's name, or an object that is merged over its `preset` or `file` key by key.",
  presets: PRESETS,
  fields: {
    preset: {
      type: 'choice',
      label: 'Preset',
      help: 'The cell to start from.',
      options: Object.keys(PRESETS),
      absent: 'none',
    },
    file: { type: 'file', label: 'NeuroML file', help: 'A NeuroML 2 cell to start from.', absent: 'none' },
    id: { type: 'name', label: 'Id', help: 'That of the cell in the NeuroML file.', absent: 'the only cell' },
    include: {
      type: 'list',
      label: 'Include',
      help: "More NeuroML files, which define what the cell's own file uses and does not include.",
      item: { type: 'file', label: 'File', help: 'A NeuroML 2 file.' },
      min: 1,
      max: 64,
      absent: 'none',
    },
    area: {
      ...perCell,
      label: 'Area',
      help: 'Turns a current in nA into a density.',
      units: ['um2'],
      min: 1e-3,
      max: 1e12,
      default: 1000,
    },
    capacitance: { ...capacitance, default: 1 },
    v0: { ...voltage, label: 'Initial voltage', help: 'The voltage at time 0.', default: -65, initial: true },
    threshold: {
      ...voltage,
      label: 'Spike threshold',
      help: 'A spike is an upward crossing of this voltage.',
      default: 0,
    },
    channels: {
      type: 'record',
      label: 'Channels',
      help: 'The conductances of the membrane.',
      entry: channel,
      max: MAX_CHANNELS,
      default: {},
    },
    mechanisms: {
      type: 'record',
      label: 'Mechanisms',
      help: 'NMODL files, which work beside `channels`.',
      entry: mechanism,
      max: MAX_CHANNELS,
      default: {},
    },
    ions: {
      type: 'record',
      label: 'Ions',
      help: 'The ions that the mechanisms use, such as `na`, `k` and `ca`.',
      entry: ion,
      max: MAX_CHANNELS,
      default: {},
    },
    calcium,
    morphology,
    axialResistivity: { ...axialResistivity, default: 100 },
    spikeAt: { ...site.at, label: 'Spikes at', help: 'Where spikes are detected, as `at` in a probe.' },
    regions: {
      type: 'record',
      label: 'Regions',
      help: 'Named parts of a morphology.',
      entry: region,
      max: 256,
      default: {},
    },
  },
} as const satisfies Field;

const layout = {
  type: 'object',
  label: 'Layout',
  help: 'Where the cells stand, for connections by distance and for the view.',
  absent: 'a grid, 20 um apart',
  fields: {
    kind: {
      type: 'choice',
      label: 'Kind',
      help: '`grid` is a square and `scatter` fills a cube at random.',
      options: ['line', 'ring', 'grid', 'cube', 'scatter'],
      default: 'grid',
    },
    spacing: { ...length, label: 'Spacing', help: 'From a cell to the next.', default: 20, usual: [5, 200] },
    center: {
      type: 'tuple',
      label: 'Centre',
      help: 'The middle of the population, as `[x, y, z]`.',
      default: [0, 0, 0],
      entries: [
        { ...length, min: -1e8, label: 'x', help: 'Along a line, or a row.' },
        { ...length, min: -1e8, label: 'y', help: 'From row to row.' },
        { ...length, min: -1e8, label: 'z', help: 'From layer to layer.' },
      ],
    },
  },
} as const satisfies Field;

export const population = {
  type: 'object',
  label: 'Population',
  help: 'Cells of one kind.',
  fields: {
    size: {
      type: 'number',
      label: 'Cells',
      help: 'How many cells.',
      units: [''],
      min: 1,
      max: MAX_CELLS,
      integer: true,
      structural: true,
      default: 1,
    },
    names: {
      type: 'list',
      label: 'Names',
      help: 'A name for each cell. They set `size`.',
      item: { type: 'name', label: 'Name', help: 'The name of a cell.' },
      min: 1,
      max: 1_000_000,
      absent: 'numbered from 0',
    },
    namesFrom: { type: 'file', label: 'Names from', help: 'An edge list whose cells these are.', absent: 'none' },
    layout,
    cell,
  },
} as const satisfies Field;

export type Population = ValueOf<typeof population>;
export type Cell = Population['cell'];
export type CellMechanism = ValueOf<typeof mechanism>;
