/**
 * Rows wait on disk until the CSV files are assembled. A spool file holds one table's rows as float64s,
 * in the order in which a device made them.
 */
import { randomBytes } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ResultTable } from '../../core/experiment/model';

/** A stretch of a spool file whose rows are in order of point. */
export interface SpoolExtent {
  offset: number;
  rows: number;
  /** The offset after the extent's last byte. */
  end: number;
  /** The name of the spool that holds the extent, if that is an earlier one than its launch's. */
  spool?: string;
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
  private readonly files: ({ descriptor: number; size: number } | undefined)[] = [];

  /** The rows of a `singlePoint` are in order throughout, and need only one extent. */
  constructor(
    private readonly spool: string,
    private readonly tables: ResultTable[],
    private readonly singlePoint: boolean,
  ) {
    this.extents = tables.map(() => []);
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

  append(chunks: Float64Array[]): void {
    chunks.forEach((chunk, table) => {
      if (chunk.length === 0) return;
      const file = (this.files[table] ??= this.open(table));
      writeFileSync(file.descriptor, chunk);
      const rows = chunk.length / this.tables[table].columns.length;
      const last = this.extents[table].at(-1);
      const offset = file.size;
      const end = (file.size += chunk.byteLength);
      if (last && !last.spool && this.singlePoint) {
        last.rows = last.rows + rows;
        last.end = end;
      } else this.extents[table].push({ offset, rows, end });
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

const NO_ROWS = new Float64Array(0);

/** Reads an extent through a buffer of a bounded size. */
export class ExtentReader {
  private buffer = NO_ROWS;
  private at = 0;
  private filled = 0;
  private offset: number;
  private unread: number;

  constructor(
    private readonly descriptor: number,
    { offset, rows }: SpoolExtent,
    private readonly width: number,
    private readonly bufferRows: number,
  ) {
    this.offset = offset;
    this.unread = rows;
  }

  /** Hands over the rows of a point, if they come next, as ranges of a buffer. */
  take(point: number, use: (values: Float64Array, from: number, to: number) => void): void {
    while (this.at < this.filled || this.refill()) {
      const from = this.at;
      while (this.at < this.filled && this.buffer[this.at] === point) this.at += this.width;
      if (this.at === from) return;
      use(this.buffer, from, this.at);
    }
  }

  private refill(): boolean {
    const rows = Math.min(this.unread, this.bufferRows);
    if (rows === 0) {
      this.buffer = NO_ROWS;
      return false;
    }
    if (this.buffer === NO_ROWS) this.buffer = new Float64Array(rows * this.width);
    this.at = 0;
    this.filled = rows * this.width;
    const bytes = 8 * this.filled;
    if (readSync(this.descriptor, this.buffer, 0, bytes, this.offset) !== bytes)
      throw new Error('A spool file was cut short.');
    this.offset += bytes;
    this.unread -= rows;
    return true;
  }
}
