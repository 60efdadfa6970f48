/**
 * Rows wait on disk until the CSV files are assembled. A spool file holds one table's rows as float64s,
 * in the order in which a device made them.
 */
import { closeSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { Table } from '../../core/model';

/** A stretch of a spool file whose rows are in order of point. */
export interface Extent {
  offset: number;
  rows: number;
}

export const spoolFile = (spool: string, table: number): string => `${spool}-${table}.rows`;

/** Writes synchronously, so that a slow disk holds the solver back and nothing piles up in memory. */
export class SpoolWriter {
  readonly extents: Extent[][];
  private readonly files: ({ descriptor: number; size: number } | undefined)[] = [];

  /** The rows of a `singlePoint` are in order throughout, and need only one extent. */
  constructor(
    private readonly spool: string,
    private readonly tables: Table[],
    private readonly singlePoint: boolean,
  ) {
    this.extents = tables.map(() => []);
  }

  append(chunks: Float64Array[]): void {
    chunks.forEach((chunk, table) => {
      if (chunk.length === 0) return;
      const file = (this.files[table] ??= this.open(table));
      writeFileSync(file.descriptor, chunk);
      const rows = chunk.length / this.tables[table].columns.length;
      const last = this.extents[table].at(-1);
      if (last && this.singlePoint) last.rows += rows;
      else this.extents[table].push({ offset: file.size, rows });
      file.size += chunk.byteLength;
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
    { offset, rows }: Extent,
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
    [this.at, this.filled] = [0, rows * this.width];
    const bytes = 8 * this.filled;
    if (readSync(this.descriptor, this.buffer, 0, bytes, this.offset) !== bytes)
      throw new Error('A spool file was cut short.');
    this.offset += bytes;
    this.unread -= rows;
    return true;
  }
}
