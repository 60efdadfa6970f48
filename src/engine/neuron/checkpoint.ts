/**
 * Splits a state into the chunks of a checkpoint: one for each variable, and one for each projection's pending spikes.
 */
import type { RankShare } from '../../core/neuron/decomposition';
import type { NeuronPlan } from '../../core/neuron/plan';
import type { SavedState } from '../solver';
import type { NeuronSolver, NeuronState, StateArray } from './batch';

/** A part of a state as it is stored, with the populations under the key `groups`. */
export interface NeuronChunk extends Omit<NeuronState, 'populations'> {
  groups: NeuronState['populations'];
}

export async function* chunksOf(solver: NeuronSolver): AsyncGenerator<NeuronChunk> {
  const { step, populations, pending } = await solver.save();
  const empty: NeuronChunk = { step, groups: populations.map(() => new Map<string, StateArray>()), pending: new Map() };
  for (const [i, variables] of populations.entries())
    for (const variable of variables) yield { ...empty, groups: empty.groups.with(i, new Map([variable])) };
  for (const projection of pending) yield { ...empty, pending: new Map([projection]) };
}

export function stateOf(plan: NeuronPlan, saved: SavedState<NeuronChunk>): NeuronState {
  const state: NeuronState = {
    step: saved.step,
    populations: plan.populations.map(() => new Map<string, StateArray>()),
    pending: new Map(),
  };
  for (const { groups, pending } of saved.chunks()) {
    groups.forEach((variables, i) => variables.forEach((values, name) => state.populations[i].set(name, values)));
    pending.forEach((strengths, name) => state.pending.set(name, strengths));
  }
  return state;
}

/** Takes one rank's cells from a whole state. */
export const withinShare = (whole: NeuronState, { plan, origins }: RankShare): NeuronState => ({
  ...whole,
  populations: origins.map(({ population, firstLane }, i) => {
    const end = firstLane + plan.populations[i].lanes;
    return new Map([...whole.populations[population]].map(([name, values]) => [name, values.subarray(firstLane, end)]));
  }),
});
