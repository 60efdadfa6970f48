/** The state of a lane. */
import type { GatePlan } from '../../../core/mechanism/channels';
import type { SynapsePlan } from '../../../core/mechanism/synapses';
import type { Group } from '../../../core/neuron/plan';

export interface StateRow {
  name: string;
  type: 'float' | 'int';
}

const TIMING_ROWS = ['latency', 'lastPart', 'isi_mean', 'isiSquares'];
const SHAPE_ROWS = ['peak', 'trough', 'risePart', 'risen', 'shapes', 'spike_peak', 'spike_height', 'spike_width'];
const CLAMP_ROWS = ['clamp:least', 'clamp:most', 'clamp:last'];

const onlyIf = (wanted: boolean, rows: string[]): string[] => (wanted ? rows : []);

export const gatesOf = (group: Group): GatePlan[] => group.channels.flatMap(({ gates }) => gates);

/** The rows that a view shows come first in the state. */
export const shownRows = (group: Group): string[] => [
  'v',
  ...gatesOf(group).flatMap(({ name, instant }) => (instant ? [] : [name])),
  ...onlyIf(group.pool, ['ca']),
  ...onlyIf(group.clamped, CLAMP_ROWS),
];

/** The row that holds what rounding to float32 has taken from another. */
export const lowRow = (row: string): string => `low:${row}`;

export const synapseRows = ({ key, kind }: SynapsePlan): string[] => [
  `${key}:g`,
  ...onlyIf(kind === 'exp2', [`${key}:store`]),
];

/** The rows whose change in a step may be lost in rounding. */
const compensatedRows = (group: Group): string[] =>
  onlyIf(group.compensated, [
    'v',
    ...onlyIf(group.pool, ['ca']),
    ...gatesOf(group).flatMap(({ name, slow }) => onlyIf(slow, [name])),
    ...group.synapses.flatMap((synapse) => onlyIf(synapse.slow, synapseRows(synapse))),
  ]);

export function stateRows(group: Group): StateRow[] {
  const floats = [
    ...shownRows(group),
    ...compensatedRows(group).map(lowRow),
    ...onlyIf(group.pool, ['caBefore']),
    ...group.currents.flatMap(({ name, kind }) => onlyIf(kind === 'noise', [`noise:${name}`])),
    ...group.synapses.flatMap(synapseRows),
    ...onlyIf(group.clamped && group.coupled, ['inward', 'inflow', 'inflowBefore']),
    ...onlyIf(group.timing, TIMING_ROWS),
    ...onlyIf(group.shape, SHAPE_ROWS),
    'before',
    'failed',
  ];
  const ints = ['count', ...onlyIf(group.timing, ['lastStep']), ...onlyIf(group.shape, ['riseStep'])];
  return [
    ...floats.map((name): StateRow => ({ name, type: 'float' })),
    ...ints.map((name): StateRow => ({ name, type: 'int' })),
  ];
}

/** The synapses that hear of spikes from other cells, in the order of their inboxes. */
export const inboxesOf = (group: Group): Group['synapses'] =>
  group.synapses.filter(({ source }) => source === 'projection');

/** Says what decides a population's code, so that equal code is built once. */
export function structureOf(group: Group): string {
  const { channels, currents, synapses, compensated, coupled, sends, timing, shape, taps, slots } = group;
  const variables = taps.map((tap) => tap.variables);
  const flags = [compensated, coupled, sends, timing, shape];
  return JSON.stringify([channels, currents, synapses, flags, variables, [...slots.keys()]]);
}
