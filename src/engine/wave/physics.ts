import type { Scope } from '../../core/experiment/scope';
import type { WaveWatch } from '../../core/wave/live';
import type { WaveResources } from '../../core/wave/resources';
import { planWaves, type WavePlan } from '../../core/wave/plan';
import type { WaveSettings } from '../../core/wave/schema/experiment';
import type { Backend, Physics, Saved } from '../solver';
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

const sealed = (solver: WaveSolver, plan: WavePlan, step = 0, resumed = false): WaveSolver =>
  plan.sealed ? new SealedSolver(solver, plan, step, resumed) : solver;

async function* pieces(solver: WaveSolver): AsyncGenerator<WaveState> {
  for (let piece = 0; ; piece++) {
    const state = await solver.save(undefined, piece);
    if (state.patches.length === 0) return;
    yield state;
  }
}

async function resume(backend: Backend, plan: WavePlan, saved: Saved<WaveState>, seat?: WaveSeat): Promise<WaveSolver> {
  const solver = await solverOn(backend, plan, { step: saved.step, patches: [] }, seat);
  try {
    for (const piece of saved.pieces()) {
      solver.restore(piece);
      // Uploads wait in main memory until the GPU takes them.
      if (backend.kind === 'gpu') await backend.device.queue.onSubmittedWorkDone();
    }
  } catch (error) {
    solver.dispose();
    throw error;
  }
  return seat ? solver : sealed(solver, plan, saved.step, true);
}

export const wavePhysics: Physics<WavePlan, WaveBatch, WaveState> = {
  plan: (scope: Scope<WaveSettings>, resources: WaveResources) => planWaves(scope, resources),
  solver: async (backend, plan, state) => sealed(await solverOn(backend, plan, state), plan, state?.step),
  share: (backend, plan, seat: WaveSeat, state) => solverOn(backend, plan, state, seat),
  pieces,
  resume,
  join: (team, plan, _, step) => sealed(new WaveTeam(team, plan, step), plan, step, true),
  continues: (before, after) => frameOf(before) === frameOf(after),
  rooflineCost: (plan, backend) => methodOf(plan).traffic(plan, backend),
  recorder: (scope: Scope<WaveSettings>, plan) => new WaveRecorder(scope, plan),
  viewer: (watch: WaveWatch, previous?: WaveViewer) => new WaveViewer(watch, previous),
};
