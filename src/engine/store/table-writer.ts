/** Writes the CSV file of one table. Its pieces are printed side by side, and each is written once its place is known. */
import { closeSync, mkdirSync, openSync, rmSync, statSync, write } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { ResultTable } from '../../core/experiment/model';
import type { CsvStyle } from '../../core/messages';
import { CsvWriter } from './csv';
import type { Printers } from './printers';
import { extentFile, type SpooledRows, type SpoolExtent } from './spool';
import { SpoolReader } from './spool-reader';

const writeSome = promisify(write);

async function writeAt(descriptor: number, text: Uint8Array, position: number): Promise<void> {
  for (let at = 0; at < text.length;)
    at += (await writeSome(descriptor, text, at, text.length - at, position + at)).bytesWritten;
}

/** The file of an earlier attempt may be hard-linked among the results, so it is removed and not written over. */
export function makeWayFor(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
}

export class TableWriter {
  private readonly path: string;
  /** The rows that the file holds, if they are those of one point. */
  private held: SpooledRows | undefined;

  constructor(
    folder: string,
    private readonly table: ResultTable,
    private readonly index: number,
    private readonly style: CsvStyle,
  ) {
    this.path = join(folder, table.file);
  }

  /** Makes the file hold the rows of these launches. `wrote` hears of values as they are done. */
  async write(launches: SpooledRows[], printers: Printers, wrote: (values: number) => void): Promise<void> {
    const { columns } = this.table;
    const single = launches.length === 1 && launches[0].points.length === 1 ? launches[0] : undefined;
    const rest = single && this.held && this.restOf(single, this.held);
    if (rest) wrote(columns.length * (this.rowsOf(single) - this.rowsOf(rest)));
    this.held = undefined;
    if (!rest) {
      makeWayFor(this.path);
      const names = columns.map(({ name }) => name);
      new CsvWriter(this.path, names, this.style).close();
    }
    const reader = new SpoolReader(rest ? [rest] : launches, this.index, columns.length);
    try {
      await this.append(reader, printers, wrote);
    } finally {
      reader.close();
    }
    this.held = single;
  }

  discard(): void {
    this.held = undefined;
    rmSync(this.path, { force: true });
  }

  private rowsOf({ extents }: SpooledRows): number {
    return extents[this.index].reduce((sum, { rows }) => sum + rows, 0);
  }

  /**
   * Gives the rows that follow those held. It gives nothing if the launch does not begin with them, as after the loss
   * of a device. A spool file only grows, so a place in it always stands for the same row.
   */
  private restOf(launch: SpooledRows, held: SpooledRows): SpooledRows | undefined {
    const { index } = this;
    const done = held.extents[index];
    const all = launch.extents[index];
    const isKept = (extent: SpoolExtent, i: number): boolean =>
      extentFile(held.spool, index, extent) === extentFile(launch.spool, index, all[i]) &&
      extent.offset === all[i].offset &&
      (i === done.length - 1 ? extent.end <= all[i].end : extent.end === all[i].end);
    if (done.length > all.length || !done.every(isKept)) return undefined;
    const rest = all.map((extent, i) =>
      i < done.length ? { ...extent, offset: done[i].end, rows: extent.rows - done[i].rows } : extent,
    );
    return { ...launch, extents: launch.extents.with(index, rest) };
  }

  private async append(reader: SpoolReader, printers: Printers, wrote: (values: number) => void): Promise<void> {
    let end = Promise.resolve(statSync(this.path).size);
    const descriptor = openSync(this.path, 'r+');
    const writes = new Set<Promise<void>>();
    const errors: unknown[] = [];
    try {
      for (;;) {
        const printer = printers.next();
        await printer.free;
        if (errors.length > 0 || !reader.fill(printer.piece)) break;
        const { values } = printer.piece;
        const printed = printer.print(this.style, this.table.columns);
        const placed = Promise.all([printed, end]);
        end = placed.then(([text, start]) => start + text.length).catch(() => NaN);
        const written: Promise<void> = placed
          .then(([text, start]) => (Number.isNaN(start) ? undefined : writeAt(descriptor, text, start)))
          .then(() => wrote(values))
          .catch((error: unknown) => void errors.push(error))
          .finally(() => writes.delete(written));
        writes.add((printer.free = written));
      }
    } finally {
      await Promise.all(writes);
      closeSync(descriptor);
    }
    if (errors.length > 0) throw errors[0];
  }
}
