/** A table of numbers, from text as people, instruments and spreadsheets save it. */
import { formatCount, plural } from '../format';
import { findSeparator, splitCells, statedSeparator } from './cells';
import { checkSize, FileError } from './error';
import { checkNoEmptyColumn, checkNotData, findNames } from './header';
import { decodeText, isComment, linesOf, withoutComment, type Line } from './lines';
import { cellError, isValue, NumberReader, startsLikeValue } from './numerals';

export const MAX_TABLE_BYTES = 64_000_000;
export const MAX_HEADER_LINES = 1000;

export interface Table {
  /** The title, comments and header, as written. */
  above: Line[];
  names?: string[];
  width: number;
  /** Row by row. */
  values: Float64Array;
  /** The line of each row. */
  lines: number[];
}

const wordsOf = ({ text }: Line): string[] => withoutComment(text).match(/[^\s,;|"']+/g) ?? [];

/** The lines before the first that is all numbers. */
function findStart(text: string): { above: Line[]; start: number } {
  const above: Line[] = [];
  for (const line of linesOf(text)) {
    const words = isComment(line) ? [] : wordsOf(line);
    if (words.length > 0 && words.every(isValue)) return { above, start: line.number };
    if (above.push(line) > MAX_HEADER_LINES) break;
  }
  // Every row has a fault, such as a column of dates. Reading from the likeliest first row names it.
  const rows = above.filter((line) => !isComment(line) && wordsOf(line).some(startsLikeValue));
  const counts = rows.map((line) => wordsOf(line).length);
  const row = rows.find((_, i) => counts[i] === counts[counts.length >> 1]);
  if (row) return { above: [], start: row.number };
  const where = above.length > MAX_HEADER_LINES ? ` in its first ${formatCount(MAX_HEADER_LINES)} lines` : '';
  throw new FileError(`The file has no rows of numbers${where}. Check that it is the right file.`);
}

function* rowsOf(text: string, start: number): Generator<Line, undefined> {
  for (const line of linesOf(text)) {
    if (line.number >= start && !isComment(line)) yield { text: withoutComment(line.text), number: line.number };
  }
}

function separatorOf(text: string, above: Line[], start: number, expectPairs: boolean): string {
  const stated = statedSeparator(above.at(0));
  if (stated) {
    above.shift();
    return stated;
  }
  const header = above.findLast((line) => !isComment(line)) ?? above.at(-1);
  const named = header && splitCells(header.text, ',').length;
  // A comment without a comma says nothing of the columns.
  const columns = header && isComment(header) && named === 1 ? undefined : named;
  return findSeparator(rowsOf(text, start), expectPairs ? 2 : columns);
}

/** `indent` columns are empty in every row, as when a table does not start in a sheet's first column. */
function readRows(rows: Iterable<Line>, separator: string, indent: number, end: number): Omit<Table, 'above'> {
  const reader = new NumberReader();
  const values: number[] = [];
  const lines: number[] = [];
  for (const { text, number } of rows) {
    const cells = splitCells(text, separator);
    for (let i = 0; i < cells.length; i++) {
      if (i >= indent) values.push(reader.read(cells[i], number, i + 1));
      else if (cells[i] !== '') throw cellError('', lines[0], i + 1);
    }
    if (cells.length !== end) {
      throw new FileError(
        `Line ${number} has ${plural(cells.length, 'cell')}, but line ${lines[0]} has ${formatCount(end)}. Give every row the same number of values.`,
      );
    }
    lines.push(number);
  }
  reader.checkMarks(separator);
  return { width: end - indent, values: new Float64Array(values), lines };
}

export function columnOf({ values, width, lines }: Table, column: number): Float64Array {
  return new Float64Array(lines.length).map((_, row) => values[row * width + column]);
}

export function withoutColumn(table: Table, column: number): Table {
  const { names, width, values } = table;
  return {
    ...table,
    names: names?.toSpliced(column, 1),
    width: width - 1,
    values: values.filter((_, i) => i % width !== column),
  };
}

export function countsRows(table: Table, column: number): boolean {
  return columnOf(table, column).every((value, row, all) => Number.isInteger(value) && value === all[0] + row);
}

/** The first row is 0, 1, 2, …, which is data, or the header that pandas gives to columns without names. */
export function startsWithColumnNumbers({ names, values, width, lines }: Table): boolean {
  return !names && lines.length > 1 && values.subarray(0, width).every((value, i) => value === i);
}

function withoutIndex(table: Table): Table {
  const unnamed = table.width > 1 && /^(?:Unnamed: 0)?$/i.test(table.names?.[0] ?? 'none');
  return unnamed && countsRows(table, 0) ? withoutColumn(table, 0) : table;
}

/** `expectPairs` settles rows such as `1,5` as two numbers. */
export function readTable(bytes: Uint8Array, { expectPairs = false } = {}): Table {
  checkSize(bytes, MAX_TABLE_BYTES, 'a text table', 'Keep fewer values, or save an array as .npy.');
  const text = decodeText(bytes);
  const { above, start } = findStart(text);
  const separator = separatorOf(text, above, start, expectPairs);
  const rows = rowsOf(text, start);
  const top = [rows.next().value, rows.next().value].filter((line) => line !== undefined);
  const [first, second = first] = top.map(({ text }) => splitCells(text, separator));
  checkNotData(above, separator, first.length);
  checkNoEmptyColumn(above, top[0], separator);

  // pandas writes ",0,1,2" above its index and its columns without names.
  const numbered =
    second[0] !== '' && second.length === first.length && first.every((cell, i) => cell === (i ? String(i - 1) : ''));
  const indent = numbered ? 0 : Math.max(0, first.findIndex(Boolean));
  const names = numbered ? first : findNames(above, separator, first.length)?.slice(indent);
  const body = readRows(rowsOf(text, numbered ? start + 1 : start), separator, indent, first.length);
  return withoutIndex({ above, names, ...body });
}
