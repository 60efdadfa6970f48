/** Writes out what an experiment takes from other files. Doing so again changes nothing. */
import type { Inputs } from '../experiment/inputs';
import type { JsonObject } from '../schema/fields';
import { withImportedCells } from './neuroml/import';
import { withNames } from './network/names';

export function expandNeurons(raw: JsonObject, inputs: Inputs): JsonObject {
  return withNames(withImportedCells(raw, inputs), inputs);
}
