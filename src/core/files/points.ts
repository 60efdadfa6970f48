/** Sweep points: a table with a column for each path and a row for each point. */
import { formatCount, plural } from '../format';
import { asciiUnits, parseUnit } from '../units';
import { ONE_COLUMN, SPACES, splitCells, statedSeparator } from './cells';
import { checkSize, FileError } from './error';
import { refuseBinary } from './formats';
import { isUnitRow, splitNames, withUnits } from './header';
import { decodeText, isComment, linesOf, withoutComment, type Line } from './lines';
import { cellError, isNumber, isValue, NumberReader } from './numerals';
import { MAX_HEADER_LINES, MAX_TABLE_BYTES } from './table';

export const MAX_POINT_ROWS = 1_000_000;
export const MAX_POINT_COLUMNS = 10_000;

export interface PointColumn {
  /** As written, without padding or quotes. A row of units beneath it is added in brackets. */
  header: string;
  /** One for each row: a bare number, or a quantity as an experiment spells it, such as "0.5 nA". */
  cells: (number | string)[];
  /**
   * Why the column cannot be used, in which case it has no cells. That is no error until the column is wanted:
   * summary.csv has columns of text, and of missing measures.
   */
  fault?: string;
}

export interface Points {
  /** Those that have a header. */
  columns: PointColumn[];
  /** The line of each row. */
  lines: number[];
}

interface Header {
  names: string[];
  separator: string;
  /** The line of the first row. */
  start: number;
}

const QUANTITY = /^([+−-]?[\d.,]+(?:e[+−-]?\d+)?)\s*([^\d\s.,*/].{0,40})$/i;

function splitQuantity(cell: string): [numeral: string, unit: string] | undefined {
  if (isNumber(cell)) return [cell, ''];
  const match = QUANTITY.exec(cell);
  if (!match || !isNumber(match[1])) return undefined;
  const unit = asciiUnits(match[2]).replace(/\s/g, '');
  return parseUnit(unit) && [match[1], unit];
}

const isEntry = (cell: string): boolean => isValue(cell) || splitQuantity(cell) !== undefined;

/** Paths and units hold no separators, so the header says which it is, whatever commas the rows have. */
function separatorOf(header: string, row: string): string {
  const mark = [';', '|', ',', '\t'].find((separator) => header.includes(separator));
  if (mark) return mark;
  const words = splitCells(row, SPACES);
  return words.length > 1 && words.every(isValue) ? SPACES : ONE_COLUMN;
}

/** Takes `top[i]` for the first row, and what is above it for the header. */
function headerAbove(top: Line[], i: number, stated: string | undefined, leading: boolean): Header | undefined {
  const written = top.slice(0, i).filter((line) => !isComment(line));
  const row = withoutComment(top[i].text);
  // numpy.savetxt writes the header as a comment.
  const last = withoutComment((written.at(-1) ?? top[i - 1]).text.replace(/^\s*[#%]+/, ''));
  const separator = stated ?? separatorOf(last, row);
  const names = splitNames(last, separator);
  const cells = splitCells(row, separator).filter(Boolean);
  if (names.some(isValue) || !cells.slice(0, leading ? 1 : undefined).some(isEntry)) return undefined;
  const before = written.length > 1 && splitNames(written[written.length - 2].text, separator);
  const hasUnits = before && before.length >= names.length && isUnitRow(names);
  return { names: hasUnits ? withUnits(before, names) : names, separator, start: top[i].number };
}

function findHeader(text: string): Header {
  const top: Line[] = [];
  for (const line of linesOf(text)) if (top.push(line) > MAX_HEADER_LINES) break;
  const stated = statedSeparator(top.at(0));
  if (stated) top.shift();
  // A title may have a number in it, but seldom starts with one.
  for (const leading of [true, false]) {
    for (let i = 1; i < top.length; i++) {
      const header = isComment(top[i]) || !/\d/.test(top[i].text) ? undefined : headerAbove(top, i, stated, leading);
      if (header) return header;
    }
  }
  throw new FileError(
    'The file has no header with rows of numbers beneath it. Head each column with a path, such as "temperature", and give each point a row.',
  );
}

/** `name` is the file's, whose ending tells a spreadsheet from text. */
export function readPoints(bytes: Uint8Array, name = ''): Points {
  checkSize(bytes, MAX_TABLE_BYTES, 'a table of sweep points', 'Keep only the columns that are swept.');
  refuseBinary(bytes, 'a table of sweep points', name);
  const text = decodeText(bytes);
  const { names, separator, start } = findHeader(text);
  if (names.length > MAX_POINT_COLUMNS)
    throw new FileError(`The file has too many columns. The limit is ${formatCount(MAX_POINT_COLUMNS)}.`);
  const columns = names.map((header): PointColumn => ({ header, cells: [] }));
  const reader = new NumberReader();
  const lines: number[] = [];
  let sound = names.flatMap((header, i) => (header ? [i] : []));

  const take = (cell: string, line: number, i: number): boolean => {
    const parts = splitQuantity(cell);
    if (!parts) {
      columns[i] = { header: names[i], cells: [], fault: cellError(cell, line, i + 1).message };
      return false;
    }
    const value = reader.read(parts[0], line, i + 1);
    columns[i].cells.push(parts[1] ? `${value} ${parts[1]}` : value);
    return true;
  };
  for (const line of linesOf(text)) {
    if (line.number < start || isComment(line)) continue;
    const row = splitCells(withoutComment(line.text), separator);
    if (row.length > names.length) {
      throw new FileError(
        `Line ${line.number} has ${plural(row.length, 'cell')}, but the header names ${plural(names.length, 'column')}. Give each column a header, and put quotes around a number that holds the separator.`,
      );
    }
    if (lines.push(line.number) > MAX_POINT_ROWS)
      throw new FileError(`The file has too many points. The limit is ${formatCount(MAX_POINT_ROWS)}.`);
    sound = sound.filter((i) => take(row.at(i) ?? '', line.number, i));
  }
  reader.checkMarks(separator);
  return { columns: columns.filter(({ header }) => header), lines };
}
