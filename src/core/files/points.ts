/** Sweep points: a table with a column for each path and a row for each point. */
import { formatCount } from '../format';
import type { FileColumn, ColumnMapping } from './table/columns';
import { FileError } from './error';
import { NOTES } from './table/header';
import { cellError, NumberReader, splitQuantity } from './table/numerals';
import { cellAt, readTable, tableText } from './table';

const MAX_POINT_ROWS = 1_000_000;
const MAX_POINT_COLUMNS = 10_000;

export interface PointColumn {
  /** The header as written, without padding or quotes. A unit from a row beneath it is added in brackets. */
  header: string;
  /** The column's key in `columns`. */
  key?: string;
  /** A cell for each row: a bare number, or a quantity as an experiment spells it, such as "0.5 nA". */
  cells: (number | string)[];
  /**
   * Why the column cannot be used, in which case it has no cells. This is an error only if the column is swept, since
   * summary.csv has columns of text and of missing measures.
   */
  fault?: string;
}

export interface PointTable {
  /** The columns that have a header, except for columns of remarks. */
  columns: PointColumn[];
  /** The line of each row. */
  lines: number[];
}

/** The extension of the file's `name` tells a spreadsheet from text. */
export function readPoints(bytes: Uint8Array, name = '', given?: ColumnMapping): PointTable {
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
