/** The one reader of tables, as people, instruments, spreadsheets, pandas and R save them. */
import { plural } from '../../format';
import { applyKeys, type FileColumn, type ColumnMapping } from './columns';
import { FileError } from '../error';
import { binaryFormatOf } from '../binary';
import { refuseUnsupported } from '../unsupported';
import { findHeader, NO_HEADING, NOTES, type TableHeader, type TableKind } from './header';
import { checkSize, LIMITS } from '../limits';
import { NumberReader, startsLikeValue } from './numerals';
import { rowAt, splitRows, type TableRows } from './rows';
import { decodeText, REPLACEMENT_CHARACTER, encodingError } from '../text';

export interface FileTable extends TableRows, Omit<TableHeader, 'start'> {
  /** The columns, except for row labels and for empty columns without a heading. */
  columns: FileColumn[];
}

/** `kind` names the table in a message, and the file's `name` tells a spreadsheet from text. */
export function tableText(bytes: Uint8Array, kind: string, name = ''): string {
  checkSize(bytes.length, LIMITS.table);
  const binary = binaryFormatOf(bytes);
  if (binary) throw new FileError(`The file is a .${binary.extensions[0]} file, but ${kind} is text. Save it as CSV.`);
  refuseUnsupported(name, bytes);
  return `${decodeText(bytes)}\n`.replace(/\r\n?/g, '\n');
}

export const cellAt = ({ cells, starts }: FileTable, row: number, { index }: FileColumn): string =>
  starts[row] + index < starts[row + 1] ? cells[starts[row] + index] : '';

export const cellsOf = (table: FileTable, column: FileColumn): string[] =>
  table.lines.map((_, row) => cellAt(table, row, column));

/** The numbers of each column. */
export function numbersOf(table: FileTable, columns: FileColumn[]): Float64Array[] {
  const reader = new NumberReader();
  const read = (column: FileColumn, row: number) =>
    reader.read(cellAt(table, row, column), table.lines[row], column.index + 1);
  const numbers = columns.map((column) => new Float64Array(table.lines.length).map((_, row) => read(column, row)));
  reader.checkMarks(table.separator);
  return numbers;
}

/** Lists the columns of numbers. A column of text is left out only if the table has a header. */
export function numberColumns(table: FileTable): FileColumn[] {
  const isText = (column: FileColumn): boolean =>
    !table.lines.some((_, row) => startsLikeValue(cellAt(table, row, column))) && cellsOf(table, column).some(Boolean);
  const numbers = table.columns.filter(
    (column) => column.key !== undefined || !table.headings || !(NOTES.test(column.heading) || isText(column)),
  );
  return numbers.length > 0 ? numbers : table.columns;
}

function refuseUndecodable(table: FileTable): void {
  for (const column of table.columns.filter(({ heading }) => !NOTES.test(heading))) {
    if (column.heading.includes(REPLACEMENT_CHARACTER))
      throw encodingError(`The heading of column ${column.index + 1}`);
    const row = cellsOf(table, column).findIndex((cell) => cell.includes(REPLACEMENT_CHARACTER));
    if (row >= 0) throw encodingError(`Line ${table.lines[row]}`);
  }
}

/** `text` is from `tableText`. */
export function readTable(text: string, kind: TableKind, given: ColumnMapping = {}): FileTable {
  const rows = splitRows(text, kind.severalColumns === true || Object.keys(given).length > 1);
  const named = Object.values(given).filter((wanted) => typeof wanted === 'string');
  const { start, ...header } = findHeader(text, rows, kind, named);
  const { headings } = header;
  const columns = (headings ?? rowAt(rows, start)).map((_, index): FileColumn => ({
    index,
    heading: headings?.[index] ?? '',
  }));
  const table = { ...rows, ...header, columns, starts: rows.starts.slice(start), lines: rows.lines.slice(start) };
  const { starts, lines } = table;
  const wide = lines.findIndex((_, row) => starts[row + 1] - starts[row] > columns.length);
  if (wide >= 0) {
    throw new FileError(
      `Line ${lines[wide]} has ${plural(rowAt(table, wide).length, 'cell')}, but ${headings ? 'the header' : `line ${lines[0]}`} has ${columns.length}. Put quotes around a cell that holds the separator, and # before a title.`,
    );
  }
  if (text.includes(REPLACEMENT_CHARACTER)) refuseUndecodable(table);
  applyKeys(columns, given);
  const firstHeaded = columns.findIndex(({ heading }) => !NO_HEADING.test(heading));
  const isLeftOut = (column: FileColumn): boolean =>
    column.index < firstHeaded || (!column.heading && lines.every((_, row) => cellAt(table, row, column) === ''));
  return { ...table, columns: columns.filter((column) => column.key !== undefined || !isLeftOut(column)) };
}

/** Refuses to read columns by position if a line above them, which is not a header, seems to describe them. */
export function refuseHint({ above }: FileTable, hint: RegExp, what: string, example: string): void {
  const line = above.findLastIndex((text) => hint.test(text)) + 1;
  if (line > 0) throw new FileError(`Line ${line} names ${what}, but is no header. Give "columns", as in ${example}.`);
}
