import type { WaveWatch } from '../../core/wave/live';
import { planWaves, type WavePlan } from '../../core/wave/plan';
import type { WaveResources } from '../../core/wave/resources';
import type { WaveScope } from '../../core/wave/schema/experiment';
import type { Backend, Physics, SavedState } from '../solver';
import type { WaveState } from './decomposition/state';
import { WaveRecorder } from './output/recorder';
import { SteadyRecorder } from './output/steady-recorder';
import { WaveViewer } from './output/viewer';
import { WaveCpuSolver } from './solver/cpu';
import { WaveGpuSolver } from './solver/gpu';
import { WaveGroupSolver } from './solver/process-group';
import { methodOf, type WaveRank } from './solver/placement';
import { SealedSolver } from './solver/sealed';
import type { WaveBatch, WaveSolver } from './solver/solver';

const continuationKeyOf = ({ dt, precision, grid, scheme, members }: WavePlan): string =>
  JSON.stringify([dt, precision, grid, scheme.order, scheme.dg, members.length]);

const solverOn = (backend: Backend, plan: WavePlan, state?: WaveState, rank?: WaveRank): Promise<WaveSolver> =>
  backend.kind === 'cpu'
    ? WaveCpuSolver.create(backend, plan, state, rank)
    : WaveGpuSolver.create(backend, plan, state, rank);

const sealed = (solver: WaveSolver, plan: WavePlan, step = 0, resumed = false): WaveSolver =>
  plan.sealed ? new SealedSolver(solver, plan, step, resumed) : solver;

async function* chunks(solver: WaveSolver): AsyncGenerator<WaveState> {
  for (let piece = 0; ; piece++) {
    const state = await solver.save(undefined, piece);
    if (state.patches.length === 0) return;
    yield state;
  }
}

async function resume(
  backend: Backend,
  plan: WavePlan,
  saved: SavedState<WaveState>,
  rank?: WaveRank,
): Promise<WaveSolver> {
  const solver = await solverOn(backend, plan, { step: saved.step, patches: [] }, rank);
  try {
    for (const piece of saved.chunks()) {
      solver.restore(piece);
      // Uploads wait in main memory until the GPU takes them.
      if (backend.kind === 'gpu') await backend.device.queue.onSubmittedWorkDone();
    }
  } catch (error) {
    solver.dispose();
    throw error;
  }
  return rank ? solver : sealed(solver, plan, saved.step, true);
}

export const wavePhysics: Physics<WavePlan, WaveBatch, WaveState> = {
  plan: (scope: WaveScope, resources: WaveResources) => planWaves(scope, resources),
  solver: async (backend, plan, state) => sealed(await solverOn(backend, plan, state), plan, state?.step),
  rankSolver: (backend, plan, rank: WaveRank, state) => solverOn(backend, plan, state, rank),
  chunks,
  resume,
  groupSolver: (group, plan, _, step) => sealed(new WaveGroupSolver(group, plan, step), plan, step, true),
  continues: (before, after) => continuationKeyOf(before) === continuationKeyOf(after),
  rooflineCost: (plan, backend) => methodOf(plan).rooflineCost(plan, backend),
  recorder: (scope: WaveScope, plan) =>
    plan.tone ? new SteadyRecorder(scope, plan, plan.tone) : new WaveRecorder(scope, plan),
  viewer: (watch: WaveWatch, previous?: WaveViewer) => new WaveViewer(watch, previous),
};
