/** Writes the file of one table. Its pieces are printed side by side, and each is written once its place is known. */
import { closeSync, mkdirSync, openSync, rmSync, statSync, write, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual, promisify } from 'node:util';
import { isNpyTable, type ResultTable } from '../../core/experiment/model';
import type { CsvStyle } from '../../core/messages';
import { CsvWriter } from './csv';
import { groupOf, headerOf, recordSize } from './npy/header';
import { fieldsOf } from './npy/printer';
import type { Printers, TableFormat } from './printers';
import { extentFile, packingOf, rowsIn, type SpooledRows, type SpoolExtent } from './spool';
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
  private format: TableFormat;

  constructor(
    folder: string,
    private readonly table: ResultTable,
    private readonly index: number,
    style: CsvStyle,
  ) {
    this.path = join(folder, table.file);
    this.format = { columns: table.columns, style };
  }

  /** Makes the file hold the rows of these launches. `wrote` hears of values as they are done. */
  async write(launches: SpooledRows[], printers: Printers, wrote: (values: number) => void): Promise<void> {
    const { columns } = this.table;
    const single = launches.length === 1 && launches[0].points.length === 1 ? launches[0] : undefined;
    this.chooseFormat(launches);
    const rest = single && this.held && this.restOf(single, this.held);
    if (rest) wrote(columns.length * (rowsIn(single.extents[this.index]) - rowsIn(rest.extents[this.index])));
    else this.create();
    this.held = undefined;
    await this.copy(new SpoolReader(rest ? [rest] : launches, this.index, columns.length), printers, wrote);
    this.held = single;
  }

  /** Makes the file hold the rows of one of a launch's points. */
  async writePoint(launch: SpooledRows, point: number, printers: Printers): Promise<void> {
    this.chooseFormat([launch]);
    this.create();
    const reader = new SpoolReader(
      [{ ...launch, points: Uint32Array.of(point) }],
      this.index,
      this.table.columns.length,
      point,
    );
    await this.copy(reader, printers, () => undefined);
  }

  discard(): void {
    this.held = undefined;
    rmSync(this.path, { force: true });
  }

  /** The fields of a .npy file follow from the rows. If they change, the file must begin again. */
  private chooseFormat(launches: SpooledRows[]): void {
    const { table, index } = this;
    if (!isNpyTable(table.file)) return;
    const packings = launches.flatMap(({ extents }) =>
      extents[index].map((each) => packingOf(each, table.columns.length)),
    );
    const fields = fieldsOf(table, packings);
    if (isDeepStrictEqual(fields, this.format.fields)) return;
    this.format = { ...this.format, fields };
    this.held = undefined;
  }

  private create(): void {
    const { columns, style, fields } = this.format;
    const names = columns.map(({ name }) => name);
    makeWayFor(this.path);
    if (fields) writeFileSync(this.path, headerOf(fields, 0));
    else new CsvWriter(this.path, names, style).close();
  }

  /** Appends all that a reader has, and closes it. */
  private async copy(reader: SpoolReader, printers: Printers, wrote: (values: number) => void): Promise<void> {
    try {
      await this.append(reader, printers, wrote);
    } finally {
      reader.close();
    }
    const { fields } = this.format;
    if (!fields) return;
    const records = (statSync(this.path).size - headerOf(fields, 0).length) / recordSize(fields);
    writeFileSync(this.path, headerOf(fields, records), { flag: 'r+' });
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
        printer.piece.leastGroup = groupOf(this.format.fields ?? []);
        if (errors.length > 0 || !reader.fill(printer.piece)) break;
        const { values } = printer.piece;
        const printed = printer.print(this.format);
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
