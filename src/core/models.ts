/** The one registry of models, and the means to read an experiment for any of them. */
import { editWith } from './experiment/edit';
import { FORMAT_VERSION } from './experiment/experiment';
import { filesNamedWith, loadWith, readWith, type ModelOf } from './experiment/load';
import type { ModelModule } from './experiment/model-module';
import type { Watch } from './live';
import { neuronModule } from './neuron/module';
import type { JsonObject } from './schema/fields';
import { readChoice } from './schema/reader';
import { waveModule } from './wave/module';

const REGISTRY: Record<string, ModelModule> = { neuron: neuronModule, wave: waveModule };

export const MODULES = Object.values(REGISTRY);

export const SIZE_BENCHMARKS = Object.fromEntries(
  MODULES.flatMap(({ sizeBenchmarks }) => Object.entries(sizeBenchmarks)),
);

export const SPEED_BENCHMARKS = MODULES.map(({ speedBenchmark }) => speedBenchmark);

/** Whether a value from the window is a valid watch of some model. */
export const isWatch = (value: unknown): value is Watch => MODULES.some(({ watch }) => watch.safeParse(value).success);

export function moduleOf(raw: JsonObject): ModelModule {
  readChoice([FORMAT_VERSION], raw.version ?? FORMAT_VERSION, 'version');
  return REGISTRY[readChoice(Object.keys(REGISTRY), raw.model, 'model')];
}

export const modelOf: ModelOf = (raw) => moduleOf(raw).modelOf(raw);

export const loadExperiment = loadWith.bind(undefined, modelOf);
export const readExperiment = readWith.bind(undefined, modelOf);
export const filesNamed = filesNamedWith.bind(undefined, modelOf);
export const editText = editWith.bind(undefined, modelOf);
