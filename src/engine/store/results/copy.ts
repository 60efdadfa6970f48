/** Copies results, in the style of CSV that is asked for. No number of a CSV file is printed anew. */
import { randomUUID } from 'node:crypto';
import { closeSync, copyFileSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { CsvStyle } from '../../../core/messages';
import { MODULES } from '../../../core/models';
import { renameSync } from '../inputs/rename';
import { mergeShards } from '../shards/merge';
import { CsvWriter } from '../csv';
import { checkDisk } from '../disk';
import { ResultFolder } from '../folder';
import { isCsvTable, isTable, RECORD_FILE } from '../names';
import { NpyFile } from '../npy/file';
import type { RunFacts } from '../record';
import { removeTree } from '../work';
import { CsvFile, MARKS } from './csv-file';
import { contentsOf, type FolderContents } from './folder';
import type { TableFiles } from './csv-file';

/** The number of rows that a sheet of Excel can hold. */
export const EXCEL_ROWS = 1_048_576;
const TEXT_COLUMNS = new Set(['status', 'cause', 'device', ...MODULES.flatMap(({ textColumns = [] }) => textColumns)]);
const NEWLINE = 10;
const BUFFER_BYTES = 2 ** 20;

/** Writes the header, and the rows between two offsets. */
function copyRows(file: CsvFile, from: number, to: number, target: string, style: CsvStyle): void {
  const was = MARKS[file.style];
  const is = MARKS[style];
  // In a probe's table every column after the time is numeric, whatever the probe is called.
  const numeric = file.header.map((name, i) => !TEXT_COLUMNS.has(name) || (file.time === 1 && i > 1));
  const descriptor = openSync(target, 'w');
  let out = Buffer.allocUnsafe(BUFFER_BYTES);
  let length = 0;
  const copy = (start: number, end: number): number =>
    file.scan(start, ({ bytes, starts, count, offset }) => {
      if (offset >= end) return false;
      const size = starts[count] - starts[0];
      if (length + size > out.length) {
        writeFileSync(descriptor, out.subarray(0, length));
        length = 0;
        if (size > out.length) out = Buffer.allocUnsafe(size);
      }
      for (let field = 0; field < count; field++) {
        const mark = offset > 0 && numeric[field] ? was.decimal : -1;
        for (let at = starts[field], stop = starts[field + 1] - 1; at < stop; at++)
          out[length++] = bytes[at] === mark ? is.decimal : bytes[at];
        out[length++] = field === count - 1 ? NEWLINE : is.separator;
      }
      return true;
    });
  try {
    copy(0, file.start);
    copy(from, to);
    writeFileSync(descriptor, out.subarray(0, length));
  } finally {
    closeSync(descriptor);
  }
}

/** Prints a .npy table, with the bytes that its run would have written as CSV. */
function printTable(file: NpyFile, target: string, style: CsvStyle, point?: number): void {
  const [from, to] = point === undefined ? [file.start, file.size] : [file.seek(point), file.seek(point + 1)];
  const csv = new CsvWriter(target, file.header, style);
  try {
    file.scan(from, (row) => {
      if (row.offset >= to) return false;
      file.types.forEach((type, i) => {
        if (type === 'text') csv.text(row.text(i));
        else if (type === 'f32') csv.float32(row.number(i));
        else csv.number(row.number(i));
      });
      csv.endRow();
      return true;
    });
  } finally {
    csv.close();
  }
}

function copyTable(source: string, target: string, style: CsvStyle, point?: number): void {
  if (source.endsWith('.npy')) {
    NpyFile.read(source, (file) => printTable(file, target, style, point));
    return;
  }
  CsvFile.read(source, (file) => {
    if (point !== undefined) copyRows(file, file.seek(point), file.seek(point + 1), target, style);
    else if (file.style === style) copyFileSync(source, target);
    else copyRows(file, file.start, file.size, target, style);
  });
}

/** Gives `use` the results as one folder. Shards are first merged in a hidden folder within `beside`. */
async function asWhole(
  contents: FolderContents,
  beside: string,
  use: (whole: FolderContents) => unknown,
): Promise<void> {
  if (contents.form !== 'shards') return void (await use(contents));
  const out = join(beside, `.merging-${randomUUID()}`);
  try {
    await mergeShards(contents.parts, { out, force: false, signal: new AbortController().signal });
    await use(contentsOf(out));
  } finally {
    await removeTree(out);
  }
}

/** Writes a table under a temporary name and renames it, so that the file appears whole or not at all. */
async function writeAside({ files }: TableFiles, file: string, target: string, write: (aside: string) => unknown) {
  if (!files.includes(file) || !isTable(file)) throw new Error(`This run has no ${file}.`);
  const aside = `${target}.${randomUUID().slice(0, 8)}.part`;
  try {
    await write(aside);
    renameSync(aside, target);
  } finally {
    rmSync(aside, { force: true });
  }
}

export const savePoint = (
  tables: TableFiles,
  file: string,
  point: number,
  target: string,
  csv: CsvStyle,
): Promise<void> =>
  writeAside(tables, file, target, (aside) => copyTable(join(tables.parts[0], file), aside, csv, point));

export const saveTable = (contents: FolderContents, file: string, target: string, csv: CsvStyle): Promise<void> =>
  writeAside(contents, file, target, (aside) =>
    asWhole(contents, dirname(target), ({ parts }) => copyTable(join(parts[0], file), aside, csv)),
  );

/** Copies a finished run, under the same rules as writing one. */
export async function saveRun(contents: FolderContents, target: string, csv: CsvStyle, force: boolean): Promise<void> {
  if (contents.parts.some((part) => resolve(part) === resolve(target)))
    throw new Error('This is the folder that the run is in. Choose another.');
  const folder = await ResultFolder.claim(target, contents.files, force);
  try {
    await asWhole(contents, folder.work, async ({ parts: [from], files }) => {
      const bytes = files.reduce((sum, file) => sum + statSync(join(from, file)).size, 0);
      checkDisk(target, bytes, 'Free some space, or choose another disk.');
      for (const file of files) {
        if (isCsvTable(file)) copyTable(join(from, file), join(folder.work, file), csv);
        else copyFileSync(join(from, file), join(folder.work, file));
      }
      const record = JSON.parse(readFileSync(join(from, RECORD_FILE), 'utf8')) as Partial<RunFacts>;
      const copied = { ...record, warnings: record.warnings ?? [], csv, files };
      await folder.commit(copied);
    });
  } catch (error) {
    await folder.abandon();
    throw error;
  }
}

/** Whether a table has more rows, its header included, than Excel shows. */
export function passesExcel(path: string): boolean {
  if (statSync(path).size <= 2 * EXCEL_ROWS) return false;
  let rows = 0;
  CsvFile.read(path, (file) => file.scan(0, () => ++rows <= EXCEL_ROWS));
  return rows > EXCEL_ROWS;
}

export const tablesPastExcel = (folder: string): string[] =>
  contentsOf(folder).files.filter((file) => isCsvTable(file) && passesExcel(join(folder, file)));
