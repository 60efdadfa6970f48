import { commonFields, RECORD_FORMAT_FIELD } from '../../experiment/common-keys';
import type { Scope } from '../../experiment/scope';
import { celsius } from '../../mechanism/keys';
import type { Field, ObjectField, ValueOf } from '../../schema/fields';
import { DEFAULT_UNITS, electrode, site, target } from './parts';
import { population } from './populations';
import { projection } from './projections';
import { stimulus } from './stimuli';

export type { Morphology, CellRegion } from './morphology';
export { DEFAULT_UNITS, MAX_CELLS } from './parts';
export type { Cell, CellMechanism, Population } from './populations';
export type { Connect, Projection } from './projections';
export { isSynaptic, isWaveform, type Stimulus, type SynapticStimulus, type WaveformStimulus } from './stimuli';

const probe = {
  type: 'object',
  label: 'Probe',
  help: 'A recorded trace.',
  fields: {
    target,
    cell: { type: 'indices', label: 'Cell', help: 'An index from 0 or a name, a list of them, or "all".', default: 0 },
    variable: {
      type: 'name',
      label: 'Variable',
      help: '`v`, a gate (`na.m`), a conductance (`na.g`), a current (`na.i`), `ca`, `stimulus`, `clamp`, a variable of a mechanism or a synapse (`NAME.g`), or that of an ion (`cai`, `ek`).',
      default: 'v',
    },
    at: { ...site.at, structural: true },
    node: { ...site.node, structural: true },
    branch: site.branch,
    electrode: {
      ...electrode,
      help: 'Records the extracellular potential (LFP) of all cells of the target at a point.',
    },
  },
} as const satisfies Field;

const moment = { type: 'number', units: ['ms'], min: 0, max: 1e12 } as const;

export const neuronSchema = {
  type: 'object',
  label: 'Experiment',
  help: 'Populations of cells, and the connections between them.',
  fields: {
    model: { type: 'choice', label: 'Model', help: 'What is simulated.', options: ['neuron'] },
    ...commonFields('ms', DEFAULT_UNITS),
    temperature: {
      ...celsius,
      label: 'Temperature',
      help: 'Acts on channels that have a `q10` or `nernst`, and is `celsius` in NMODL files.',
      usual: [0, 37],
    },
    populations: {
      type: 'record',
      label: 'Populations',
      help: 'Named groups of cells.',
      entry: population,
      min: 1,
      max: 64,
    },
    stimuli: {
      type: 'record',
      label: 'Stimuli',
      help: 'Named inputs. Currents with one target add up.',
      entry: stimulus,
      max: 128,
      default: {},
    },
    projections: {
      type: 'record',
      label: 'Projections',
      help: 'Named sets of connections.',
      entry: projection,
      max: 256,
      default: {},
    },
    probes: { type: 'record', label: 'Probes', help: 'Named traces.', entry: probe, max: 256, default: {} },
    record: {
      type: 'object',
      label: 'Recording',
      help: 'What the results hold.',
      default: {},
      fields: {
        spikes: {
          type: 'flag',
          label: 'Spike times',
          help: '`false` keeps the counts and drops the spike times.',
          default: true,
        },
        timing: {
          type: 'flag',
          label: 'Spike timing',
          help: 'Measures first-spike latency, the mean and CV of intervals, and conduction velocity.',
          default: false,
        },
        shape: {
          type: 'flag',
          label: 'Spike shape',
          help: 'Measures the peak, height and width of spikes.',
          default: false,
        },
        connections: {
          type: 'flag',
          label: 'Connections',
          help: 'Writes each connection to connections.csv.',
          default: false,
        },
        weightInterval: {
          ...moment,
          label: 'Weight interval',
          help: 'How often the weights of plastic synapses are written to weights.csv.',
          min: 1e-9,
          structural: true,
          absent: 'at the end',
        },
        format: RECORD_FORMAT_FIELD,
        window: {
          type: 'tuple',
          label: 'Window',
          help: 'The span of time that summary measures cover, as `[from, to]`.',
          absent: 'whole run',
          entries: [
            { ...moment, label: 'From', help: 'Spikes after this time count.' },
            { ...moment, label: 'To', help: 'Spikes up to this time count.' },
          ],
        },
      },
    },
  },
} as const satisfies ObjectField;

export type NeuronSettings = ValueOf<typeof neuronSchema>;
export type NeuronScope = Scope<NeuronSettings>;
export type NeuronProbe = ValueOf<typeof probe>;
