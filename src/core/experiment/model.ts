import type { CommonSettings } from './common-keys';
import type { ExperimentData } from './data';
import type { Inputs } from './inputs';
import type { Scope } from './scope';
import type { Timing } from './timing';
import type { Problem } from '../problem';
import type { JsonObject, ObjectField } from '../schema/fields';

/** A CSV file of samples or events. Its first column is `point`. */
export interface ResultTable {
  file: string;
  columns: ResultColumn[];
}

export interface ResultColumn {
  name: string;
  /** `f32` values are written with the digits that float32 needs, and no more. */
  type: 'integer' | 'f32' | 'f64';
  /** Text to write for the values 0, 1, …. */
  labels?: string[];
}

/** The size of one sweep point, known before anything is allocated. */
export interface ResourceEstimate extends Timing {
  /** Elements that a step updates: cells for neurons, and grid points for waves. */
  nodes: number;
  /** The arithmetic in one element's step, where that of the model's calibration is 1. */
  weight: number;
  /** Where elements wait for each other: the least that a GPU's step takes, in those of a few of the calibration's. */
  latency?: number;
  /** The most CPU threads that can share it, if its elements cannot each have their own. */
  threads?: number;
  memoryBytes: number;
  /** Values that the probes take at one moment. */
  sampleWidth: number;
  /** Bytes of results from probes and fields. */
  sampleBytes: number;
  /** The values, by path, that were chosen for keys which the file leaves out. */
  chosen?: Record<string, number>;
  /** As a share of the largest result, where the model can tell. */
  expectedError?: number;
  warnings: Problem[];
}

/** The arithmetic in one point, in steps of one of the calibration's elements. */
export const weightedWork = ({ nodes, steps, weight }: ResourceEstimate): number => nodes * steps * weight;

/** A typical experiment, by which the speed of devices is measured and launches are sized. */
export interface Calibration {
  name: string;
  /** It has about this many elements, and runs for longer than any measurement. */
  experiment(lanes: number): JsonObject;
  /** The elements that keep a hardware GPU busy, and those that keep one CPU thread busy. */
  filling: { gpu: number; thread: number };
}

/** What an exchange between two devices takes, whatever its size. */
export const EXCHANGE_SECONDS = 1e-3;

/** How some devices would share one point. The lists have an entry for each. */
export interface Division {
  /** For the model's solvers. */
  cuts: unknown;
  /** What is shared out: '4 macrocells'. */
  pieces: string;
  /** The experiment itself says how it is cut. */
  asked: boolean;
  /** The work that a device does, copies of its neighbours' edges included, as a share of the point's. */
  loads: number[];
  /** The pieces that a device steps one after another. */
  launches: number[];
  /** The steps between exchanges, and the bytes that the busiest device sends for each step. */
  stepsAlone: number;
  bytes: number;
}

export type RefinementKind = 'step' | 'precision' | 'spacing';

/** A column of results, with the size of its values. */
export interface SizedColumn {
  column: string;
  size: number;
}

/** What the accuracy check needs to know of a model. It halves the step and widens the precision by itself. */
export interface Refining<Settings extends CommonSettings> {
  /** The edits, by path, that take away output which is not compared. */
  uncompared?: JsonObject;
  /** The edits that halve the spacing. There are none if the experiment has no extent in space. */
  halfSpacing(scope: Scope<Settings>): JsonObject;
  /** The size against which a change in a trace or a measure counts. `all` are those compared along with it. */
  scaleOf(own: SizedColumn, all: SizedColumn[]): number;
  /** Why a rerun may differ clearly, however exact both are. */
  caveat?(settings: Settings, kind: RefinementKind): string | undefined;
}

/** What the model-blind parts (loading, scheduling, the store) need to know of a model. */
export interface Model<Settings extends CommonSettings = CommonSettings> {
  name: string;
  schema: ObjectField;
  timeUnit: string;
  /** The units that bare numbers take, one for each dimension. */
  defaultUnits: readonly string[];
  /** What one element is called: 'cell'. */
  nodeNoun: string;
  /** What this experiment's are called, if otherwise. Column names keep to `element`. */
  nodeNounFor?(settings: Settings): string | undefined;
  calibration: Calibration;
  refining: Refining<Settings>;
  /** How the edit log of a live run treats the model's own keys. */
  liveEdits?: {
    /** Top-level keys whose last value a replay takes from time 0, as it does for `duration`. */
    outputKeys: string[];
    /** Matches the paths of a probe's coordinates, which may change in mid-run. Any other edit makes a new probe. */
    probePlace: RegExp;
  };
  /** Writes out what an experiment takes from other files. Doing so again changes nothing. */
  expand?(raw: JsonObject, inputs: Inputs): JsonObject;
  /** What the user should know of those files. */
  importWarnings?(raw: JsonObject, experiment: ExperimentData): Problem[];
  /** Checks what the schema cannot, for points of one shape, and says how large each is. */
  resources(scope: Scope<Settings>): ResourceEstimate;
  tables(settings: Settings): ResultTable[];
  /** The model's columns of summary.csv. */
  measures(settings: Settings): string[];
  /** The settings without what only fills tables and arrays. They must give the same measures. */
  measuresOnly(settings: Settings): Settings;
  /** Files besides the tables, which a device writes whole for one point. */
  arrays(experiment: ExperimentData<Settings>, point: number): string[];
  /** Gives each device a share of one point, by the steps of it that each takes in a second; or says why it cannot. */
  divide(scope: Scope<Settings>, resources: ResourceEstimate, speeds: number[]): Division | string;
  /** What to change so that one point takes at most this share of its memory. */
  smaller(scope: Scope<Settings>, share: number): Problem;
}

export const nodeNounOf = ({ model, settings }: { model: Model; settings: CommonSettings }): string =>
  model.nodeNounFor?.(settings) ?? model.nodeNoun;

/** Every run writes the first two. */
export const SUMMARY_FILE = 'summary.csv';
export const TIMINGS_FILE = 'timings.csv';
export const THRESHOLD_FILE = 'threshold.csv';
export const TRACES_FILE = 'traces.csv';
export const SPIKES_FILE = 'spikes.csv';

export const isProbeFile = (file: string): boolean => file === TRACES_FILE || /^probes\/.*\.csv$/.test(file);

export const POINT: ResultColumn = { name: 'point', type: 'integer' };

/** A column's name with its unit as a suffix. */
export const withUnit = (name: string, unit: string): string => (unit ? `${name}_${unit}` : name);

/** Splits a column's name from its unit: 'v_mV' is 'v', in mV. */
export function splitUnit(column: string): { name: string; unit: string } {
  const [, name = column, unit = ''] = /^(.*)_(Hz|Pa|s|ms|mV|nA|nS|mM|uM|m\/s|[um][AS]\/cm2)$/.exec(column) ?? [];
  return { name, unit };
}
