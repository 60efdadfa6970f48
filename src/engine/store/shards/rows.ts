import { closeSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { SUMMARY_FILE } from '../../../core/experiment/model';

const [NEWLINE, QUOTE, ZERO, NINE] = ['\n', '"', '0', '9'].map((character) => character.charCodeAt(0));

/** Reads one shard's part of a table. */
export interface ShardReader {
  readonly path: string;
  /** Hands over the rows of a point, if they come next, as ranges of a buffer. Returns true if there may be more. */
  take(point: number, use: (bytes: Buffer, from: number, to: number) => void): boolean;
  readonly exhausted: boolean;
}

export interface ShardTables {
  /** The header of the merged file. */
  header: Buffer;
  readers: ShardReader[];
  /** A file whose columns differ from the others', if there is one. */
  odd?: string;
}

/**
 * Reads a CSV file as bytes, in whole rows, so that no number is ever printed anew. The file is open only while the
 * buffer fills, since thousands are read side by side.
 */
export class RowReader implements ShardReader {
  private bytes: Buffer;
  private at = 0;
  private filled = 0;
  private offset = 0;

  constructor(
    readonly path: string,
    bufferBytes: number,
  ) {
    this.bytes = Buffer.allocUnsafe(bufferBytes);
  }

  /** Returns the next row, whatever it holds. The bytes are valid until the next call. */
  row(): Buffer | undefined {
    let end = this.rowEnd(this.at);
    while (end < 0 && this.refill()) end = this.rowEnd(this.at);
    return end < 0 ? undefined : this.bytes.subarray(this.at, (this.at = end));
  }

  take(point: number, use: (bytes: Buffer, from: number, to: number) => void): boolean {
    const from = this.at;
    let end;
    while ((end = this.rowEnd(this.at)) >= 0 && pointAt(this.bytes, this.at) === point) this.at = end;
    use(this.bytes, from, this.at);
    return end < 0 && this.refill();
  }

  get exhausted(): boolean {
    return this.at === this.filled && !this.refill();
  }

  /** Returns the offset after the row that starts at `from`, or -1 if the buffer does not hold it all. */
  private rowEnd(from: number): number {
    const { bytes, filled } = this;
    for (let at = from, quoted = false; at < filled; at++) {
      const byte = bytes[at];
      if (byte > QUOTE) continue;
      if (byte === QUOTE) quoted = !quoted;
      else if (byte === NEWLINE && !quoted) return at + 1;
    }
    return -1;
  }

  private refill(): boolean {
    const old = this.bytes;
    if (this.filled - this.at === old.length) this.bytes = Buffer.allocUnsafe(2 * old.length);
    this.filled = old.copy(this.bytes, 0, this.at, this.filled);
    this.at = 0;
    const descriptor = openSync(this.path, 'r');
    try {
      const read = readSync(descriptor, this.bytes, this.filled, this.bytes.length - this.filled, this.offset);
      this.offset += read;
      this.filled += read;
      return read > 0;
    } finally {
      closeSync(descriptor);
    }
  }
}

/** Finds the separator before a summary's last two cells, which are the time of stopping and the cause. */
const endOfMeasures = (row: Buffer, separator: number): number =>
  row.lastIndexOf(separator, row.lastIndexOf(separator) - 1);

/** Gives an earlier release's summary empty cells for the measures that it lacks, if it differs in nothing else. */
function padded(reader: RowReader, own: Buffer, header: Buffer): ShardReader | undefined {
  const separator = header['point'.length];
  const [end, wanted] = [own, header].map((row) => endOfMeasures(row, separator));
  if (!own.equals(Buffer.concat([header.subarray(0, end), header.subarray(wanted)]))) return undefined;
  const padding = Buffer.from(header.subarray(end, wanted).filter((byte) => byte === separator));
  return {
    path: reader.path,
    get exhausted() {
      return reader.exhausted;
    },
    take: (point, use) =>
      reader.take(point, (bytes, from, to) => {
        if (from === to) return;
        const cut = from + endOfMeasures(bytes.subarray(from, to), separator);
        use(bytes, from, cut);
        use(padding, 0, padding.length);
        use(bytes, cut, to);
      }),
  };
}

export function openRows(paths: string[], bufferBytes: number): ShardTables {
  const opened = paths.map((path) => new RowReader(path, bufferBytes));
  const headers = opened.map((reader) => Buffer.from(reader.row() ?? []));
  const isSummary = basename(paths[0]) === SUMMARY_FILE;
  const header = headers.reduce((longest, own) => (isSummary && own.length > longest.length ? own : longest));
  const readers = opened.map((reader, i) =>
    headers[i].equals(header) ? reader : isSummary ? padded(reader, headers[i], header) : undefined,
  );
  return { header, readers: readers.filter((reader) => reader !== undefined), odd: paths.find((_, i) => !readers[i]) };
}

/** Lists the point of each row of a shard's summary. */
export function pointsIn(folder: string): number[] {
  const reader = new RowReader(join(folder, SUMMARY_FILE), 2 ** 16);
  const points: number[] = [];
  reader.row();
  for (let row; (row = reader.row());) points.push(pointAt(row, 0));
  return points;
}

/** Parses the number that a row begins with. Returns -1 if there is none. */
function pointAt(bytes: Buffer, from: number): number {
  let point = 0;
  let at = from;
  for (; bytes[at] >= ZERO && bytes[at] <= NINE; at++) point = 10 * point + bytes[at] - ZERO;
  return at > from ? point : -1;
}
