/** The names of a population's cells. */
import { readInput, type Inputs } from '../../experiment/inputs';
import { readEdges, type EdgeList } from '../../files/edges';
import { formatCount, plural } from '../../format';
import { quote, refuse } from '../../problem';
import { isObject, type Json, type JsonObject } from '../../schema/fields';
import { population as schema } from '../schema/populations';

export function edgeListOf(inputs: Inputs, file: string, path: string): EdgeList {
  return readInput(inputs, file, path, 'edges', readEdges);
}

const isNames = (value: Json | undefined): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((name) => typeof name === 'string');

function namesInFile(file: string, given: Json | undefined, path: string, inputs: Inputs): string[] {
  const { cells } = edgeListOf(inputs, file, `${path}.namesFrom`);
  const { max } = schema.fields.names;
  if (cells.length > max) {
    refuse(
      `${path}.namesFrom`,
      `${quote(file)} has ${formatCount(cells.length)} cells. The limit for names is ${formatCount(max)}. Number the cells from 0, and give "size" instead.`,
    );
  }
  if (isNames(given) && (given.length !== cells.length || given.some((name, i) => name !== cells[i])))
    refuse(`${path}.names`, `These are not the cells of ${quote(file)}. Remove "names" or "namesFrom".`);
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

function named(population: JsonObject, path: string, inputs: Inputs, sweep: Json | undefined): JsonObject {
  const { namesFrom, names: given, size } = population;
  if (given !== undefined && !isNames(given)) return population;
  const names = typeof namesFrom === 'string' && namesFrom !== '' ? namesInFile(namesFrom, given, path, inputs) : given;
  if (!names) return population;
  if (names === given) checkNames(names, path);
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
    isObject(population) ? named(population, `populations.${name}`, inputs, raw.sweep) : population,
  ]);
  return { ...raw, populations: Object.fromEntries(populations) };
}
