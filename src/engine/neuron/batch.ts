/** The batches, states and limits that the CPU and GPU solvers share. */
import { isDeepStrictEqual } from 'node:util';
import { samplesIn, stepOfSample } from '../../core/experiment/timing';
import { NEVER } from '../../core/mechanism/slots';
import type { NeuronPlan } from '../../core/neuron/plan';
import type { ZonePlan } from '../../core/neuron/zone-plan';
import type { Solver } from '../solver';
import { incomingSynapses, shownVariables } from './program/state';

export interface NeuronBatch {
  end: number;
  /** The index of the first row of `samples` among all the run's samples. */
  firstSample: number;
  sampleCount: number;
  samples: Float32Array | Float64Array;
  /** Triples of lane, step and event code, in no order. Lanes are numbered across all zones. */
  events: Float64Array;
  /** For each zone in turn, its first shown variable in the shown lanes, and then its second. */
  snapshot?: Float32Array;
}

export type StateArray = Float32Array | Float64Array | Int32Array;

export interface NeuronState {
  step: number;
  /** The state variables of each zone, by name. On restoring, a variable that is missing starts afresh. */
  zones: Map<string, StateArray>[];
  /** The spikes that have not arrived yet, as `DelayBuffer` gives them. */
  pending: Map<string, Float64Array>;
}

export interface NeuronSolver extends Solver<NeuronPlan, NeuronBatch, NeuronState> {
  /** `only` limits the state to some variables, and leaves out the pending spikes. */
  save(only?: string[]): Promise<NeuronState>;
}

/** A batch aims to stay under this many sampled values. */
const BATCH_SAMPLES = 2 ** 19;
/** A batch has at most this many lane-steps when spikes are logged, which bounds a sudden burst of them. */
const LOGGED_WORK = 1e9;
const BATCH_EPOCHS = 2048;
/** A snapshot has at most this many values, or 1 MiB. */
const SNAPSHOT_VALUES = 2 ** 18;

export const totalLanes = ({ zones }: NeuronPlan): number => zones.reduce((sum, { lanes }) => sum + lanes, 0);

/** Gives the first lane of each zone, where lanes are numbered across all of them. */
export const firstLanesOf = ({ zones }: NeuronPlan): number[] =>
  zones.map((_, i) => zones.slice(0, i).reduce((sum, { lanes }) => sum + lanes, 0));

/** Says whether a solver built for one plan can take the other's values. `kernelKey` identifies a zone's code. */
export function sameLayout(
  a: NeuronPlan,
  b: NeuronPlan,
  kernelKey: (zone: ZonePlan, plan: NeuronPlan) => string,
): boolean {
  const signature = (plan: NeuronPlan): string =>
    [
      plan.sampleWidth,
      ...plan.zones.map((zone) => `${zone.lanes} ${zone.recordedCurrents.length} ${kernelKey(zone, plan)}`),
    ].join();
  const tables = ({ projections, clusters, zones }: NeuronPlan): unknown[] => [
    projections,
    clusters,
    zones.map((zone) => incomingSynapses(zone).map(({ key }) => zone.slots.get(`${key}:port`))),
  ];
  return signature(a) === signature(b) && isDeepStrictEqual(tables(a), tables(b));
}

const sampleRows = ({ sampleWidth }: NeuronPlan): number => Math.ceil(BATCH_SAMPLES / Math.max(sampleWidth, 1));

export function maxStepsOf(plan: NeuronPlan): number {
  const logsAll = plan.zones.some(({ slots }) => slots.get('logged')?.values === 1);
  const bySamples =
    plan.sampleWidth > 0 && plan.sampleTail > sampleRows(plan) ? sampleRows(plan) * plan.sampleEvery : NEVER;
  return Math.min(bySamples, BATCH_EPOCHS * plan.epoch, logsAll ? Math.ceil(LOGGED_WORK / totalLanes(plan)) : NEVER);
}

/** Gives the most values that a batch samples. The first and last steps of a run may each add a row. */
export const sampleCapacity = (plan: NeuronPlan): number => (sampleRows(plan) + 2) * plan.sampleWidth;

export function samplingOf(
  plan: NeuronPlan,
  start: number,
  end: number,
): { firstSample: number; sampleCount: number; firstStep: number } {
  const { first, count } = samplesIn(plan, start, end);
  const sampleCount = plan.sampleWidth > 0 ? Math.min(count, plan.sampleTail) : 0;
  const firstSample = first + count - sampleCount;
  return { firstSample, sampleCount, firstStep: sampleCount > 0 ? stepOfSample(plan, firstSample) : NEVER };
}

export interface SnapshotPart {
  variables: string[];
  stride: number;
  lanes: number;
  offset: number;
}

export function snapshotLayout({ zones }: NeuronPlan): { parts: SnapshotPart[]; length: number } {
  const values = zones.reduce((sum, zone) => sum + zone.lanes * shownVariables(zone).length, 0);
  const stride = Math.ceil(values / SNAPSHOT_VALUES);
  let length = 0;
  const parts = zones.map((zone) => {
    const part = {
      variables: shownVariables(zone),
      stride,
      lanes: Math.ceil(zone.lanes / stride),
      offset: length,
    };
    length += part.variables.length * part.lanes;
    return part;
  });
  return { parts, length };
}
