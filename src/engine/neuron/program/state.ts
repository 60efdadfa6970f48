/** The state of a lane. */
import type { GatePlan } from '../../../core/mechanism/channels';
import type { SynapsePlan } from '../../../core/mechanism/synapses';
import type { PopulationPlan } from '../../../core/neuron/plan';

export interface StateRow {
  name: string;
  type: 'float' | 'int';
}

const TIMING_ROWS = ['latency', 'lastPart', 'isi_mean', 'isiSquares'];
const SHAPE_ROWS = ['peak', 'trough', 'risePart', 'risen', 'shapes', 'spike_peak', 'spike_height', 'spike_width'];
const CLAMP_ROWS = ['clamp:least', 'clamp:most', 'clamp:last'];

const onlyIf = (wanted: boolean, rows: string[]): string[] => (wanted ? rows : []);

export const gatesOf = (population: PopulationPlan): GatePlan[] => population.channels.flatMap(({ gates }) => gates);

/** The rows that a view shows come first in the state. */
export const shownRows = (population: PopulationPlan): string[] => [
  'v',
  ...gatesOf(population).flatMap(({ name, instant }) => (instant ? [] : [name])),
  ...onlyIf(population.hasPool, ['ca']),
  ...onlyIf(population.clamped, CLAMP_ROWS),
];

/** The row that holds what rounding to float32 has taken from another. */
export const lowRow = (row: string): string => `low:${row}`;

export const synapseRows = ({ key, kind }: SynapsePlan): string[] => [
  `${key}:g`,
  ...onlyIf(kind === 'exp2', [`${key}:store`]),
];

/** The rows whose change in a step may be lost in rounding. */
const compensatedRows = (population: PopulationPlan): string[] =>
  onlyIf(population.compensated, [
    'v',
    ...onlyIf(population.hasPool, ['ca']),
    ...gatesOf(population).flatMap(({ name, slow }) => onlyIf(slow, [name])),
    ...population.synapses.flatMap((synapse) => onlyIf(synapse.slow, synapseRows(synapse))),
  ]);

export function stateRows(population: PopulationPlan): StateRow[] {
  const floats = [
    ...shownRows(population),
    ...compensatedRows(population).map(lowRow),
    ...onlyIf(population.hasPool, ['caBefore']),
    ...population.currents.flatMap(({ name, kind }) => onlyIf(kind === 'noise', [`noise:${name}`])),
    ...population.synapses.flatMap(synapseRows),
    ...onlyIf(population.clamped && population.coupled, ['inward', 'inflow', 'inflowBefore']),
    ...onlyIf(population.measuresTiming, TIMING_ROWS),
    ...onlyIf(population.measuresShape, SHAPE_ROWS),
    'before',
    'failed',
  ];
  const ints = [
    'count',
    ...onlyIf(population.measuresTiming, ['lastStep']),
    ...onlyIf(population.measuresShape, ['riseStep']),
  ];
  return [
    ...floats.map((name): StateRow => ({ name, type: 'float' })),
    ...ints.map((name): StateRow => ({ name, type: 'int' })),
  ];
}

/** The synapses that hear of spikes from other cells, in the order of their inboxes. */
export const inboxesOf = (population: PopulationPlan): PopulationPlan['synapses'] =>
  population.synapses.filter(({ source }) => source === 'projection');

/** Says what decides a population's code, so that equal code is built once. */
export function structureOf(population: PopulationPlan): string {
  const {
    channels,
    currents,
    synapses,
    compensated,
    coupled,
    sendsSpikes,
    measuresTiming,
    measuresShape,
    probeSets,
    slots,
  } = population;
  const variables = probeSets.map((tap) => tap.variables);
  const flags = [compensated, coupled, sendsSpikes, measuresTiming, measuresShape];
  return JSON.stringify([channels, currents, synapses, flags, variables, [...slots.keys()]]);
}
