/** NeuroML 2, as the code that copies and moves an experiment's files sees it. */
import { strFromU8, strToU8 } from 'fflate';
import type { IncludingFormat } from '../../experiment/inputs';
import { NEUROML_LIMIT, readDocument, renamed, selfContained } from './documents';
import { importCell } from './import';

export const NEUROML: IncludingFormat = {
  extensions: ['nml'],
  sharedExtensions: ['xml'],
  limit: NEUROML_LIMIT,
  read: (name, inputs) => importCell(name, '', inputs),
  isNamedAt: (path) => /^populations\.[^.]+\.cell\.(file|morphology\.document)$/.test(path),
  recognises: (bytes) => strFromU8(bytes.subarray(0, 65_536)).includes('<neuroml'),
  includedNames: (name, inputs, as) => renamed(readDocument(name, inputs), as),
  selfContained(name, inputs) {
    const document = readDocument(name, inputs);
    const includes = document.root.children.some(({ tag }) => tag === 'include');
    return includes ? strToU8(selfContained(document)) : inputs.read(name);
  },
  empty: strToU8('<neuroml/>'),
};
