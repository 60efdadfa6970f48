import type { Scope } from '../../core/experiment/scope';
import type { WaveWatch } from '../../core/messages';
import type { WaveOutline } from '../../core/wave/outline';
import { planWaves, type WavePlan } from '../../core/wave/plan';
import type { WaveSettings } from '../../core/wave/schema/experiment';
import type { Backend, Physics } from '../solver';
import type { WaveBatch, WaveSolver } from './batch';
import { CpuSolver } from './cpu/solver';
import { GpuSolver } from './gpu/solver';
import { methodOf } from './methods';
import type { WaveSeat } from './placement';
import { WaveRecorder } from './recorder';
import { SealedSolver } from './sealed';
import type { WaveState } from './state';
import { WaveTeam } from './team';
import { WaveViewer } from './viewer';

const frameOf = ({ dt, precision, grid, scheme, lanes }: WavePlan): string =>
  JSON.stringify([dt, precision, grid, scheme.order, scheme.dg, lanes.length]);

const solverOn = (backend: Backend, plan: WavePlan, state?: WaveState, seat?: WaveSeat): Promise<WaveSolver> =>
  backend.kind === 'cpu' ? CpuSolver.create(backend, plan, state, seat) : GpuSolver.create(backend, plan, state, seat);

const sealed = (solver: WaveSolver, plan: WavePlan, step = 0): WaveSolver =>
  plan.sealed ? new SealedSolver(solver, plan, step) : solver;

export const wavePhysics: Physics<WavePlan, WaveBatch, WaveState> = {
  plan: (scope: Scope<WaveSettings>, outline: WaveOutline) => planWaves(scope, outline),
  solver: async (backend, plan, state) => sealed(await solverOn(backend, plan, state), plan, state?.step),
  share: (backend, plan, seat: WaveSeat, state) => solverOn(backend, plan, state, seat),
  join: (team, plan) => sealed(new WaveTeam(team, plan), plan),
  continues: (before, after) => frameOf(before) === frameOf(after),
  traffic: (plan, backend) => methodOf(plan).traffic(plan, backend),
  recorder: (scope: Scope<WaveSettings>, plan) => new WaveRecorder(scope, plan),
  viewer: (watch: WaveWatch, previous?: WaveViewer) => new WaveViewer(watch, previous),
};
