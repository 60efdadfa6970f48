import { conductance, length, share, time } from '../../mechanism/keys';
import { gradedSynapse, spikingSynapses } from '../../mechanism/synapse-schema';
import { columnsField } from '../../schema/data-file';
import type { Field, ValueOf } from '../../schema/fields';
import { site, sites } from './parts';

const self = { type: 'flag', label: 'To itself', help: 'A cell may connect to itself.', default: false } as const;
const probability = { ...share, label: 'Probability' } as const;

const connect = {
  type: 'variant',
  label: 'Connect',
  help: 'Which cells are joined.',
  variants: {
    all: { type: 'object', label: 'All', help: 'Each source to each target.', fields: { self } },
    oneToOne: { type: 'object', label: 'One to one', help: 'Each source to the target of its own index.', fields: {} },
    random: {
      type: 'object',
      label: 'By probability',
      help: 'Each pair by a draw of its own.',
      fields: { probability: { ...probability, help: 'The chance that a pair is joined.' }, self },
    },
    distance: {
      type: 'object',
      label: 'By distance',
      help: 'With a chance that falls with the distance d between the cells.',
      fields: {
        range: { ...length, label: 'Range', help: 'The distance r of the profile.', usual: [10, 500] },
        profile: {
          type: 'choice',
          label: 'Profile',
          help: '`within` is 1 up to r, `gaussian` is exp(−d²/2r²), and `exponential` is exp(−d/r).',
          options: ['within', 'gaussian', 'exponential'],
          default: 'within',
        },
        probability: { ...probability, help: 'The chance at no distance.', default: 1 },
        self,
      },
    },
    edges: {
      type: 'object',
      label: 'Edge list',
      help: 'The rows of a table. Its weights multiply `weight`.',
      fields: {
        file: {
          type: 'file',
          label: 'File',
          help: 'A CSV file of source, target, and maybe weight, type and delay, or a NeuroML network.',
        },
        columns: columnsField('{"source": "a", "target": "b", "delay (s)": 4}'),
        type: {
          type: 'name',
          label: 'Type',
          help: 'Only the rows of this type.',
          absent: 'those that suit the synapse',
        },
      },
    },
  },
} as const satisfies Field;

export const projection = {
  type: 'object',
  label: 'Projection',
  help: 'Synapses of one kind, from one population to another or to itself.',
  fields: {
    from: { type: 'name', label: 'From', help: 'The population of the sources.' },
    to: { type: 'name', label: 'To', help: 'The population of the targets.' },
    connect,
    synapse: {
      type: 'variant',
      label: 'Synapse',
      help: 'What a connection does.',
      variants: {
        ...spikingSynapses,
        graded: gradedSynapse,
        gap: {
          type: 'object',
          label: 'Gap junction',
          help: 'It conducts both ways, and stands once for a pair.',
          fields: { fromAt: { ...site.at, label: 'From at', help: 'Its place on the source, as `at`.' } },
        },
      },
    },
    weight: { ...conductance, label: 'Weight', help: 'The conductance of one connection.' },
    delay: { ...time, label: 'Delay', help: 'From a spike to its effect.', max: 1e6, default: 0, usual: [0, 10] },
    speed: {
      type: 'number',
      label: 'Speed',
      help: 'Adds distance / speed to each delay.',
      units: ['m/s'],
      min: 1e-6,
      max: 1e6,
      absent: 'instant',
    },
    ...site,
    sites,
  },
} as const satisfies Field;

export type Projection = ValueOf<typeof projection>;
export type Connect = Projection['connect'];
