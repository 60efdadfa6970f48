import type { Experiment } from '../../core/experiment/experiment';
import type { Timing } from '../../core/experiment/timing';
import { whileQueued } from '../backend/gpu/polling';
import type { Backend, Physics, SavedState, Solver } from '../solver';

/** A batch is long enough to hide its launch, and short enough for a prompt pause and for any driver's watchdog. */
export const BATCH_SECONDS = 0.02;
/**
 * The node-steps of the first batch, before anything has been timed, and the most that a batch may outgrow a timed one.
 * A card idles until its batches outlast their trip to the host and back, so it gets there sooner.
 */
const RAMPS = { card: { firstWork: 2e7, growth: 16 }, other: { firstWork: 2e5, growth: 4 } };
/**
 * A batch may be this many times longer than aimed at, to reach the solver's grain. A halo exchange overlaps with the
 * last batch before it, so that case needs more.
 */
const MAX_STRETCH = { alone: 4, exchanging: 12 };
/** A GPU often reports two batches at once, so its speed is an exponential moving average with this decay. */
const DECAY = 0.75;
/** The average is reset if a batch takes this many times as long as both the aim and the past speed suggest. */
const RESET_FACTOR = 4;

interface PendingBatch {
  batch: Promise<unknown>;
  steps: number;
  started: number;
}

/** The experiment that a stepper advances, with the means to plan it and to consume its batches. */
export interface Simulation {
  experiment: Experiment;
  /** Makes the plan with the changes up to a step applied. */
  planAt: (step: number) => Timing;
  /** Receives every batch, in order. */
  consume: (batch: unknown, end: number) => void;
}

/** The one time loop: it keeps two batches under way, sizes them by feedback, and applies changes at their steps. */
export class Stepper {
  /** Steps handed to the solver. */
  step = 0;
  /** Steps whose results have been consumed. */
  done = 0;
  /** The step at which the present plan was made. */
  plannedAt = 0;
  private size: number;
  private readonly firstSize: number;
  private readonly growth: number;
  private readonly underWay: PendingBatch[] = [];
  private lastFinished = 0;
  private disposed = false;
  private recent = { steps: 0, ms: 0 };

  static async create(
    physics: Physics,
    backend: Backend,
    simulation: Simulation,
    nodes: number,
    seconds = BATCH_SECONDS,
  ): Promise<Stepper> {
    const plan = simulation.planAt(0);
    return new Stepper(physics, backend, simulation, plan, await physics.solver(backend, plan), nodes, seconds);
  }

  static async resume(
    physics: Physics,
    backend: Backend,
    simulation: Simulation,
    nodes: number,
    saved: SavedState,
  ): Promise<Stepper> {
    const plan = simulation.planAt(saved.plannedAt);
    const solver = await physics.resume(backend, plan, saved);
    const stepper = new Stepper(physics, backend, simulation, plan, solver, nodes, BATCH_SECONDS);
    stepper.step = saved.step;
    stepper.done = saved.step;
    stepper.plannedAt = saved.plannedAt;
    return stepper;
  }

  private constructor(
    private readonly physics: Physics,
    private readonly backend: Backend,
    private simulation: Simulation,
    public plan: Timing,
    public solver: Solver<Timing, unknown, unknown>,
    nodes: number,
    private readonly seconds: number,
  ) {
    const { firstWork, growth } = RAMPS[backend.kind === 'gpu' && !backend.software ? 'card' : 'other'];
    this.firstSize = Math.min(Math.ceil(firstWork / nodes), 1000);
    this.growth = growth;
    this.size = solver.firstSteps ?? this.firstSize;
  }

  get busy(): boolean {
    return this.underWay.length > 0;
  }

  /** Starts a batch that ends no later than `limit`, then consumes the batch before it. */
  async pump(limit: number, withSnapshot = false): Promise<void> {
    const nextChange = (): number =>
      this.simulation.experiment.changes.find(({ step }) => step > this.plannedAt)?.step ?? Infinity;
    if (nextChange() <= this.step) await this.follow(this.simulation);
    const { grain, maxSteps } = this.solver;
    const size = this.size < grain ? this.size : this.size - ((this.step + this.size) % grain);
    const steps = Math.min(size, maxSteps, Math.min(limit, this.plan.steps, nextChange()) - this.step);
    const batch = this.backend.timeline.during('issue', () => this.solver.advance(steps, withSnapshot));
    // A failure surfaces when the batch is consumed.
    batch.catch(() => undefined);
    this.underWay.push({ batch, steps, started: performance.now() });
    this.step += steps;
    if (this.underWay.length > 1) await this.consumeOldest();
  }

  async drain(): Promise<void> {
    while (this.busy) await this.consumeOldest();
  }

  /** Goes on from the present state under another simulation. Returns false if the state does not fit it. */
  async follow(simulation: Simulation): Promise<boolean> {
    await this.drain();
    const plan = simulation.planAt(this.step);
    if (this.step > plan.steps || !this.physics.continues(this.plan, plan)) return false;
    if (!(await this.solver.update(plan))) {
      // The old solver is freed first, since a device may not have memory for both.
      const state = await this.solver.save();
      this.dispose();
      if (this.backend.kind === 'gpu') await this.backend.reclaim();
      this.solver = await this.physics.solver(this.backend, plan, state);
      this.disposed = false;
    }
    this.simulation = simulation;
    this.plan = plan;
    this.plannedAt = this.step;
    // A step may now cost a hundred times as much, and Windows resets a GPU after 2 s in one submission.
    this.size = Math.min(this.size, this.firstSize);
    this.recent = { steps: 0, ms: 0 };
    return true;
  }

  dispose(): void {
    if (!this.disposed) this.solver.dispose();
    this.disposed = true;
  }

  private async consumeOldest(): Promise<void> {
    const [{ batch, steps, started }] = this.underWay.splice(0, 1);
    const { recent } = this;
    const stepMs = recent.steps > 0 ? recent.ms / recent.steps : 0;
    const results = await whileQueued(stepMs * (this.step - this.done - steps), batch);
    this.backend.timeline.during('record', () => this.simulation.consume(results, (this.done += steps)));
    const now = performance.now();
    const ms = now - Math.max(started, this.lastFinished);
    const decay = ms > RESET_FACTOR * Math.max(1000 * this.seconds, steps * stepMs) ? 0 : DECAY;
    recent.steps = decay * recent.steps + steps;
    recent.ms = decay * recent.ms + ms;
    this.lastFinished = now;
    const fitting = (recent.steps * this.seconds * 1000) / recent.ms;
    const { grain, exchangeInterval } = this.solver;
    const stretch = MAX_STRETCH[exchangeInterval < Infinity ? 'exchanging' : 'alone'];
    const wanted = Math.min(Math.max(grain * Math.round(fitting / grain), grain), fitting * stretch);
    this.size = Math.max(Math.round(Math.min(wanted, Math.max(this.size, steps * this.growth))), 1);
  }
}
