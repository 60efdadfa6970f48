/** Makes the solvers of a team's devices look like one. */
import { InputError } from '../core/problem';
import type { Limits, Saved, Solver } from './solver';
import type { MemberApi } from './host/process-group/rank';

/** The members, in order of their seats. The first is the leader's own. */
export class ProcessGroup {
  limits: Limits = { maxSteps: 1, grain: 1, stepsAlone: 1 };

  constructor(readonly members: MemberApi[]) {}

  /** The others are asked first, so that they start before the leader's own thread is busy. */
  async all<T>(ask: (member: MemberApi) => Promise<T>): Promise<T[]> {
    return (await Promise.all(this.members.toReversed().map(ask))).reverse();
  }

  call<T>(method: string, ...args: unknown[]): Promise<T[]> {
    return this.all((member) => member.call(method, args) as Promise<T>);
  }

  async follow(step: number, from?: Omit<Saved, 'pieces'>): Promise<void> {
    const limits = (await this.all((member) => member.follow(step, from))).map((answer) => {
      if (Array.isArray(answer)) throw new InputError(answer);
      return answer;
    });
    const each = (key: keyof Limits): number[] => limits.map((own) => own[key]);
    this.limits = {
      maxSteps: Math.min(...each('maxSteps')),
      grain: Math.max(...each('grain')),
      stepsAlone: Math.min(...each('stepsAlone')),
    };
  }
}

export abstract class ProcessGroupSolver<Plan, Batch, State> implements Solver<Plan, Batch, State> {
  constructor(
    protected readonly team: ProcessGroup,
    protected plan: Plan,
    private step: number,
  ) {}

  get maxSteps(): number {
    return this.team.limits.maxSteps;
  }

  get grain(): number {
    return this.team.limits.grain;
  }

  get stepsAlone(): number {
    return this.team.limits.stepsAlone;
  }

  /** A live run has one device, so there is never a snapshot. */
  async advance(steps: number): Promise<Batch> {
    this.step += steps;
    return this.joinBatches(await this.team.call<Batch>('advance', steps, false));
  }

  /** Each member makes the same plan for itself. */
  async update(plan: Plan): Promise<boolean> {
    this.plan = plan;
    await this.team.follow(this.step);
    return true;
  }

  async save(only?: string[], piece?: number): Promise<State> {
    return this.joinStates(await this.team.call<State>('save', only, piece));
  }

  /** The members' solvers end when the team is disbanded. */
  dispose(): void {
    this.team.members.length = 0;
  }

  protected abstract joinBatches(batches: Batch[]): Batch;
  protected abstract joinStates(states: State[]): State;
}
