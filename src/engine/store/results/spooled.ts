/** Reads the finished points of an unfinished run from its spool. The run may still be under way. */
import { mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { ResultTable } from '../../../core/experiment/model';
import { CsvWriter } from '../csv';
import { historyIn, type JournalLaunch } from '../journal';
import { Piece } from '../piece';
import { spoolIsWhole } from '../spool';
import { SpoolReader } from '../spool-reader';
import type { TableFiles } from './csv-file';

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
  const reader = new SpoolReader([{ points: Uint32Array.of(point), spool, extents }], table, columns.length);
  const piece = new Piece();
  try {
    reader.skipToFirstPoint();
    while (reader.fill(piece)) for (const rows of piece.parts) csv.packed(columns, rows);
  } finally {
    reader.close();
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
