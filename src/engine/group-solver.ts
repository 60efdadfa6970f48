import type { ProcessGroup, Solver } from './solver';

/** Makes the solvers of a process group look like one. A model says how their batches and states are joined. */
export abstract class ProcessGroupSolver<Plan, Batch, State> implements Solver<Plan, Batch, State> {
  constructor(
    protected readonly group: ProcessGroup,
    protected plan: Plan,
    private step: number,
  ) {}

  get maxSteps(): number {
    return this.group.limits.maxSteps;
  }

  get grain(): number {
    return this.group.limits.grain;
  }

  get exchangeInterval(): number {
    return this.group.limits.exchangeInterval;
  }

  /** A live run has one device, so there is never a snapshot. */
  async advance(steps: number): Promise<Batch> {
    this.step += steps;
    return this.joinBatches(await this.group.call<Batch>('advance', steps, false));
  }

  /** Each rank makes the same plan for itself, so none is sent. */
  async update(plan: Plan): Promise<boolean> {
    this.plan = plan;
    await this.group.prepare(this.step);
    return true;
  }

  async save(only?: string[], chunk?: number): Promise<State> {
    return this.joinStates(await this.group.call<State>('save', only, chunk));
  }

  dispose(): void {
    // Each rank disposes of its own solver when it leaves the group.
  }

  protected abstract joinBatches(batches: Batch[]): Batch;
  protected abstract joinStates(states: State[]): State;
}
