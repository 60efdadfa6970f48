/** Gives a population's cells their names, from the experiment or from an edge list. */
import type { ExperimentData } from '../../experiment/data';
import { readInput, type Inputs } from '../../experiment/inputs';
import { readEdges, type EdgeList } from './edges';
import { extensionOf } from '../../files/format';
import type { ColumnMapping } from '../../files/table/columns';
import { formatCount, plural } from '../../format';
import { quote, refuse } from '../../problem';
import { readColumns } from '../../schema/data-file';
import { isObject, type Json, type JsonObject } from '../../schema/fields';
import { valueAt } from '../../schema/tree';
import { networkEdges } from '../neuroml/connections';
import { NEUROML_LIMIT, openFile } from '../neuroml/documents';
import { population as schema, type Population } from '../schema/populations';

export function edgeListOf(inputs: Inputs, file: string, columns: ColumnMapping | undefined, path: string): EdgeList {
  if (['nml', 'xml'].includes(extensionOf(file)))
    return readInput(inputs, file, path, 'network', () => networkEdges(openFile(file, inputs).root), NEUROML_LIMIT);
  return readInput(inputs, file, path, JSON.stringify(['edges', columns]), (bytes) => readEdges(bytes, columns));
}

/** `namesFrom` reads its file as the first projection with that file does. */
function cellsIn(raw: JsonObject, file: string, path: string, inputs: Inputs): string[] {
  const names = Object.keys(isObject(raw.projections) ? raw.projections : {});
  const connect = names.map((name) => `projections.${name}.connect`).find((at) => valueAt(raw, `${at}.file`) === file);
  const given = connect && valueAt(raw, `${connect}.columns`);
  const columns = connect && given !== undefined ? readColumns(given, `${connect}.columns`) : undefined;
  return edgeListOf(inputs, file, columns, connect ? `${connect}.file` : `${path}.namesFrom`).cells;
}

const isNames = (value: Json | undefined): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((name) => typeof name === 'string');

function namesInFile(raw: JsonObject, file: string, path: string, inputs: Inputs): string[] {
  const cells = cellsIn(raw, file, path, inputs);
  const { max } = schema.fields.names;
  if (cells.length > max) {
    refuse(
      `${path}.namesFrom`,
      `${quote(file)} has ${formatCount(cells.length)} cells. The limit for names is ${formatCount(max)}. Number the cells from 0, and give "size" instead.`,
    );
  }
  return cells;
}

function checkNames(names: string[], path: string): void {
  const seen = new Set<string>();
  names.forEach((name, i) => {
    if (name.trim() === '') refuse(`${path}.names.${i}`, 'This name is empty. Give each cell a name.');
    if (seen.has(name)) refuse(`${path}.names.${i}`, `${quote(name)} stands twice. Give each cell a name of its own.`);
    seen.add(name);
  });
}

function withCellNames(population: JsonObject, path: string, inputs: Inputs, raw: JsonObject): JsonObject {
  const { sweep } = raw;
  const { namesFrom, names: given, size } = population;
  if (given !== undefined && !isNames(given)) return population;
  const names =
    given ??
    (typeof namesFrom === 'string' && namesFrom !== '' ? namesInFile(raw, namesFrom, path, inputs) : undefined);
  if (!names) return population;
  if (namesFrom === undefined) checkNames(names, path);
  const count = `The names make ${plural(names.length, 'cell')}`;
  if (isObject(sweep) && sweep[`${path}.size`] !== undefined)
    refuse(`sweep.${path}.size`, `${count}, so the size cannot be swept. Remove this, or the names.`);
  if (size !== undefined && typeof size !== 'number' && typeof size !== 'string') return { ...population, names };
  if (size !== undefined && Number(size) !== names.length)
    refuse(`${path}.size`, `${count}, but this is ${quote(size)}. Remove "size".`);
  return { ...population, names, size: names.length };
}

/** Writes out `names` from `namesFrom`, and `size` from `names`. What is malformed is left for the schema to report. */
export function withNames(raw: JsonObject, inputs: Inputs): JsonObject {
  if (!isObject(raw.populations)) return raw;
  const populations = Object.entries(raw.populations).map(([name, population]): [string, Json | undefined] => [
    name,
    isObject(population) ? withCellNames(population, `populations.${name}`, inputs, raw) : population,
  ]);
  return { ...raw, populations: Object.fromEntries(populations) };
}

const checked = new WeakSet<string[]>();

/** Results hold both keys, and open by their `names` alone. A run needs the two to agree. */
export function checkNamesFrom(
  { filled, inputs }: ExperimentData,
  { names, namesFrom }: Population,
  path: string,
): void {
  if (!names || !namesFrom || checked.has(names)) return;
  const cells = cellsIn(filled, namesFrom, path, inputs);
  if (names.length !== cells.length || names.some((name, i) => name !== cells[i]))
    refuse(`${path}.names`, `These are not the cells of ${quote(namesFrom)}. Remove "names" or "namesFrom".`);
  checked.add(names);
}
