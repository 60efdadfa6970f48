/** The one declaration by which a model joins the registry, src/core/models.ts. */
import type { ZodMiniType } from 'zod/mini';
import type { FileFormat } from '../files/format';
import type { Watch } from '../live';
import type { JsonObject, ObjectField } from '../schema/fields';
import type { Experiment } from './experiment';
import type { IncludingFormat, Inputs } from './inputs';
import type { Model } from './model';

/**
 * An example experiment, with the text of each file that it names. The first two lines of its own text are comments: what it
 * shows, and what to try.
 */
export type ExampleFile = [name: string, title: string, text: string, files?: Record<string, string>];

/** One problem at many sizes, for the plot of a step's time against size. */
export interface SizeBenchmark {
  title: string;
  /** What one node is called: 'cell'. */
  nodeNoun: string;
  /** The smallest case comes first. */
  cases: { size: number; experiment: () => JsonObject }[];
}

/** The model's table in the output of `spikewave bench`. */
export interface SpeedBenchmark {
  /** What is run, as part of a sentence. */
  about: string;
  nodeNoun: string;
  /** The headings over each case's `label` and `note`. */
  headings: [label: string, note: string];
  cases: { label: string; size: number; experiment: () => JsonObject; note: (stepsPerSecond: number) => string }[];
}

/** How plots and tables shorten the model's paths, and name its measures. */
export interface ModelLabels {
  /** The paths of the records whose entries are labelled by their own names alone: 'sources'. */
  records: string[];
  /** Keys that are left out of the middle of a path: 'signal'. */
  silentKeys: string[];
  /** Plain names for the measures whose columns are abbreviated. */
  measures?: Record<string, string>;
}

/** Reads another tool's model. */
export interface ModelImporter {
  extensions: string[];
  recognises: (bytes: Uint8Array) => boolean;
  /**
   * Gives an experiment that runs the model, with notes on what was assumed. `companions` are lists of other files that
   * the model may need, the most wanted list first.
   */
  experimentOf(file: string, inputs: Inputs, companions: string[][]): { experiment: JsonObject; notes?: string[] };
}

export interface ModelModule {
  /** The model for a file. Its keys may depend on the file, as a position has an entry for each axis of a grid. */
  modelOf(raw: JsonObject): Model;
  /**
   * The keys, for the JSON Schema. The first whose `when`, itself a JSON Schema, fits a file applies to that file. The
   * last has no `when`, and is the one on the model's page of keys.
   */
  schemas: { when?: JsonObject; schema: ObjectField }[];
  /** The sentences that open the model's page of keys, in Markdown. */
  keysNote: string;
  /** The formats that this model alone reads, apart from those in `includingFormats`. */
  formats?: FileFormat[];
  includingFormats?: IncludingFormat[];
  importers?: ModelImporter[];
  labels: ModelLabels;
  /** The columns of its tables that hold text. A change of decimal mark leaves these alone. */
  textColumns?: string[];
  /** Checks what the window asks to see of a live run. */
  watch: ZodMiniType<Watch>;
  /** Fills in the model's own keys that a program leaves out of a watch, and refuses one that names nothing. */
  completeWatch(experiment: Experiment, given: JsonObject): JsonObject;
  /** The examples, under the headings of the gallery. */
  examples: Record<string, ExampleFile[]>;
  sizeBenchmarks: Record<string, SizeBenchmark>;
  speedBenchmark: SpeedBenchmark;
  /** Takes out of a stored experiment the defaults that earlier releases wrote into it, and this one does not. */
  withoutFormerDefaults?(stored: JsonObject): JsonObject;
}
