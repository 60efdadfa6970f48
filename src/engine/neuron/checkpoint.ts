/** A state in the pieces of a checkpoint: one for each row, and one for each link's spikes on their way. */
import type { RankShare } from '../../core/neuron/decomposition';
import type { NeuronPlan } from '../../core/neuron/plan';
import type { SavedState } from '../solver';
import type { NeuronSolver, NeuronState, Row } from './batch';

export async function* piecesOf(solver: NeuronSolver): AsyncGenerator<NeuronState> {
  const { step, groups, pending } = await solver.save();
  const empty = (): NeuronState => ({ step, groups: groups.map(() => new Map<string, Row>()), pending: new Map() });
  for (const [i, rows] of groups.entries())
    for (const row of rows) yield { ...empty(), groups: empty().groups.with(i, new Map([row])) };
  for (const link of pending) yield { ...empty(), pending: new Map([link]) };
}

export function stateOf(plan: NeuronPlan, saved: SavedState<NeuronState>): NeuronState {
  const state: NeuronState = {
    step: saved.step,
    groups: plan.populations.map(() => new Map<string, Row>()),
    pending: new Map(),
  };
  for (const { groups, pending } of saved.chunks()) {
    groups.forEach((rows, i) => rows.forEach((row, name) => state.groups[i].set(name, row)));
    pending.forEach((strengths, name) => state.pending.set(name, strengths));
  }
  return state;
}

/** One device's cells of a whole state. */
export const withinPortion = (whole: NeuronState, { plan, origins }: RankShare): NeuronState => ({
  ...whole,
  groups: origins.map(({ population, firstLane }, i) => {
    const end = firstLane + plan.populations[i].lanes;
    return new Map([...whole.groups[population]].map(([name, row]) => [name, row.subarray(firstLane, end)]));
  }),
});
