/** Finds populations by name, and their cells by index or by name. */
import { present } from '../assert';
import { formatCount } from '../format';
import { quote, refuse, suggest } from '../problem';
import type { Indices } from '../schema/fields';
import type { NeuronScope, Population } from './schema';

export const populationOf = ({ settings }: NeuronScope, name: string): Population =>
  present(settings.populations.get(name), `population ${name}`);

export const sizeOf = (scope: NeuronScope, population: string, point = 0): number =>
  scope.at(point)(populationOf(scope, population).size);

const indexes = new WeakMap<string[], Map<string, number>>();

/** Maps each name to its index. The map is built once for a list. */
export function indexOfNames(names: string[]): Map<string, number> {
  const index = indexes.get(names) ?? new Map(names.map((name, i) => [name, i]));
  indexes.set(names, index);
  return index;
}

/** Gives the indices of the chosen cells in ascending order, or undefined if all are chosen. */
export function cellsOf({ names }: Population, size: number, given: Indices, path: string): number[] | undefined {
  if (given === 'all') return undefined;
  const cells = [given].flat().map((cell) => {
    if (typeof cell === 'number') return cell;
    if (!names)
      refuse(
        path,
        `Expected an index from 0, a list of them, or "all", but found ${quote(cell)}. These cells have no names.`,
      );
    return indexOfNames(names).get(cell) ?? refuse(path, `There is no cell ${quote(cell)}. ${suggest(cell, names)}`);
  });
  const last = cells.sort((a, b) => a - b)[cells.length - 1];
  if (last >= size) refuse(path, `There is no cell ${last}: they count from 0 to ${formatCount(size - 1)}.`);
  return [...new Set(cells)];
}

export const isOneCell = (given: Indices): boolean => given !== 'all' && !Array.isArray(given);
