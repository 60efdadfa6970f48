/**
 * Rows wait on disk until the CSV files are assembled. A spool file holds one table's packed rows, in the order in
 * which a device made them.
 */
import { randomBytes } from 'node:crypto';
import { closeSync, fstatSync, openSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { plainPacking, recordBytes, rowCount, samePacking, type PackedRows, type RowPacking } from '../rows';

/** A stretch of a spool file whose rows are in order of point. */
export interface SpoolExtent {
  offset: number;
  rows: number;
  /** The offset after the extent's last byte. */
  end: number;
  /** The name of the spool that holds the extent, if that is an earlier one than its launch's. */
  spool?: string;
  /** Absent in work of format 1, whose rows are plain. */
  packing?: RowPacking;
}

/** Says where the rows of a launch's points lie. */
export interface SpooledRows {
  points: Uint32Array;
  spool: string;
  /** The extents of each of the model's tables. */
  extents: SpoolExtent[][];
}

export const rowsIn = (extents: SpoolExtent[]): number => extents.reduce((sum, { rows }) => sum + rows, 0);

export const packingOf = ({ packing }: SpoolExtent, width: number): RowPacking => packing ?? plainPacking(width);

/** Whether an extent holds whole records of rows with this many columns. */
export function hasWidth(extent: SpoolExtent, width: number): boolean {
  const packing = packingOf(extent, width);
  const records = extent.rows / packing.group;
  const bytes = extent.end - extent.offset;
  return packing.codes.length === width && Number.isInteger(records) && bytes === records * recordBytes(packing);
}

export const SPOOL_NAME = /^spool-[\da-f]+/;

/**
 * Names a new spool. No name comes twice, so a device that is left over from another run cannot write into a later
 * run's files.
 */
export const newSpool = (folder: string): string => join(folder, `spool-${randomBytes(8).toString('hex')}`);

const spoolFile = (spool: string, table: number): string => `${spool}-${table}.rows`;

export const extentFile = (spool: string, table: number, extent: SpoolExtent): string =>
  spoolFile(extent.spool ? join(dirname(spool), extent.spool) : spool, table);

export const isSpoolName = (name: string): boolean => SPOOL_NAME.exec(name)?.[0] === name;

/**
 * Whether the spool's files hold all these extents. The extents may come from a stranger's folder, so their names are
 * checked too.
 */
export function spoolIsWhole(spool: string, extents: SpoolExtent[][]): boolean {
  if (!extents.flat().every((each) => isSpoolName(each.spool ?? basename(spool)))) return false;
  const ends = extents.flatMap((list, table) =>
    list.map((each) => [extentFile(spool, table, each), each.end] as const),
  );
  return [...new Map(ends)].every(([file, end]) => (statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= end);
}

/** Writes synchronously, so that a slow disk holds the solver back and nothing piles up in memory. */
export class SpoolWriter {
  readonly extents: SpoolExtent[][];
  /** The bytes appended so far. */
  bytes = 0;
  private readonly files: ({ descriptor: number; size: number } | undefined)[] = [];

  /** The rows of a `singlePoint` are in order throughout, and need only one extent. */
  constructor(
    private readonly spool: string,
    tables: number,
    private readonly singlePoint: boolean,
  ) {
    this.extents = Array.from({ length: tables }, () => []);
  }

  /** Begins with the rows of an earlier spool, which stay where they are. */
  adopt(spool: string, extents: SpoolExtent[][]): void {
    extents.forEach(
      (list, table) => (this.extents[table] = list.map((each) => ({ ...each, spool: each.spool ?? spool }))),
    );
  }

  get written(): string[] {
    return this.files.flatMap((file, table) => (file ? spoolFile(this.spool, table) : []));
  }

  append(chunks: PackedRows[]): void {
    chunks.forEach((chunk, table) => {
      const { packing, bytes } = chunk;
      if (bytes.length === 0) return;
      const file = (this.files[table] ??= this.open(table));
      writeFileSync(file.descriptor, bytes);
      this.bytes += bytes.length;
      const rows = rowCount(chunk);
      const last = this.extents[table].at(-1);
      const offset = file.size;
      const end = (file.size += bytes.length);
      if (this.singlePoint && last?.packing && !last.spool && samePacking(last.packing, packing)) {
        last.rows += rows;
        last.end = end;
      } else this.extents[table].push({ offset, rows, end, packing });
    });
  }

  close(): void {
    for (const file of this.files.splice(0)) if (file) closeSync(file.descriptor);
  }

  private open(table: number): { descriptor: number; size: number } {
    const descriptor = openSync(spoolFile(this.spool, table), 'a');
    return { descriptor, size: fstatSync(descriptor).size };
  }
}
