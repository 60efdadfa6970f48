import type { Scope } from '../../core/experiment/scope';
import type { NeuronWatch } from '../../core/neuron/live';
import { portionOf, type CellCuts } from '../../core/neuron/decomposition';
import { planNeurons, type NeuronPlan } from '../../core/neuron/plan';
import type { NeuronSettings } from '../../core/neuron/schema';
import type { Backend, Physics, Rank } from '../solver';
import type { NeuronBatch, NeuronSolver, NeuronState } from './batch';
import { CpuSolver } from './cpu/solver';
import { GpuSolver } from './gpu/solver';
import { piecesOf, stateOf, withinPortion } from './checkpoint';
import { NeuronRecorder } from './output/recorder';
import { NeuronTeam, portionSolver } from './process-group';
import { neuronTraffic } from './roofline';
import { NeuronViewer } from './output/viewer';

const frameOf = ({ dt, precision, groups }: NeuronPlan): string =>
  JSON.stringify([dt, precision, groups.map(({ name, size, lanes }) => [name, size, lanes])]);

const solverOn = (backend: Backend, plan: NeuronPlan, state?: NeuronState): Promise<NeuronSolver> =>
  backend.kind === 'cpu' ? CpuSolver.create(backend, plan, state) : GpuSolver.create(backend, plan, state);

export const neuronPhysics: Physics<NeuronPlan, NeuronBatch, NeuronState> = {
  plan: (scope: Scope<NeuronSettings>) => planNeurons(scope),
  solver: solverOn,
  share: (backend, plan, { cuts, index }: Rank<CellCuts>, state) =>
    portionSolver((portion) => solverOn(backend, portion, state), plan, cuts, index),
  pieces: piecesOf,
  resume(backend, plan, saved, seat?: Rank<CellCuts>) {
    const whole = stateOf(plan, saved);
    if (!seat) return solverOn(backend, plan, whole);
    const own = withinPortion(whole, portionOf(plan, seat.cuts, seat.index));
    return portionSolver((portion) => solverOn(backend, portion, own), plan, seat.cuts, seat.index);
  },
  join: (team, plan, cuts: CellCuts, step) => new NeuronTeam(team, plan, cuts, step),
  continues: (before, after) => frameOf(before) === frameOf(after),
  rooflineCost: neuronTraffic,
  recorder: (scope: Scope<NeuronSettings>, plan) => new NeuronRecorder(scope, plan),
  viewer: (watch: NeuronWatch, previous?: NeuronViewer) => new NeuronViewer(watch, previous),
};
