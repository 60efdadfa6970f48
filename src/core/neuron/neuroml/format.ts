/** NeuroML 2, as the code that copies and moves an experiment's files sees it. */
import { strToU8 } from 'fflate';
import type { IncludingFormat } from '../../experiment/inputs';
import type { ModelImporter } from '../../experiment/model-module';
import { openingOf } from '../../files/text';
import { NEUROML_LIMIT, readDocument, renamed, selfContained } from './documents';
import { fromDocument } from './import';
import { neuromlExperiment } from './network';

export const NEUROML: IncludingFormat = {
  extensions: ['nml'],
  sharedExtensions: ['xml'],
  limit: NEUROML_LIMIT,
  read: (name, inputs) => fromDocument(name, '', inputs, (document) => document),
  isNamedAt: (path) => /^populations\.[^.]+\.cell\.(file|include\.\d+|morphology\.document)$/.test(path),
  recognises: (bytes) => openingOf(bytes, 65_536).includes('<neuroml'),
  includedNames: (name, inputs, as) => renamed(readDocument(name, inputs), as),
  selfContained(name, inputs) {
    const document = readDocument(name, inputs);
    const includes = document.root.children.some(({ tag }) => tag === 'include');
    return includes ? strToU8(selfContained(document)) : inputs.read(name);
  },
  empty: strToU8('<neuroml/>'),
};

export const NEUROML_MODEL: ModelImporter = {
  extensions: ['nml', 'xml'],
  recognises: (bytes) => NEUROML.recognises(bytes),
  experimentOf: (file, inputs, companions) => ({
    experiment: neuromlExperiment(file, inputs, companions),
    notes: [
      'NeuroML leaves the length of a run and what to record to another file. Set "duration" and "probes" as you need.',
    ],
  }),
};
