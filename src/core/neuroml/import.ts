/** Cells that start from a NeuroML file, as others start from a preset. */
import type { Inputs } from '../experiment/inputs';
import { FileError } from '../files/error';
import { population } from '../neuron/schema/populations';
import { quote, refuse, type Problem } from '../problem';
import { isObject, type JsonObject } from '../schema/fields';
import { childOf, fill } from '../schema/tree';
import { listed, readCell, type ImportedCell } from './cell';
import { readDocument } from './documents';

/** Whether the key at this path names a NeuroML file. */
export const isCellFile = (path: string): boolean => /^populations\.[^.]+\.cell\.file$/.test(path);

/** An error is reported at the key `path`. */
export function importCell(file: string, path: string, inputs: Inputs): ImportedCell {
  try {
    return readCell(readDocument(file, inputs));
  } catch (error) {
    if (error instanceof FileError) refuse(path, `Cannot use ${quote(file)}. ${error.message}`);
    throw error;
  }
}

function importsOf({ populations }: JsonObject, inputs: Inputs) {
  return Object.entries(isObject(populations) ? populations : {}).flatMap(([name, group]) => {
    const [own, path] = [childOf(group, 'cell'), `populations.${name}.cell.file`];
    if (!isObject(group) || !isObject(own) || typeof own.file !== 'string' || own.file === '') return [];
    if (own.preset !== undefined) refuse(path, 'A cell starts from "preset" or from "file". Remove one.');
    return [{ name, group, own, path, file: own.file, ...importCell(own.file, path, inputs) }];
  });
}

export function withImportedCells(raw: JsonObject, inputs: Inputs): JsonObject {
  const groups = importsOf(raw, inputs).map(({ name, group, own, file, cell }) => {
    const field = { ...population.fields.cell, presetKey: 'file', presets: { [file]: cell } };
    return [name, { ...group, cell: fill(field, own) }] as const;
  });
  return isObject(raw.populations)
    ? { ...raw, populations: { ...raw.populations, ...Object.fromEntries(groups) } }
    : raw;
}

const feelsTemperature = ({ channels }: JsonObject): boolean =>
  Object.values(isObject(channels) ? channels : {}).some((each) => childOf(each, 'q10') ?? childOf(each, 'nernst'));

/** `raw` is the experiment as written, with no defaults. */
export function importWarnings(raw: JsonObject, inputs: Inputs): Problem[] {
  const hasTemperature = (raw.temperature ?? childOf(raw.sweep, 'temperature')) !== undefined;
  return importsOf(raw, inputs).flatMap(({ path, cell, unused }) =>
    [
      unused.length > 0 && `Only the cell is imported, without ${listed(unused)}.`,
      !hasTemperature &&
        feelsTemperature(cell) &&
        'This cell depends on temperature. Set "temperature", or it is 6.3 °C.',
    ].flatMap((message) => (message ? [{ path, message }] : [])),
  );
}
