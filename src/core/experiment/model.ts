/** The contract of a model: its keys, its checks, its sizes and its result tables. */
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

/** The size of one sweep point, known before anything is allocated. If it ends when steady, `steps` is a forecast. */
export interface ResourceEstimate extends Timing {
  /** The number of nodes that a step updates, such as cells or grid nodes. */
  nodes: number;
  /** The arithmetic in one node-step, relative to a node-step of the model's calibration. */
  weight: number;
  /** The least time of a GPU's step where nodes wait for each other, relative to a step of a very small calibration. */
  latency?: number;
  /** About how many nodes one invocation of a GPU steps, if more than one. A launch needs as many times more to fill it. */
  nodesPerInvocation?: number;
  /** How many points a CPU steps side by side in one vector, if a point does not fill its lanes. */
  pointsPerVector?: number;
  /** The most CPU threads that can share the point, if its nodes cannot all be stepped independently. */
  threads?: number;
  /** A guess at the number of events that are kept. The host sorts and stores them, whatever the device. */
  events?: number;
  memoryBytes: number;
  /** The number of values in one sample of all the probes. */
  sampleWidth: number;
  /** The bytes of results that probes and fields write. */
  sampleBytes: number;
  /** The values, by path, that were chosen for keys which the file leaves out. */
  chosen?: Record<string, number>;
  /** The expected error as a share of the largest result, if the model can estimate it. */
  expectedError?: number;
  warnings: Problem[];
}

/** The arithmetic in one point, in node-steps of the calibration. */
export const weightedWork = ({ nodes, steps, weight }: ResourceEstimate): number => nodes * steps * weight;

/** A typical experiment, by which the speed of devices is measured and launches are sized. */
export interface Calibration {
  name: string;
  /** Gives an experiment of about this many nodes, which runs for longer than any measurement. */
  experiment(nodes: number): JsonObject;
  /** The number of nodes that saturates a hardware GPU, and the number that saturates one CPU thread. */
  saturatingNodes: { gpu: number; thread: number };
}

/** The latency of a halo exchange between two devices, whatever its size. */
export const EXCHANGE_SECONDS = 1e-3;

/** The domain decomposition of one point among several devices. Each list has an entry for each device. */
export interface Division {
  /** Where the point is cut, in a form that only the model's solvers read. */
  cuts: unknown;
  /** What is shared out, for messages: '4 macrocells'. */
  description: string;
  /** Whether the experiment itself says how the point is cut. */
  isExplicit: boolean;
  /** Each device's work, its halo included, as a share of the point's. */
  loads: number[];
  /** The number of subdomains that each device steps one after another. */
  launches: number[];
  /** The steps between halo exchanges. */
  exchangeInterval: number;
  /** The bytes that the busiest device sends for each step. */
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
  uncompared?(settings: Settings): JsonObject;
  /** The edits that halve the spacing. There are none if the experiment has no extent in space. */
  halfSpacing(scope: Scope<Settings>): JsonObject;
  /** The size against which a change in a trace or a measure counts. `all` are those compared along with it. */
  scaleOf(own: SizedColumn, all: SizedColumn[]): number;
  /** Why a rerun may differ clearly, however exact both are. */
  caveat?(settings: Settings, kind: RefinementKind): string | undefined;
}

/** What loading, scheduling and the store need to know of a model. */
export interface Model<Settings extends CommonSettings = CommonSettings> {
  name: string;
  schema: ObjectField;
  timeUnit: string;
  /** The units that bare numbers take, one for each dimension. */
  defaultUnits: readonly string[];
  /** What one node is called: 'cell'. */
  nodeNoun: string;
  /** What this experiment's nodes are called, if that differs. Column names always use `nodeNoun`. */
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
  /** Gives the schema with the keys that an experiment's own files declare, if it has such files. */
  schemaFor?(expanded: JsonObject, inputs: Inputs): ObjectField | undefined;
  /** Warns of what `expand` left out or assumed. */
  importWarnings?(raw: JsonObject, experiment: ExperimentData): Problem[];
  /** Checks what the schema cannot for the points of one launch group, and estimates the resources of each. */
  resources(scope: Scope<Settings>): ResourceEstimate;
  tables(settings: Settings): ResultTable[];
  /** The model's columns of summary.csv. */
  measures(settings: Settings): string[];
  /** The settings without what only fills tables and arrays. They must give the same measures. */
  measuresOnly(settings: Settings): Settings;
  /** The array files that a device writes whole for one point. */
  arrays(experiment: ExperimentData<Settings>, point: number): string[];
  /** Divides one point among devices in proportion to `speeds`, their steps a second. A string says why it cannot. */
  divide(scope: Scope<Settings>, resources: ResourceEstimate, speeds: number[]): Division | string;
  /** Says what to change so that one point takes at most this share of its present memory. */
  memoryAdvice(scope: Scope<Settings>, share: number): Problem;
}

export const nodeNounOf = ({ model, settings }: { model: Model; settings: CommonSettings }): string =>
  model.nodeNounFor?.(settings) ?? model.nodeNoun;

/** The tables with fixed names. Every run writes the summary and the timings. */
export const SUMMARY_FILE = 'summary.csv';
export const TIMINGS_FILE = 'timings.csv';
export const THRESHOLD_FILE = 'threshold.csv';

/** The last measure of a run that ends when it is steady: the time at which it was found to be. */
export const SETTLED_MEASURE = 'tone.settled_s';

/** Traces, probes and spikes are written in the format that `record.format` names, which is also their extension. */
export const recordedFile = (name: string, { record }: { record: { format?: string } }): string =>
  `${name}.${record.format ?? 'csv'}`;

export const isTracesFile = (file: string): boolean => /^traces\.(csv|npy)$/.test(file);
export const isSpikesFile = (file: string): boolean => /^spikes\.(csv|npy)$/.test(file);
export const isProbeFile = (file: string): boolean => isTracesFile(file) || /^probes\/.*\.(csv|npy)$/.test(file);
export const isNpyTable = (file: string): boolean => file.endsWith('.npy') && (isProbeFile(file) || isSpikesFile(file));
/** A table's name is that of its file, without the extension. */
export const tableNameOf = (file: string): string => file.replace(/\.(csv|npy)$/, '');

export const POINT: ResultColumn = { name: 'point', type: 'integer' };

/** A column's name with its unit as a suffix. */
export const withUnit = (name: string, unit: string): string => (unit ? `${name}_${unit}` : name);

/** Splits a column's name from its unit: 'v_mV' is 'v', in mV. */
export function splitUnit(column: string): { name: string; unit: string } {
  const [, name = column, unit = ''] =
    /^(.*)_(Hz|Pa|s|ms|m[23]?|deg|dB|W\/cm2|mV|uV|nA|[nu]S|mM|uM|[mV]\/[sm]|[um]?[AS]\/cm2)$/.exec(column) ?? [];
  return { name, unit };
}
