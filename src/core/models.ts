/** The one registry of models, and the means to read an experiment for any of them. */
import { editWith } from './experiment/edit';
import { FORMAT_VERSION } from './experiment/common-keys';
import type { IncludingFormat } from './experiment/inputs';
import { filesNamedWith, loadWith, readWith, type ModelOf } from './experiment/load';
import type { ModelModule } from './experiment/model-module';
import { ARRAY_FORMATS } from './files/array';
import type { FileFormat } from './files/format';
import type { Watch } from './live';
import type { NeuronView } from './neuron/live';
import { neuronModule } from './neuron/module';
import type { JsonObject } from './schema/fields';
import { readChoice } from './schema/reader';
import type { WaveField, WaveView } from './wave/live';
import { waveModule } from './wave/module';

export const MODULES_BY_NAME: Record<string, ModelModule> = { neuron: neuronModule, wave: waveModule };

/** What a live run of any model sends. */
export type AnyView = NeuronView | WaveView;

/** The keys of every model's watch, as a program gives them. The package's types cannot infer them from zod's. */
export interface WatchKeys {
  /** How much of the past the traces cover, in the model's unit of time. */
  span?: number;
  population?: string;
  cell?: number;
  compartment?: number;
  field?: WaveField;
  /** In 3D, where each slice cuts its axis, from 0 to 1. */
  slices?: number[];
  volume?: boolean;
}

export const MODULES = Object.values(MODULES_BY_NAME);

export const INCLUDING_FORMATS = MODULES.flatMap(({ includingFormats = [] }) => includingFormats);

export const IMPORTERS = MODULES.flatMap(({ importers = [] }) => importers);

/** Every format of data file. */
export const FORMATS: FileFormat[] = [
  ...ARRAY_FORMATS,
  ...MODULES.flatMap(({ formats = [] }) => formats),
  ...INCLUDING_FORMATS,
];

/** The format of the file that the key at this path names, if such a file may include others. */
export const includingFormatAt = (path: string): IncludingFormat | undefined =>
  INCLUDING_FORMATS.find((format) => format.isNamedAt(path));

export const SIZE_BENCHMARKS = Object.fromEntries(
  MODULES.flatMap(({ sizeBenchmarks }) => Object.entries(sizeBenchmarks)),
);

export const SPEED_BENCHMARKS = MODULES.map(({ speedBenchmark }) => speedBenchmark);

/** Whether a value from the window is a valid watch of some model. */
export const isWatch = (value: unknown): value is Watch => MODULES.some(({ watch }) => watch.safeParse(value).success);

export function moduleOf(raw: JsonObject): ModelModule {
  readChoice([FORMAT_VERSION], raw.version ?? FORMAT_VERSION, 'version');
  return MODULES_BY_NAME[readChoice(Object.keys(MODULES_BY_NAME), raw.model, 'model')];
}

export const modelOf: ModelOf = (raw) => moduleOf(raw).modelOf(raw);

export const loadExperiment = loadWith.bind(undefined, modelOf);
export const readExperiment = readWith.bind(undefined, modelOf);
export const filesNamed = filesNamedWith.bind(undefined, modelOf);
export const editText = editWith.bind(undefined, modelOf);
