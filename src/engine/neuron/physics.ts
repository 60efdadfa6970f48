import type { Scope } from '../../core/experiment/scope';
import { shareOf, type CellCuts } from '../../core/neuron/decomposition';
import type { NeuronWatch } from '../../core/neuron/live';
import { planNeurons, type NeuronPlan } from '../../core/neuron/plan';
import type { NeuronSettings } from '../../core/neuron/schema';
import type { Backend, Physics, Rank } from '../solver';
import type { NeuronBatch, NeuronSolver, NeuronState } from './batch';
import { piecesOf, stateOf, withinPortion } from './checkpoint';
import { CpuSolver } from './cpu/solver';
import { GpuSolver } from './gpu/solver';
import { NeuronRecorder } from './output/recorder';
import { NeuronViewer } from './output/viewer';
import { NeuronTeam, portionSolver } from './process-group';
import { neuronTraffic } from './roofline';

const frameOf = ({ dt, precision, populations }: NeuronPlan): string =>
  JSON.stringify([dt, precision, populations.map(({ name, size, lanes }) => [name, size, lanes])]);

const solverOn = (backend: Backend, plan: NeuronPlan, state?: NeuronState): Promise<NeuronSolver> =>
  backend.kind === 'cpu' ? CpuSolver.create(backend, plan, state) : GpuSolver.create(backend, plan, state);

export const neuronPhysics: Physics<NeuronPlan, NeuronBatch, NeuronState> = {
  plan: (scope: Scope<NeuronSettings>) => planNeurons(scope),
  solver: solverOn,
  rankSolver: (backend, plan, { cuts, index }: Rank<CellCuts>, state) =>
    portionSolver((portion) => solverOn(backend, portion, state), plan, cuts, index),
  chunks: piecesOf,
  resume(backend, plan, saved, seat?: Rank<CellCuts>) {
    const whole = stateOf(plan, saved);
    if (!seat) return solverOn(backend, plan, whole);
    const own = withinPortion(whole, shareOf(plan, seat.cuts, seat.index));
    return portionSolver((portion) => solverOn(backend, portion, own), plan, seat.cuts, seat.index);
  },
  groupSolver: (team, plan, cuts: CellCuts, step) => new NeuronTeam(team, plan, cuts, step),
  continues: (before, after) => frameOf(before) === frameOf(after),
  rooflineCost: neuronTraffic,
  recorder: (scope: Scope<NeuronSettings>, plan) => new NeuronRecorder(scope, plan),
  viewer: (watch: NeuronWatch, previous?: NeuronViewer) => new NeuronViewer(watch, previous),
};
