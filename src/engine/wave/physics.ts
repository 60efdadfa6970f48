import type { Scope } from '../../core/experiment/scope';
import type { WaveWatch } from '../../core/messages';
import type { WaveOutline } from '../../core/wave/outline';
import { planWaves, type WavePlan } from '../../core/wave/plan';
import type { WaveSettings } from '../../core/wave/schema/experiment';
import type { Physics } from '../solver';
import type { WaveBatch } from './batch';
import { CpuSolver } from './cpu/solver';
import { GpuSolver } from './gpu/solver';
import { methodOf } from './methods';
import { WaveRecorder } from './recorder';
import { SealedSolver } from './sealed';
import type { WaveState } from './state';
import { WaveViewer } from './viewer';

const frameOf = ({ dt, precision, grid, scheme, lanes }: WavePlan): string =>
  JSON.stringify([dt, precision, grid, scheme.order, lanes.length]);

export const wavePhysics: Physics<WavePlan, WaveBatch, WaveState> = {
  plan: (scope: Scope<WaveSettings>, outline: WaveOutline) => planWaves(scope, outline),
  async solver(backend, plan, state) {
    const solver = await (backend.kind === 'cpu'
      ? CpuSolver.create(backend, plan, state)
      : GpuSolver.create(backend, plan, state));
    return plan.sealed ? new SealedSolver(solver, plan, state?.step ?? 0) : solver;
  },
  continues: (before, after) => frameOf(before) === frameOf(after),
  traffic: (plan, backend) => methodOf(plan).traffic(plan, backend),
  recorder: (scope: Scope<WaveSettings>, plan) => new WaveRecorder(scope, plan),
  viewer: (watch: WaveWatch, previous?: WaveViewer) => new WaveViewer(watch, previous),
};
