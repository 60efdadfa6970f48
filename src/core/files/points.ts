/** Sweep points: a table with a column for each path and a row for each point. */
import { formatCount } from '../format';
import type { FileColumn, Columns } from './table/columns';
import { FileError } from './error';
import { NOTES } from './table/header';
import { cellError, NumberReader, splitQuantity } from './table/numerals';
import { cellAt, readTable, tableText } from './table';

const MAX_POINT_ROWS = 1_000_000;
const MAX_POINT_COLUMNS = 10_000;

export interface PointColumn {
  /** As written, without padding or quotes. A row of units beneath it is added in brackets. */
  header: string;
  /** Its key in `columns`. */
  key?: string;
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
export function readPoints(bytes: Uint8Array, name = '', given?: Columns): Points {
  const table = readTable(tableText(bytes, 'a table of sweep points', name), { knows: Boolean }, given);
  const { lines } = table;
  if (!table.headings && !given) {
    throw new FileError(
      'The file has no header. Head each column with a path, or give "columns", as in {"temperature": 1}.',
    );
  }
  if (table.columns.length > MAX_POINT_COLUMNS)
    throw new FileError(`The file has too many columns. The limit is ${formatCount(MAX_POINT_COLUMNS)}.`);
  if (lines.length > MAX_POINT_ROWS)
    throw new FileError(`The file has too many points. The limit is ${formatCount(MAX_POINT_ROWS)}.`);

  const reader = new NumberReader();
  const read = (column: FileColumn): PointColumn => {
    const { heading: header, key, index } = column;
    const cells: PointColumn['cells'] = [];
    for (let row = 0; row < lines.length; row++) {
      const cell = cellAt(table, row, column);
      const parts = splitQuantity(cell);
      if (!parts) return { header, key, cells: [], fault: cellError(cell, lines[row], index + 1).message };
      const value = reader.read(parts[0], lines[row], index + 1);
      cells.push(parts[1] ? `${value} ${parts[1]}` : value);
    }
    return { header, key, cells };
  };
  const columns = table.columns.filter(({ heading, key }) => key ?? heading).map(read);
  reader.checkMarks(table.separator);
  return { columns: columns.filter(({ header, key, fault }) => key ?? !(fault && NOTES.test(header))), lines };
}
