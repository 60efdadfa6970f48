/** The contracts between the model-blind engine and a model. */
import type { Scope } from '../core/experiment/scope';
import type { Timing } from '../core/experiment/timing';
import type { Failure } from '../core/messages';
import type { LiveView, Watch } from '../core/live';
import type { ResourceEstimate } from '../core/experiment/model';
import type { RooflineCost } from '../core/profile/record';
import type { CpuBackend } from './backend/cpu/backend';
import type { GpuBackend } from './backend/gpu/backend';
import type { ProcessGroup } from './group-solver';

export type Backend = CpuBackend | GpuBackend;

export interface Limits {
  /** The most steps that one batch may have. */
  readonly maxSteps: number;
  /** It is fastest in batches of at least this many steps. */
  readonly grain: number;
  /** How many steps it can take before it must exchange edges with a neighbour. */
  readonly stepsAlone: number;
}

/** Advances the lanes of one launch. It is created from a plan, and a saved state if there is one. */
export interface Solver<Plan, Batch, State> extends Limits {
  /** Starts a batch. Two may be under way at once; they finish in order. */
  advance(steps: number, withSnapshot: boolean): Promise<Batch>;
  /** Takes new values between batches. Returns false, having changed nothing, if the plan needs a new solver. */
  update(plan: Plan): boolean | Promise<boolean>;
  save(): Promise<State>;
  dispose(): void;
}

/** A solver's part of a checkpoint. */
export interface Saved<State = unknown> {
  file: string;
  step: number;
  /** The step whose plan it was following. A change at `step` itself is yet to come. */
  plannedAt: number;
  /** As `Physics.pieces` gave them. */
  pieces(): Iterable<State>;
}

/** Carries edges between the devices that share a point. What one sends to another arrives in order. */
export interface HaloTransport {
  send(peer: number, values: Float32Array | Float64Array): void;
  receive(peer: number): Promise<Float32Array | Float64Array>;
}

/** A device's place in a team that shares one point. */
export interface Rank<Cuts = unknown> {
  index: number;
  /** How the model has divided the point. */
  cuts: Cuts;
  /** The least of the team's limits for one buffer. */
  maxBytes: number;
  transport: HaloTransport;
}

/** Where a launch's results go. */
export interface Output {
  /** For each table, rows in order of point. */
  rows(tables: Float64Array[]): void;
  /** Adds to the end of one of the model's arrays. */
  bytes(file: string, bytes: Uint8Array): void;
}

/** Turns batches into rows of the model's tables. */
export interface Recorder<Plan, Batch, State> {
  /** For each table, its rows one after another, in order of point. */
  rows(batch: Batch): Float64Array[];
  /** The first step from this one on at which it must read the solver's state; Infinity if there is none. */
  nextStop(step: number): number;
  /** Reads it there, while no batch is under way. */
  stop(solver: Solver<Plan, Batch, State>, step: number, output: Output): Promise<void>;
  /** Points that have diverged so far. */
  readonly failures: Failure[];
  /** Every point has diverged, so there is no use in going on. */
  readonly exhausted: boolean;
  /** The model's measures for the first point, then for the next. */
  measures(solver: Solver<Plan, Batch, State>): Promise<Float64Array>;
  /** All that it has gathered, in pieces, once it has had a batch. */
  save(): Iterable<unknown>;
  /** Takes that back, before it has had any. */
  restore(pieces: Iterable<unknown>): void;
}

/** Turns batches into what a window shows. */
export interface Viewer<Plan, Batch> {
  plan(scope: Scope, resources: ResourceEstimate): Plan;
  /** If the batch has a snapshot, returns the means to make its view, which holds until the next batch. */
  take(batch: Batch): (() => LiveView) | undefined;
  readonly failure: Failure | undefined;
}

export interface Physics<Plan extends Timing = Timing, Batch = unknown, State = unknown> {
  /** The resource estimate is that of the points' whole shape. */
  plan(scope: Scope, resources: ResourceEstimate): Plan;
  solver(backend: Backend, plan: Plan, state?: State): Promise<Solver<Plan, Batch, State>>;
  /** The solver of one device's share of a point. */
  share(backend: Backend, plan: Plan, seat: Rank, state?: State): Promise<Solver<Plan, Batch, State>>;
  /** The state for a checkpoint, while no batch is under way. Each piece is small enough to write at once. */
  pieces(solver: Solver<Plan, Batch, State>): AsyncIterable<State>;
  /** A solver that goes on just as the saved one would have. With a seat, that of one device's share. */
  resume(backend: Backend, plan: Plan, saved: Saved<State>, seat?: Rank): Promise<Solver<Plan, Batch, State>>;
  /** The solver of the whole point, from those of its shares, which stand at `step`. */
  join(team: ProcessGroup, plan: Plan, cuts: unknown, step: number): Solver<Plan, Batch, State>;
  /** Whether a state reached under one plan can go on under the other. */
  continues(before: Plan, after: Plan): boolean;
  /** What a step of the whole plan costs on this back end. */
  rooflineCost(plan: Plan, backend: Backend): RooflineCost;
  recorder(scope: Scope, plan: Plan): Recorder<Plan, Batch, State>;
  /** `previous` lends its history, when the run goes on. */
  viewer(watch: Watch, previous?: Viewer<Plan, Batch>): Viewer<Plan, Batch>;
}
