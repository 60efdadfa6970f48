/**
 * Splits a state into the chunks of a checkpoint: one for each variable, and one for each projection's pending spikes.
 */
import type { RankShare } from '../../core/neuron/decomposition';
import type { NeuronPlan } from '../../core/neuron/plan';
import type { SavedState } from '../solver';
import type { NeuronSolver, NeuronState, StateArray } from './batch';

/**
 * A part of a state as it is stored. `groups` has the variables of each population, by cell and compartment, and then those
 * of each zone of connections. So a checkpoint does not depend on how cells are divided into zones.
 */
export interface NeuronChunk extends Omit<NeuronState, 'zones'> {
  groups: NeuronState['zones'];
}

/** Lists the zones of each stored group. */
const groupsOf = ({ populations, zones }: NeuronPlan): number[][] => [
  ...populations.map(({ zoneOf }) => [...new Set(zoneOf)]),
  ...zones.flatMap(({ connections }, zone) => (connections ? [[zone]] : [])),
];

/** Gives the lanes of a zone's stored group, and where each of the zone's own lies among them. */
function placeInGroup({ zones, populations }: NeuronPlan, zone: number) {
  const { population, members, lanes } = zones[zone];
  const { compartments } = populations[population];
  if (members.length === 0 || compartments === 1) return undefined;
  const laneOf = (lane: number): number =>
    Math.floor(lane / members.length) * compartments + members[lane % members.length];
  return { length: (lanes / members.length) * compartments, laneOf };
}

export async function* chunksOf(solver: NeuronSolver, plan: NeuronPlan): AsyncGenerator<NeuronChunk> {
  const { step, zones, pending } = await solver.save();
  const groups = groupsOf(plan);
  const empty: NeuronChunk = { step, groups: groups.map(() => new Map<string, StateArray>()), pending: new Map() };
  for (const [i, group] of groups.entries()) {
    for (const name of new Set(group.flatMap((zone) => [...zones[zone].keys()]))) {
      let stored: StateArray | undefined;
      for (const zone of group) {
        const values = zones[zone].get(name);
        const place = placeInGroup(plan, zone);
        if (!values) continue;
        const whole = place
          ? (stored ?? new (values.constructor as new (length: number) => StateArray)(place.length))
          : values;
        if (place) values.forEach((value, lane) => (whole[place.laneOf(lane)] = value));
        stored = whole;
      }
      if (stored) yield { ...empty, groups: empty.groups.with(i, new Map([[name, stored]])) };
    }
  }
  for (const projection of pending) yield { ...empty, pending: new Map([projection]) };
}

export function stateOf(plan: NeuronPlan, saved: SavedState<NeuronChunk>): NeuronState {
  const state: NeuronState = {
    step: saved.step,
    zones: plan.zones.map(() => new Map<string, StateArray>()),
    pending: new Map(),
  };
  const zonesOfGroups = groupsOf(plan);
  for (const { groups, pending } of saved.chunks()) {
    groups.forEach((variables, i) => {
      for (const [name, values] of variables) {
        for (const zone of zonesOfGroups[i]) {
          const place = placeInGroup(plan, zone);
          const own = place && values.slice(0, plan.zones[zone].lanes).map((_, lane) => values[place.laneOf(lane)]);
          state.zones[zone].set(name, own ?? values);
        }
      }
    });
    pending.forEach((strengths, name) => state.pending.set(name, strengths));
  }
  return state;
}

/** Takes one rank's cells from a whole state. */
export const withinShare = (whole: NeuronState, { plan, origins }: RankShare): NeuronState => ({
  ...whole,
  zones: origins.map(({ zone, firstLane }, i) => {
    const end = firstLane + plan.zones[i].lanes;
    return new Map([...whole.zones[zone]].map(([name, values]) => [name, values.subarray(firstLane, end)]));
  }),
});
