/** A device's part in a shared point: the solver of its share, as the team's leader calls it. */
import type { Timing } from '../../../core/experiment/timing';
import { InputError, type Problem } from '../../../core/problem';
import type { DeviceRecord } from '../../../core/profile/record';
import { unpack } from '../../../core/profile/spans';
import type { Backend, Limits, Physics, Saved, Rank, Solver } from '../../solver';
import { savedIn } from '../../store/checkpoint';
import { beginRecord, dropRecord, endRecord } from '../records';

export interface MemberApi {
  /**
   * Makes its solver for the plan as it stands at a step, perhaps from a checkpoint, or brings it in line. Gives
   * problems for bad input.
   */
  follow(step: number, from?: Omit<Saved, 'pieces'>): Promise<Limits | Problem[]>;
  /** Calls a method of its solver. */
  call(method: string, args: unknown[]): Promise<unknown>;
  /** What it did, once it has taken this many steps. */
  finish(steps: number): Promise<DeviceRecord>;
}

/** The ms for which a device had worked on its share at a moment. */
export interface Pace {
  at: number;
  busy: number;
}

export interface Member {
  api: MemberApi;
  pace(): Promise<Pace>;
  dispose(): void;
}

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** `load` is its share of the point's work. */
export function createMember(
  physics: Physics,
  backend: Backend,
  seat: Rank,
  load: number,
  planAt: (step: number) => Timing,
): Member {
  const record = beginRecord(backend);
  let [solver, plan]: [Solver<Timing, unknown, unknown>?, Timing?] = [];
  let disposed = false;

  const follow = async (step: number, from?: Omit<Saved, 'pieces'>): Promise<Limits> => {
    plan = planAt(step);
    if (from) {
      solver = await physics.resume(backend, plan, savedIn(from), seat);
    } else if (!solver || !(await solver.update(plan))) {
      const [before, state] = [solver, await solver?.save()];
      solver = await physics.share(backend, plan, seat, state);
      before?.dispose();
    }
    if (disposed) solver.dispose();
    const { maxSteps, grain, stepsAlone } = solver;
    return { maxSteps, grain, stepsAlone };
  };
  return {
    api: {
      follow: (step, from) =>
        backend.timeline
          .until('setup', () => follow(step, from))
          .catch((error: unknown) => {
            if (error instanceof InputError) return error.problems;
            throw error;
          }),
      call: async (method, args) => await (solver as unknown as Methods)[method](...args),
      finish: (steps) => endRecord(backend, record, { physics, plan: plan ?? planAt(0), steps, share: load }),
    },
    async pace() {
      const at = performance.now();
      await backend.timeline.clock?.flush();
      return { at, busy: unpack(record.spans.compute.pack()).reduce((sum, span) => sum + span.busy, 0) };
    },
    dispose() {
      disposed = true;
      solver?.dispose();
      dropRecord(record);
    },
  };
}
