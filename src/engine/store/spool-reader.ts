/** Reads a table's rows from the spool in order of point, by merging its extents through a fixed amount of buffer. */
import { closeSync, openSync } from 'node:fs';
import { pointAt, recordBytes, viewOf, type RowPacking } from '../rows';
import { Scratch } from '../system/scratch';
import { readAt } from './bytes-at';
import type { Piece } from './piece';
import { extentFile, hasWidth, packingOf, type SpooledRows, type SpoolExtent } from './spool';

/** The extents that are open at once share this much buffer. */
const READ_BYTES = 2 ** 24;
const MOST_BUFFER_BYTES = 2 ** 19;
const LEAST_BUFFER_BYTES = 2 ** 9;
const NO_BYTES = new Uint8Array(0);
const NO_VIEW = viewOf(NO_BYTES);

/** Gives the index of each point's launch, or -1 for a point that has none. */
export function launchOfPoints(launches: Pick<SpooledRows, 'points'>[]): Int32Array {
  const last = launches.reduce((most, { points }) => Math.max(most, points.at(-1) ?? -1), -1);
  const launchOf = new Int32Array(last + 1).fill(-1);
  launches.forEach(({ points }, i) => points.forEach((point) => (launchOf[point] = i)));
  return launchOf;
}

class ExtentReader {
  private readonly size: number;
  private readonly end: number;
  /** The offset of the first record that has not been read from the file. */
  private offset: number;
  private buffer = NO_BYTES;
  private view = NO_VIEW;
  private at = 0;
  private filled = 0;
  /** The point of the next record. It is -1 until that has been looked up, and Infinity after the last record. */
  private next = -1;

  /** A record that is larger than `bufferBytes` is read only when its turn has come, through `scratch`. */
  constructor(
    private readonly descriptor: number,
    { offset, end }: SpoolExtent,
    private readonly packing: RowPacking,
    private readonly bufferBytes: number,
    private readonly scratch: Scratch,
  ) {
    this.size = recordBytes(packing);
    this.offset = offset;
    this.end = end;
  }

  /** Leaves out the records of earlier points, by bisection. */
  skipTo(point: number): void {
    for (let count = (this.end - this.offset) / this.size; count > 0;) {
      const half = Math.floor(count / 2);
      const isEarlier = this.pointInFile(this.offset + half * this.size) < point;
      if (isEarlier) this.offset += (half + 1) * this.size;
      count = isEarlier ? count - half - 1 : half;
    }
  }

  /** Moves the records of a point into a piece, if they come next. Returns false if the piece was full first. */
  take(point: number, piece: Piece): boolean {
    const { size, packing } = this;
    while ((this.next < 0 ? (this.next = this.lookAhead()) : this.next) === point) {
      const room = piece.roomFor(packing);
      if (room <= 0) return false;
      this.next = -1;
      if (size > this.bufferBytes) {
        piece.add(packing, 1, this.read(new Uint8Array(this.scratch.take(size), 0, size), this.offset), 0, size);
        this.offset += size;
        continue;
      }
      const from = this.at;
      const limit = Math.min(this.filled, from + room * size);
      if (pointAt(this.view, limit - size, packing) === point) this.at = limit;
      while (this.at < limit && pointAt(this.view, this.at, packing) === point) this.at += size;
      piece.add(packing, (this.at - from) / size, this.buffer, from, this.at);
    }
    return true;
  }

  private lookAhead(): number {
    if (this.at < this.filled) return pointAt(this.view, this.at, this.packing);
    if (this.offset >= this.end) {
      this.buffer = NO_BYTES;
      this.view = NO_VIEW;
      return Infinity;
    }
    if (this.size > this.bufferBytes) return this.pointInFile(this.offset);
    this.at = 0;
    this.filled = Math.min(this.end - this.offset, this.bufferBytes - (this.bufferBytes % this.size));
    if (this.buffer === NO_BYTES) this.view = viewOf((this.buffer = new Uint8Array(this.filled)));
    this.read(this.buffer.subarray(0, this.filled), this.offset);
    this.offset += this.filled;
    return pointAt(this.view, 0, this.packing);
  }

  private pointInFile(offset: number): number {
    return pointAt(viewOf(this.read(new Uint8Array(Math.min(this.size, 8)), offset)), 0, this.packing);
  }

  private read(bytes: Uint8Array, offset: number): Uint8Array {
    return readAt(this.descriptor, bytes, offset, 'A spool file');
  }
}

export class SpoolReader {
  private readonly descriptors = new Map<string, number>();
  private readonly launchOf: Int32Array;
  private readonly readers: ExtentReader[][];
  /** The point that is being read, and the extent of its launch. */
  private point = 0;
  private extent = 0;

  /** `firstPoint` is needed if the extents hold earlier points than the launches name. */
  constructor(launches: SpooledRows[], table: number, width: number, firstPoint = 0) {
    const count = launches.reduce((sum, { extents }) => sum + extents[table].length, 0);
    const bufferBytes = Math.min(Math.max(Math.floor(READ_BYTES / count), LEAST_BUFFER_BYTES), MOST_BUFFER_BYTES);
    const scratch = new Scratch();
    this.launchOf = launchOfPoints(launches);
    try {
      this.readers = launches.map(({ spool, extents }) =>
        extents[table].map((extent) => {
          if (!hasWidth(extent, width)) throw new Error('A spool file holds rows of another table.');
          const descriptor = this.open(extentFile(spool, table, extent));
          return new ExtentReader(descriptor, extent, packingOf(extent, width), bufferBytes, scratch);
        }),
      );
      if (firstPoint > 0) for (const reader of this.readers.flat()) reader.skipTo(firstPoint);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Replaces the rows of a piece by the next ones. Returns false if none were left. */
  fill(piece: Piece): boolean {
    piece.clear();
    for (; this.point < this.launchOf.length; this.point++, this.extent = 0) {
      const launch = this.launchOf[this.point];
      if (launch < 0) continue;
      const readers = this.readers[launch];
      for (; this.extent < readers.length; this.extent++)
        if (!readers[this.extent].take(this.point, piece)) return true;
    }
    return piece.values > 0;
  }

  close(): void {
    this.descriptors.forEach((descriptor) => closeSync(descriptor));
  }

  private open(path: string): number {
    const descriptor = this.descriptors.get(path) ?? openSync(path, 'r');
    this.descriptors.set(path, descriptor);
    return descriptor;
  }
}
