/** The contracts between the generic engine and a model. */
import type { Scope } from '../core/experiment/scope';
import type { Timing } from '../core/experiment/timing';
import type { Failure } from '../core/messages';
import type { LiveView, Watch } from '../core/live';
import type { ResourceEstimate } from '../core/experiment/model';
import type { RooflineCost } from '../core/profile/record';
import type { CpuBackend } from './backend/cpu/backend';
import type { GpuBackend } from './backend/gpu/backend';
import type { PackedRows } from './rows';

export type Backend = CpuBackend | GpuBackend;

export interface SolverLimits {
  /** The most steps that one batch may have. */
  readonly maxSteps: number;
  /** The solver is fastest in batches of at least this many steps. */
  readonly grain: number;
  /** The steps that the solver can take between two halo exchanges. */
  readonly exchangeInterval: number;
}

/** Advances the points of one launch. A solver is created from a plan, and from a saved state if there is one. */
export interface Solver<Plan, Batch, State> extends SolverLimits {
  /** The steps of a first batch, if the solver knows that many to be brief. */
  readonly firstSteps?: number;
  /**
   * Starts a batch. Two may be under way at once; they finish in order. A batch's samples and events may be written
   * over once the next batch but one has been started.
   */
  advance(steps: number, withSnapshot: boolean): Promise<Batch>;
  /** Takes new values between batches. Returns false, having changed nothing, if the plan needs a new solver. */
  update(plan: Plan): boolean | Promise<boolean>;
  save(): Promise<State>;
  dispose(): void;
}

/** Says where a solver's state was saved, and at which step. */
export interface RestartPoint {
  file: string;
  step: number;
  /** The step at which the solver's plan was made. A change at `step` itself has not been applied yet. */
  plannedAt: number;
}

/** A solver's part of a checkpoint. */
export interface SavedState<State = unknown> extends RestartPoint {
  /** Reads the state back, as `Physics.chunks` gave it. */
  chunks(): Iterable<State>;
}

/** Carries halos between the ranks of a process group. Messages between two ranks arrive in order. */
export interface HaloTransport {
  send(peer: number, values: Float32Array | Float64Array): void;
  receive(peer: number): Promise<Float32Array | Float64Array>;
}

/** A device's place in a process group, which is a set of devices that share one point. */
export interface Rank<Cuts = unknown> {
  index: number;
  /** The model's domain decomposition of the point. */
  cuts: Cuts;
  /** The largest buffer that every rank can bind. */
  maxBytes: number;
  transport: HaloTransport;
}

/** The solvers of all ranks, as rank 0 calls them. */
export interface ProcessGroup {
  readonly size: number;
  /** The limits that suit every rank. */
  readonly limits: SolverLimits;
  /** Calls a method on the solver of every rank, and gathers the results in order of rank. */
  call<T>(method: string, ...args: unknown[]): Promise<T[]>;
  /** Has every rank make the plan for a step, and create or update its solver. */
  prepare(step: number, from?: RestartPoint): Promise<void>;
}

/** Receives a launch's results. */
export interface Output {
  /** Takes the rows of each table, in order of point. */
  rows(tables: PackedRows[]): void;
  /** Appends to one of the model's array files. */
  bytes(file: string, bytes: Uint8Array): void;
}

/** Turns batches into rows of the model's tables. */
export interface Recorder<Plan, Batch, State> {
  /** Returns the rows of each table, in order of point. They are valid until the next call. */
  rows(batch: Batch): PackedRows[];
  /** The first step from this one on at which the recorder must read the solver's state, or Infinity. */
  nextStop(step: number): number;
  /** Reads the solver's state at such a step. No batch is under way. */
  stop(solver: Solver<Plan, Batch, State>, step: number, output: Output): Promise<void>;
  /** The points that have diverged so far. */
  readonly failures: Failure[];
  /** True once there is no use in going on: every point has diverged, or has been measured in its steady state. */
  readonly exhausted: boolean;
  /** The model's measures for the first point, then for the next. */
  measures(solver: Solver<Plan, Batch, State>): Promise<Float64Array>;
  /** Returns the recorder's state for a checkpoint, in chunks. It has had at least one batch. */
  save(): Iterable<unknown>;
  /** Takes that state back, before the first batch. */
  restore(chunks: Iterable<unknown>, solver: Solver<Plan, Batch, State>): void | Promise<void>;
}

/** Turns batches into what a window shows. */
export interface Viewer<Plan, Batch> {
  plan(scope: Scope, resources: ResourceEstimate): Plan;
  /** If the batch has a snapshot, returns a function that makes its view. The function is valid until the next batch. */
  take(batch: Batch): (() => LiveView) | undefined;
  readonly failure: Failure | undefined;
}

/** All that the engine needs of a model in order to run it. */
export interface Physics<Plan extends Timing = Timing, Batch = unknown, State = unknown, Chunk = State> {
  /** `resources` is the estimate for the launch group that the scope's points belong to. */
  plan(scope: Scope, resources: ResourceEstimate): Plan;
  solver(backend: Backend, plan: Plan, state?: State): Promise<Solver<Plan, Batch, State>>;
  /** Creates the solver of one rank's subdomain. */
  rankSolver(backend: Backend, plan: Plan, rank: Rank, state?: State): Promise<Solver<Plan, Batch, State>>;
  /** Creates the solver of a whole point from those of its ranks, which stand at `step`. */
  groupSolver(group: ProcessGroup, plan: Plan, cuts: unknown, step: number): Solver<Plan, Batch, State>;
  /** Reads the state for a checkpoint, while no batch is under way. Each chunk is small enough to write at once. */
  chunks(solver: Solver<Plan, Batch, State>, plan: Plan): AsyncIterable<Chunk>;
  /** Creates a solver that goes on exactly as the saved one would have. With a rank, it solves that rank's subdomain. */
  resume(backend: Backend, plan: Plan, saved: SavedState<Chunk>, rank?: Rank): Promise<Solver<Plan, Batch, State>>;
  /** Whether a state reached under one plan can go on under the other. */
  continues(before: Plan, after: Plan): boolean;
  /** The bytes and operations of one step of the whole plan on this back end. */
  rooflineCost(plan: Plan, backend: Backend): RooflineCost;
  recorder(scope: Scope, plan: Plan): Recorder<Plan, Batch, State>;
  /** When a run goes on after an edit, the new viewer takes over the history of `previous`. */
  viewer(watch: Watch, previous?: Viewer<Plan, Batch>): Viewer<Plan, Batch>;
}
