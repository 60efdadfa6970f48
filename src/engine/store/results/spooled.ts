/** Reads the finished points of an unfinished run from its spool. The run may still be under way. */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ResultTable } from '../../../core/experiment/model';
import { historyIn, type JournalLaunch } from '../journal';
import { Printers } from '../printers';
import { spoolIsWhole } from '../spool';
import { TableWriter } from '../table-writer';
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
    const printers = new Printers();
    for (const [i, table] of tables.entries())
      if (wanted(table.file)) await new TableWriter(folder, table, i, 'plain').writePoint(launch, point, printers);
    return await use({ parts: [folder], files: tables.map(({ file }) => file).filter(wanted) });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
