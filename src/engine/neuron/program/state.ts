/** Lists the state variables of a lane. Checkpoints store them under these names. */
import type { GatePlan } from '../../../core/mechanism/channels';
import type { SynapsePlan } from '../../../core/mechanism/synapses';
import type { PopulationPlan } from '../../../core/neuron/plan';

export interface StateVariable {
  name: string;
  type: 'float' | 'int';
}

const TIMING_VARIABLES = ['latency', 'lastPart', 'isi_mean', 'isiSquares'];
const SHAPE_VARIABLES = ['peak', 'trough', 'risePart', 'risen', 'shapes', 'spike_peak', 'spike_height', 'spike_width'];
const CLAMP_VARIABLES = ['clamp:least', 'clamp:most', 'clamp:last'];

const onlyIf = (wanted: boolean, names: string[]): string[] => (wanted ? names : []);

export const gatesOf = (population: PopulationPlan): GatePlan[] => population.channels.flatMap(({ gates }) => gates);

/** The variables that a view shows come first in the state. */
export const shownVariables = (population: PopulationPlan): string[] => [
  'v',
  ...gatesOf(population).flatMap(({ name, instant }) => (instant ? [] : [name])),
  ...onlyIf(population.hasPool, ['ca']),
  ...onlyIf(population.clamped, CLAMP_VARIABLES),
];

/** Names the low part of a variable in Kahan summation, which holds what rounding to float32 has taken from it. */
export const lowPartOf = (name: string): string => `low:${name}`;

const synapseVariables = ({ key, kind }: SynapsePlan): string[] => [
  `${key}:g`,
  ...onlyIf(kind === 'exp2', [`${key}:store`]),
];

/** Lists the variables whose change in a step may be lost in rounding. */
const compensatedVariables = (population: PopulationPlan): string[] =>
  onlyIf(population.compensated, [
    'v',
    ...onlyIf(population.hasPool, ['ca']),
    ...gatesOf(population).flatMap(({ name, slow }) => onlyIf(slow, [name])),
    ...population.synapses.flatMap((synapse) => onlyIf(synapse.slow, synapseVariables(synapse))),
  ]);

export function stateVariables(population: PopulationPlan): StateVariable[] {
  const floats = [
    ...shownVariables(population),
    ...compensatedVariables(population).map(lowPartOf),
    ...onlyIf(population.hasPool, ['caBefore']),
    ...population.currents.flatMap(({ name, kind }) => onlyIf(kind === 'noise', [`noise:${name}`])),
    ...population.synapses.flatMap(synapseVariables),
    ...onlyIf(population.clamped && population.coupled, ['inward', 'inflow', 'inflowBefore']),
    ...onlyIf(population.measuresTiming, TIMING_VARIABLES),
    ...onlyIf(population.measuresShape, SHAPE_VARIABLES),
    'before',
    'failed',
  ];
  const ints = [
    'count',
    ...onlyIf(population.measuresTiming, ['lastStep']),
    ...onlyIf(population.measuresShape, ['riseStep']),
  ];
  return [
    ...floats.map((name): StateVariable => ({ name, type: 'float' })),
    ...ints.map((name): StateVariable => ({ name, type: 'int' })),
  ];
}

/** Lists the synapses that projections drive. The n-th reads the input `arrivals/n`. */
export const incomingSynapses = (population: PopulationPlan): PopulationPlan['synapses'] =>
  population.synapses.filter(({ source }) => source === 'projection');

/** Gives a key of all that decides a population's code, so that equal code is built once. */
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
  const variables = probeSets.map(({ variables }) => variables);
  const flags = [compensated, coupled, sendsSpikes, measuresTiming, measuresShape];
  return JSON.stringify([channels, currents, synapses, flags, variables, [...slots.keys()]]);
}
