/** The one registry of models, and the means to read an experiment for any of them. */
import { editWith } from './experiment/edit';
import { FORMAT_VERSION } from './experiment/experiment';
import { filesNamedWith, loadWith, readWith, type ModelOf } from './experiment/load';
import { neuronModel } from './neuron/model';
import { readChoice } from './schema/reader';
import { waveModelOf } from './wave/model';

/** A model's keys may depend on the file: a position in a wave experiment has one entry for each axis of its grid. */
const MODELS: Record<string, ModelOf> = { neuron: () => neuronModel, wave: waveModelOf };

export const modelOf: ModelOf = (raw) => {
  readChoice([FORMAT_VERSION], raw.version ?? FORMAT_VERSION, 'version');
  return MODELS[readChoice(Object.keys(MODELS), raw.model, 'model')](raw);
};

export const loadExperiment = loadWith.bind(undefined, modelOf);
export const readExperiment = readWith.bind(undefined, modelOf);
export const filesNamed = filesNamedWith.bind(undefined, modelOf);
export const editText = editWith.bind(undefined, modelOf);
