import { shareOf, type CellCuts } from '../../core/neuron/decomposition';
import type { NeuronWatch } from '../../core/neuron/live';
import { planNeurons, type NeuronPlan } from '../../core/neuron/plan';
import type { NeuronScope } from '../../core/neuron/schema';
import type { Backend, Physics, Rank } from '../solver';
import type { NeuronBatch, NeuronSolver, NeuronState } from './batch';
import { chunksOf, stateOf, withinShare, type NeuronChunk } from './checkpoint';
import { CpuSolver } from './cpu/solver';
import { GpuSolver } from './gpu/solver';
import { NeuronRecorder } from './output/recorder';
import { NeuronViewer } from './output/viewer';
import { NeuronGroupSolver, shareSolver } from './process-group';
import { neuronCost } from './roofline';

/** A state can go on under any plan with the same key. */
const stateKey = ({ dt, precision, zones }: NeuronPlan): string =>
  JSON.stringify([dt, precision, zones.map(({ name, size, lanes, members }) => [name, size, lanes, members.join()])]);

const solverOn = (backend: Backend, plan: NeuronPlan, state?: NeuronState): Promise<NeuronSolver> =>
  backend.kind === 'cpu' ? CpuSolver.create(backend, plan, state) : GpuSolver.create(backend, plan, state);

export const neuronPhysics: Physics<NeuronPlan, NeuronBatch, NeuronState, NeuronChunk> = {
  plan: (scope: NeuronScope) => planNeurons(scope),
  solver: solverOn,
  rankSolver: (backend, plan, { cuts, index }: Rank<CellCuts>, state) =>
    shareSolver((share) => solverOn(backend, share, state), plan, cuts, index),
  chunks: chunksOf,
  resume(backend, plan, saved, rank?: Rank<CellCuts>) {
    const whole = stateOf(plan, saved);
    if (!rank) return solverOn(backend, plan, whole);
    const own = withinShare(whole, shareOf(plan, rank.cuts, rank.index));
    return shareSolver((share) => solverOn(backend, share, own), plan, rank.cuts, rank.index);
  },
  groupSolver: (group, plan, cuts: CellCuts, step) => new NeuronGroupSolver(group, plan, cuts, step),
  continues: (before, after) => stateKey(before) === stateKey(after),
  rooflineCost: neuronCost,
  recorder: (scope: NeuronScope, plan) => new NeuronRecorder(scope, plan),
  viewer: (watch: NeuronWatch, previous?: NeuronViewer) => new NeuronViewer(watch, previous),
};
