/** Selects a projection's rows in an edge list, and finds the cells that they name. */
import type { EdgeList } from '../edges';
import { FileError } from '../../../files/error';
import { plural } from '../../../format';
import { quote, refuse, suggest } from '../../../problem';
import { indexOfNames } from '../../cells';

export interface EdgeEnd {
  population: string;
  size: number;
  names?: string[];
}

export interface EdgeSelection {
  from: EdgeEnd;
  to: EdgeEnd;
  gap: boolean;
  type?: string;
  /** The names of the cells of all populations. */
  known: string[][];
}

/** `reversed` marks a gap junction that the file lists from its target to its source. */
export type EdgeVisitor = (row: number, source: number, target: number, reversed: boolean) => void;

const ELECTRICAL = /^(?:elec(?:tric(?:al)?)?|gap|gj|ej)(?:[\s_-]?(?:junction|synapse)s?)?$/i;
const CHEMICAL = /^chem(?:ical)?(?:[\s_-]?synapses?)?$/i;

function typeFilter({ types, places }: EdgeList, { type, gap }: EdgeSelection, path: string): (row: number) => boolean {
  if (!types) {
    if (type !== undefined) refuse(path, 'The file has no column of types. Remove this key, or name one in "columns".');
    return () => true;
  }
  const { names, ofRow } = types;
  const listing = `${names.slice(0, 24).map(quote).join(', ')}${names.length > 24 ? ', …' : ''}`;
  if (type === undefined && !names.every((name) => ELECTRICAL.test(name) || CHEMICAL.test(name)))
    refuse(path, `It is not clear which rows suit this synapse. Set "type" to one of the file's types: ${listing}.`);
  // The types of a NeuroML network are ids, in which case matters.
  const plain = (name: string): string => (places ? name : name.toLowerCase());
  const chosen = names.map((name) =>
    type === undefined ? ELECTRICAL.test(name) === gap : plain(name) === plain(type),
  );
  if (chosen.includes(true)) return (row) => chosen[ofRow[row]];
  if (type !== undefined) refuse(path, `No row has the type ${quote(type)}. ${suggest(type, names)}`);
  return refuse(
    path,
    `No row is ${gap ? 'electrical' : 'chemical'}. Change the synapse, or set "type" to one of: ${listing}.`,
  );
}

/**
 * Reads a cell's index, or gives -1. numpy.savetxt writes 12 as 1.200000000000000000e+01, and R writes 100000 as 1e+05.
 */
function asIndex(cell: string): number {
  const value = /^\d+(?:[.,]0*|(?:[.,]\d*)?e[+-]?\d+)?$/i.test(cell) ? Number(cell.replace(',', '.')) : -1;
  return Number.isInteger(value) ? value : -1;
}

/** Gives each cell of the file its index in the population, or -1. */
function indicesIn({ names, size }: EdgeEnd, cells: string[]): Int32Array {
  const byName = names && indexOfNames(names);
  return Int32Array.from(cells, (cell) => {
    const index = byName ? (byName.get(cell) ?? -1) : asIndex(cell);
    return index < size ? index : -1;
  });
}

function unknownCell(cell: string, line: number, { population, names, size }: EdgeEnd): FileError {
  let advice = `Its cells have no names. Give it "names", or set its "namesFrom" to this file.`;
  if (names) advice = suggest(cell, names);
  else if (asIndex(cell) >= 0)
    advice = `It has ${plural(size, 'cell')}, numbered from 0. Raise its "size", or correct the row.`;
  return new FileError(`Line ${line}: "${population}" has no cell ${quote(cell)}. ${advice}`);
}

/** Visits the selected rows. An unclear type of row is reported at the key `typePath`. */
export function forEachRow(list: EdgeList, selection: EdgeSelection, typePath: string, visit: EdgeVisitor): void {
  const { from, to, gap } = selection;
  const suits = typeFilter(list, selection, typePath);
  const recurrent = from.population === to.population;
  const inFrom = indicesIn(from, list.cells);
  const inTo = recurrent ? inFrom : indicesIn(to, list.cells);
  let known: Set<string> | undefined;
  const check = (row: number, cell: number, side: EdgeEnd, here: Int32Array, opposite: Int32Array): void => {
    if (here[cell] >= 0 || (side.names && opposite[cell] >= 0)) return;
    known ??= new Set(selection.known.flat());
    if (!known.has(list.cells[cell])) throw unknownCell(list.cells[cell], list.lines[row], side);
  };
  for (let row = 0; row < list.lines.length; row++) {
    if (!suits(row)) continue;
    const a = list.sources[row];
    const b = list.targets[row];
    if (inFrom[a] >= 0 && inTo[b] >= 0) {
      if (!gap || !recurrent || inFrom[a] < inTo[b]) visit(row, inFrom[a], inTo[b], false);
      else if (inFrom[a] > inTo[b]) visit(row, inTo[b], inFrom[a], true);
    } else if (gap && (from.names ?? to.names) && inFrom[b] >= 0 && inTo[a] >= 0) {
      visit(row, inFrom[b], inTo[a], true);
    } else {
      check(row, a, from, inFrom, inTo);
      check(row, b, to, inTo, inFrom);
    }
  }
}
