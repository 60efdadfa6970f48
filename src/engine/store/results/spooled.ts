/** Reads the finished points of an unfinished run from its spool. The run may still be under way. */
import { closeSync, mkdirSync, mkdtempSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { ResultTable } from '../../../core/experiment/model';
import { CsvWriter } from '../csv';
import { historyIn, type JournalLaunch } from '../journal';
import { extentFile, ExtentReader, spoolIsWhole, type SpoolExtent } from '../spool';
import type { TableFiles } from './csv-file';

const BUFFER_ROWS = 2 ** 12;
const KEPT_MS = 2000;

/** A summary is asked for in chunks, so the journal is kept for a moment and read once for all of them. */
let recent: { key: string; launches: JournalLaunch[] } | undefined;

export function launchesIn(work: string): JournalLaunch[] {
  const stats = statSync(join(work, 'journal'), { throwIfNoEntry: false });
  if (!stats) return [];
  const key = [work, stats.size, stats.mtimeMs].join();
  if (recent?.key === key) return recent.launches;
  recent = { key, launches: historyIn(work).launches };
  setTimeout(() => recent?.key === key && (recent = undefined), KEPT_MS).unref();
  return recent.launches;
}

/** Finds the part of an extent from a point's first row on, by bisection. */
function from(point: number, descriptor: number, extent: SpoolExtent, width: number): SpoolExtent {
  const first = new Float64Array(1);
  let low = 0;
  let high = extent.rows;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    readSync(descriptor, first, 0, 8, extent.offset + 8 * width * middle);
    if (first[0] < point) low = middle + 1;
    else high = middle;
  }
  return { ...extent, offset: extent.offset + 8 * width * low, rows: extent.rows - low };
}

function writeTable(
  path: string,
  { columns }: ResultTable,
  table: number,
  { spool, extents }: JournalLaunch,
  point: number,
): void {
  mkdirSync(dirname(path), { recursive: true });
  const names = columns.map(({ name }) => name);
  const csv = new CsvWriter(path, names, 'plain');
  try {
    for (const extent of extents[table]) {
      const descriptor = openSync(extentFile(spool, table, extent), 'r');
      try {
        const rest = from(point, descriptor, extent, columns.length);
        const reader = new ExtentReader(descriptor, rest, columns.length, BUFFER_ROWS);
        reader.take(point, (values, start, end) => csv.rows(columns, values, start, end));
      } finally {
        closeSync(descriptor);
      }
    }
  } finally {
    csv.close();
  }
}

/** Writes the `wanted` tables of one point into a temporary folder, which lasts until `use` is done. */
export async function withSpooledPoint<T>(
  { work, tables, point }: { work: string; tables: ResultTable[]; point: number },
  wanted: (file: string) => boolean,
  use: (written: TableFiles) => T | Promise<T>,
): Promise<T> {
  const launch = launchesIn(work).find(({ points }) => points.includes(point));
  if (!launch || !spoolIsWhole(launch.spool, launch.extents)) throw new Error(`Point ${point} has no results yet.`);
  const folder = mkdtempSync(join(tmpdir(), 'spikewave-point-'));
  try {
    tables.forEach((table, i) => wanted(table.file) && writeTable(join(folder, table.file), table, i, launch, point));
    return await use({ parts: [folder], files: tables.map(({ file }) => file).filter(wanted) });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
