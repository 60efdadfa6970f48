/** The state of a lane. */
import type { GatePlan } from '../../../core/neuron/membrane';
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

export function stateRows(group: Group): StateRow[] {
  const floats = [
    ...shownRows(group),
    ...gatesOf(group).flatMap(({ name, slow }) => onlyIf(slow, [`low:${name}`])),
    ...onlyIf(group.pool, ['low:ca', 'caBefore']),
    ...group.currents.flatMap(({ name, kind }) => onlyIf(kind === 'noise', [`noise:${name}`])),
    ...group.synapses.flatMap(({ key, kind }) => [`${key}:g`, ...onlyIf(kind === 'exp2', [`${key}:store`])]),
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
  const { channels, currents, synapses, coupled, sends, timing, shape, taps, slots } = group;
  const variables = taps.map((tap) => tap.variables);
  return JSON.stringify([channels, currents, synapses, coupled, sends, timing, shape, variables, [...slots.keys()]]);
}
