/** Imports the cells that start from a NeuroML file, as others start from a preset. */
import type { ExperimentData } from '../../experiment/data';
import type { Inputs } from '../../experiment/inputs';
import { FileError } from '../../files/error';
import { population } from '../schema/populations';
import { quote, refuse, type Problem } from '../../problem';
import { isObject, type JsonObject } from '../../schema/fields';
import { childOf, fill } from '../../schema/tree';
import { cellNamed, listNames, morphologyOf, readCell, type ImportedCell } from './cell';
import { Components } from './components';
import { componentsOf, readDocument, type NeuromlDocument } from './documents';
import type { NeuromlMorphology } from './morphology';

/** Reads something from a file and its includes, and reports any error at the key `path`. */
export function fromDocument<T>(file: string, path: string, inputs: Inputs, read: (document: NeuromlDocument) => T): T {
  try {
    return read(readDocument(file, inputs));
  } catch (error) {
    if (error instanceof FileError) refuse(path, `Cannot use ${quote(file)}. ${error.message}`);
    throw error;
  }
}

export const importCell = (
  file: string,
  path: string,
  inputs: Inputs,
  id?: string,
  more?: NeuromlDocument[],
): ImportedCell => fromDocument(file, path, inputs, (document) => readCell(document, id, more));

export function morphologyIn(document: NeuromlDocument, id: string | undefined): NeuromlMorphology {
  const components = new Components(componentsOf(document));
  return morphologyOf(cellNamed(components.all, id), components);
}

function importsOf({ populations }: JsonObject, inputs: Inputs) {
  return Object.entries(isObject(populations) ? populations : {}).flatMap(([name, entry]) => {
    const written = childOf(entry, 'cell');
    const path = `populations.${name}.cell.file`;
    if (!isObject(entry) || !isObject(written) || typeof written.file !== 'string' || written.file === '') return [];
    if (written.preset !== undefined) refuse(path, 'A cell starts from "preset" or from "file". Remove one.');
    const more = (Array.isArray(written.include) ? written.include : []).flatMap((file, i) =>
      typeof file === 'string' && file !== ''
        ? fromDocument(file, `populations.${name}.cell.include.${i}`, inputs, (document) => document)
        : [],
    );
    const id = typeof written.id === 'string' ? written.id : undefined;
    return [{ name, entry, written, path, file: written.file, ...importCell(written.file, path, inputs, id, more) }];
  });
}

const temperaturesOf = (imports: ImportedCell[]): number[] => [
  ...new Set(imports.flatMap(({ temperatures }) => temperatures)),
];

/** Writes each imported cell into the experiment. The experiment's own temperature goes before that of the files. */
export function withImportedCells(raw: JsonObject, inputs: Inputs): JsonObject {
  if (!isObject(raw.populations)) return raw;
  const imports = importsOf(raw, inputs);
  const entries = imports.map(({ name, entry, written, file, cell }) => {
    const field = { ...population.fields.cell, presetKey: 'file', presets: { [file]: cell } };
    return [name, { ...entry, cell: fill(field, written) }] as const;
  });
  const temperature = raw.temperature ?? temperaturesOf(imports).at(0);
  return {
    ...raw,
    ...(temperature !== undefined && { temperature }),
    populations: { ...raw.populations, ...Object.fromEntries(entries) },
  };
}

const feelsTemperature = ({ channels }: JsonObject): boolean =>
  Object.values(isObject(channels) ? channels : {}).some(
    (each) => childOf(each, 'q10') ?? childOf(each, 'nernst') ?? JSON.stringify(each).includes('celsius'),
  );

/** Refuses files that disagree on the temperature, and gives warnings. `raw` is the experiment with no defaults. */
export function checkImports(raw: JsonObject, { inputs, axes }: ExperimentData): Problem[] {
  const imports = importsOf(raw, inputs);
  const isGiven = raw.temperature !== undefined || axes.some(({ path }) => path === 'temperature');
  const taken = isGiven ? [] : temperaturesOf(imports);
  if (taken.length > 1)
    refuse('temperature', `The NeuroML networks differ in temperature: ${taken.join(' and ')} °C. Give this key.`);
  const isUnset = !isGiven && taken.length === 0;
  return imports.flatMap(({ path, cell, unused, temperatures }) => {
    const isTaken = !isGiven && temperatures.length > 0;
    const imported = isTaken ? `the cell and the temperature of ${taken[0]} °C are` : 'the cell is';
    return [
      unused.length > 0 && `Only ${imported} imported, without ${listNames(unused)}.`,
      isUnset && feelsTemperature(cell) && 'This cell depends on temperature. Set "temperature", or it is 6.3 °C.',
    ].flatMap((message) => (message ? [{ path, message }] : []));
  });
}
