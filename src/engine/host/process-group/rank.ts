/** One rank of a process group: the solver of its subdomain, as rank 0 calls it. */
import type { Timing } from '../../../core/experiment/timing';
import type { Problem } from '../../../core/problem';
import type { DeviceRecord } from '../../../core/profile/record';
import type { Backend, Physics, Rank, RestartPoint, Solver, SolverLimits } from '../../solver';
import { savedIn } from '../../store/checkpoint';
import { problemsOf } from '../launch';
import { beginRecord, dropRecord, endRecord } from '../records';

export interface RankApi {
  /** Creates or updates the solver for the plan at a step, perhaps from a checkpoint. Returns problems for bad input. */
  prepare(step: number, from?: RestartPoint): Promise<SolverLimits | Problem[]>;
  /** Calls a method of the solver. */
  call(method: string, args: unknown[]): Promise<unknown>;
  /** Returns the record of what the device did, once it has taken this many steps. */
  finish(steps: number): Promise<DeviceRecord>;
}

export interface LocalRank {
  api: RankApi;
  dispose(): void;
}

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** `load` is the rank's share of the point's work. */
export function createRank(
  physics: Physics,
  backend: Backend,
  rank: Rank,
  load: number,
  planAt: (step: number) => Timing,
): LocalRank {
  const record = beginRecord(backend);
  let solver: Solver<Timing, unknown, unknown> | undefined;
  let plan: Timing | undefined;
  let disposed = false;

  const prepare = async (step: number, from?: RestartPoint): Promise<SolverLimits> => {
    plan = planAt(step);
    if (from) {
      solver = await physics.resume(backend, plan, savedIn(from), rank);
    } else if (!solver || !(await solver.update(plan))) {
      const before = solver;
      solver = await physics.rankSolver(backend, plan, rank, await before?.save());
      before?.dispose();
    }
    if (disposed) solver.dispose();
    const { maxSteps, grain, exchangeInterval } = solver;
    return { maxSteps, grain, exchangeInterval };
  };

  return {
    api: {
      prepare: (step, from) => backend.timeline.until('setup', () => prepare(step, from)).catch(problemsOf),
      call: async (method, args) => await (solver as unknown as Methods)[method](...args),
      finish: (steps) => endRecord(backend, record, { physics, plan: plan ?? planAt(0), steps, share: load }),
    },
    dispose() {
      disposed = true;
      solver?.dispose();
      dropRecord(record);
    },
  };
}
