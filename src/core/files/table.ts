/** A table of numbers, from text as people, instruments and spreadsheets save it. */
import { formatCount, plural } from '../format';
import { findSeparator, splitCells, statedSeparator } from './cells';
import { FileError } from './error';
import { findHeader } from './headed';
import { checkNoEmptyColumn, checkNotData, findNames, MAX_HEADER_LINES, NOTES } from './header';
import { checkSize, LIMITS } from './limits';
import { isComment, linesOf, rowsOf, withoutComment, type Line } from './lines';
import { cellError, isValue, NumberReader, startsLikeValue } from './numerals';
import { decodeText } from './text';

/** The experiment's key `columns`: for each use, the heading of a column or its number from 1. */
export type Columns = Record<string, string | number>;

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

function readNumbers(text: string, expectPairs: boolean): Table {
  const { above, start } = findStart(text);
  const separator = separatorOf(text, above, start, expectPairs);
  const rows = rowsOf(text, start);
  const top = [rows.next().value, rows.next().value].filter((line) => line !== undefined);
  const [first, second = first] = top.map(({ text }) => splitCells(text, separator));
  checkNotData(above, separator, first.length);
  checkNoEmptyColumn(above, top[0], separator);

  // pandas writes ",0,1,2" above its index and its columns without names.
  const headed = findNames(above, separator, first.length);
  const numbered =
    !headed?.[0] &&
    second[0] !== '' &&
    second.length === first.length &&
    first.every((cell, i) => cell === (i ? String(i - 1) : ''));
  const indent = numbered ? 0 : Math.max(0, first.findIndex(Boolean));
  const names = numbered ? first : headed?.slice(indent);
  const body = readRows(rowsOf(text, numbered ? start + 1 : start), separator, indent, first.length);
  return withoutIndex({ above, names, ...body });
}

/** The table without its columns of text, if it has a header and any such. */
function readBesideText(text: string): Table | undefined {
  const header = findHeader(text);
  if (!header) return undefined;
  const { above, names, separator, start } = header;
  const [worded, numbered] = [new Set<number>(), new Set<number>()];
  for (const row of rowsOf(text, start)) {
    const cells = splitCells(row.text, separator);
    if (cells.length > names.length) return undefined;
    cells.forEach((cell, i) => cell && (startsLikeValue(cell) ? numbered : worded).add(i));
  }
  const isText = (i: number): boolean => NOTES.test(names[i]) || (worded.has(i) && !numbered.has(i));
  const kept = [...names.keys()].filter((i) => !isText(i) && (names[i] !== '' || numbered.has(i)));
  if (kept.length === 0 || ![...names.keys()].some(isText)) return undefined;
  // A first row with a slip in it must not pass for a title.
  checkNotData(above, separator, names.length);
  const reader = new NumberReader();
  const [values, lines]: number[][] = [[], []];
  for (const { text: row, number } of rowsOf(text, start)) {
    const cells = splitCells(row, separator);
    for (const i of kept) values.push(reader.read(cells.at(i) ?? '', number, i + 1));
    lines.push(number);
  }
  reader.checkMarks(separator);
  const table = { above, names: kept.map((i) => names[i]), width: kept.length, lines };
  return withoutIndex({ ...table, values: new Float64Array(values) });
}

/** `expectPairs` settles rows such as `1,5` as two numbers. */
export function readTable(bytes: Uint8Array, { expectPairs = false } = {}): Table {
  checkSize(bytes.length, LIMITS.table);
  const text = decodeText(bytes);
  try {
    return readNumbers(text, expectPairs);
  } catch (error) {
    const table = error instanceof FileError && readBesideText(text);
    if (table) return table;
    throw error;
  }
}
