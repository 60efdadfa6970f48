import { readInput, type Inputs } from '../experiment/inputs';
import { refuse } from '../problem';
import { isObject, type JsonObject } from '../schema/fields';
import { valueAt } from '../schema/tree';

export function withImportedCells(raw: JsonObject, inputs: Inputs): JsonObject {
  for (const [name, population] of Object.entries(isObject(raw.populations) ? raw.populations : {})) {
    const [file, path] = [valueAt(population, 'cell.file'), `populations.${name}.cell.file`];
    if (typeof file === 'string')
      readInput(inputs, file, path, 'neuroml', () => refuse(path, 'NeuroML is not read yet.'));
  }
  return raw;
}
