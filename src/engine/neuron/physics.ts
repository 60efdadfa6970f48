import type { Scope } from '../../core/experiment/scope';
import type { NeuronWatch } from '../../core/messages';
import { planNeurons, type NeuronPlan } from '../../core/neuron/plan';
import type { NeuronSettings } from '../../core/neuron/schema';
import type { Physics } from '../solver';
import type { NeuronBatch, NeuronState } from './batch';
import { CpuSolver } from './cpu/solver';
import { GpuSolver } from './gpu/solver';
import { NeuronRecorder } from './recorder';
import { neuronTraffic } from './traffic';
import { NeuronViewer } from './viewer';

const frameOf = ({ dt, precision, groups }: NeuronPlan): string =>
  JSON.stringify([dt, precision, groups.map(({ name, size, lanes }) => [name, size, lanes])]);

export const neuronPhysics: Physics<NeuronPlan, NeuronBatch, NeuronState> = {
  plan: (scope: Scope<NeuronSettings>) => planNeurons(scope),
  solver: (backend, plan, state) =>
    backend.kind === 'cpu' ? CpuSolver.create(backend, plan, state) : GpuSolver.create(backend, plan, state),
  continues: (before, after) => frameOf(before) === frameOf(after),
  traffic: neuronTraffic,
  recorder: (scope: Scope<NeuronSettings>, plan) => new NeuronRecorder(scope, plan),
  viewer: (watch: NeuronWatch, previous?: NeuronViewer) => new NeuronViewer(watch, previous),
};
