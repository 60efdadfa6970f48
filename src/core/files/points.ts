/** Sweep points: a table with a column for each path and a row for each point. */
import { formatCount, plural } from '../format';
import { splitCells } from './cells';
import { FileError } from './error';
import { refuseBinary } from './formats';
import { findHeader, splitQuantity } from './headed';
import { NOTES } from './header';
import { checkSize, LIMITS } from './limits';
import { rowsOf } from './lines';
import { cellError, NumberReader } from './numerals';
import { decodeText } from './text';

const MAX_POINT_ROWS = 1_000_000;
const MAX_POINT_COLUMNS = 10_000;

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
  /** Those that have a header, but for remarks. */
  columns: PointColumn[];
  /** The line of each row. */
  lines: number[];
}

/** `name` is the file's, whose ending tells a spreadsheet from text. */
export function readPoints(bytes: Uint8Array, name = ''): Points {
  checkSize(bytes.length, LIMITS.table);
  refuseBinary(bytes, 'a table of sweep points', name);
  const text = decodeText(bytes);
  const found = findHeader(text);
  if (!found) {
    throw new FileError(
      'The file has no header with rows of numbers beneath it. Head each column with a path, such as "temperature", and give each point a row.',
    );
  }
  const { names, separator, start } = found;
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
  for (const line of rowsOf(text, start)) {
    const row = splitCells(line.text, separator);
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
  const isNotes = ({ header, fault }: PointColumn): boolean => fault !== undefined && NOTES.test(header);
  return { columns: columns.filter((column) => column.header && !isNotes(column)), lines };
}
