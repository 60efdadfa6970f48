/** Tables that the window saves as CSV. */
import { rm } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import type { ExportedColumn } from '../../core/bridge/exports';
import type { ResultColumn } from '../../core/experiment/model';
import { formatCount } from '../../core/format';
import type { CsvStyle } from '../../core/messages';
import { CsvWriter } from '../../engine/store/csv';
import { rename } from '../../engine/store/inputs/rename';
import { EXCEL_ROWS } from '../../engine/store/results/copy';

/** This many fields are written between two turns of the event loop. */
const FIELDS_AT_ONCE = 2 ** 16;

async function writeRows(path: string, table: ExportedColumn[], style: CsvStyle): Promise<void> {
  // An apostrophe keeps a spreadsheet from running a name as a formula.
  const header = table.map(({ name }) => name.replace(/^(?=[\s=+@-])/, "'"));
  const columns = table.map(({ name, values }): ResultColumn =>
    Array.isArray(values)
      ? { name, type: 'f64', labels: values }
      : { name, type: values instanceof Float32Array ? 'f32' : 'f64' },
  );
  const rows = table[0].values.length;
  const each = Math.ceil(FIELDS_AT_ONCE / table.length);
  const fields = new Float64Array(each * table.length);
  const writer = new CsvWriter(path, header, style);
  try {
    for (let first = 0; first < rows; first += each) {
      let at = 0;
      for (let row = first; row < Math.min(first + each, rows); row++)
        for (const { values } of table) fields[at++] = Array.isArray(values) ? row : values[row];
      writer.rows(columns, fields, 0, at);
      await setImmediate();
    }
  } finally {
    writer.close();
  }
}

/** The file appears whole or not at all. */
export async function writeTable(path: string, table: ExportedColumn[], style: CsvStyle): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  try {
    await writeRows(partial, table, style);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

export const excelWarning = (files: string[]): string =>
  `${files.join(' and ')} ${files.length > 1 ? 'have' : 'has'} more than the ${formatCount(EXCEL_ROWS)} rows that Excel opens. ` +
  'Nothing is missing from the file, and pandas or R read all of it. For Excel, save one point, or lengthen the sample interval.';
