/** Lists the state variables of a lane. Checkpoints store them under these names. */
import type { ZoneMechanism, ZonePlan } from '../../../core/neuron/zone-plan';

export interface StateVariable {
  name: string;
  type: 'float' | 'int';
}

const TIMING_VARIABLES = ['latency', 'lastPart', 'isi_mean', 'isiSquares'];
const SHAPE_VARIABLES = ['peak', 'trough', 'risePart', 'risen', 'shapes', 'spike_peak', 'spike_height', 'spike_width'];
const CLAMP_VARIABLES = ['clamp:least', 'clamp:most', 'clamp:last'];

const onlyIf = (wanted: unknown, names: string[]): string[] => (wanted ? names : []);

const statesOf = ({ mechanisms }: ZonePlan, shown: boolean): string[] =>
  mechanisms.flatMap(({ states, prefixes }) =>
    states.flatMap((state) => onlyIf(state.shown === shown, [prefixes.states + state.name])),
  );

/** The variables that a view shows come first in the state. */
export const shownVariables = (zone: ZonePlan): string[] =>
  onlyIf(!zone.connections, ['v', ...statesOf(zone, true), ...onlyIf(zone.clamped, CLAMP_VARIABLES)]);

/** Names the low part of a variable in Kahan summation, which holds what rounding to float32 has taken from it. */
export const lowPartOf = (name: string): string => `low:${name}`;

/** Lists the variables whose change in a step may be lost in rounding. */
const compensatedVariables = ({ compensated, connections, mechanisms }: ZonePlan): string[] =>
  onlyIf(compensated, [
    ...onlyIf(!connections, ['v']),
    ...mechanisms.flatMap(({ slow, prefixes }) => slow.map((name) => prefixes.states + name)),
  ]);

/** A synapse that is not linear takes one spike a step, and queues the rest. */
const driveVariables = ({ drive, event }: ZoneMechanism): string[] =>
  drive
    ? [...onlyIf(drive.source === 'spikes', [`${drive.key}:@cursor`]), ...onlyIf(event, [`${drive.key}:@queued`])]
    : [];

export function stateVariables(zone: ZonePlan): StateVariable[] {
  const floats = [
    ...shownVariables(zone),
    ...compensatedVariables(zone).map(lowPartOf),
    ...statesOf(zone, false),
    ...zone.mechanisms.flatMap(driveVariables),
    ...zone.currents.flatMap(({ name, kind }) => onlyIf(kind === 'noise', [`noise:${name}`])),
    ...onlyIf(zone.clamped && zone.coupled, ['inward', 'inflow', 'inflowBefore']),
    ...onlyIf(zone.sheathed, ['myelin', 'myelinBefore']),
    ...onlyIf(zone.measuresTiming, TIMING_VARIABLES),
    ...onlyIf(zone.measuresShape, SHAPE_VARIABLES),
    'before',
    ...(zone.connections ? ['v', 'peer', 'peerBefore'] : ['failed']),
  ];
  const ints = [
    ...onlyIf(!zone.connections, ['count']),
    ...onlyIf(zone.measuresTiming, ['lastStep']),
    ...onlyIf(zone.measuresShape, ['riseStep']),
  ];
  return [
    ...floats.map((name): StateVariable => ({ name, type: 'float' })),
    ...ints.map((name): StateVariable => ({ name, type: 'int' })),
  ];
}

export const mechanismStates = ({ mechanisms }: ZonePlan): number =>
  mechanisms.reduce((sum, { states }) => sum + states.length, 0);

/** Lists what projections drive in a zone. The n-th reads the input `arrivals/n`. */
export const incomingSynapses = ({ mechanisms }: ZonePlan): NonNullable<ZoneMechanism['drive']>[] =>
  mechanisms.flatMap(({ drive }) => (drive?.source === 'projection' ? drive : []));

/** Gives a key of all that decides a zone's code, so that equal code is built once. */
export function structureOf(zone: ZonePlan): string {
  const { currents, compensated, coupled, hasAttachments, detectsSpikes, sendsSpikes, measuresTiming, measuresShape } =
    zone;
  const mechanisms = zone.mechanisms.map(({ key, prefixes, slow, drive }) => [key, prefixes, slow, drive]);
  const variables = zone.probeSets.map((set) => set.variables);
  const flags = [compensated, coupled, hasAttachments, detectsSpikes, sendsSpikes, measuresTiming, measuresShape];
  return JSON.stringify([mechanisms, currents, flags, variables, [...zone.slots.keys()]]);
}
