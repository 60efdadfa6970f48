import { samePacking, type PackedRows, type RowPacking } from '../rows';
import { SharedBytes } from './shared-bytes';

/** A piece is full at this many values, which make about 2 MB of text. */
const PIECE_VALUES = 2 ** 18;

/** Consecutive rows of a table, in memory that another thread can read. */
export class Piece {
  values = 0;
  /** Each record counts as at least this many rows, since a .npy file pads it to that many. */
  leastGroup = 1;
  private load = 0;
  private readonly bytes = new SharedBytes();
  private stretches: { packing: RowPacking; from: number; to: number }[] = [];

  get parts(): PackedRows[] {
    return this.stretches.map(({ packing, from, to }) => ({ packing, bytes: this.bytes.view(from, to) }));
  }

  clear(): void {
    this.values = 0;
    this.load = 0;
    this.bytes.length = 0;
    this.stretches = [];
  }

  /** The number of records that fill the piece. The last of them may reach past its end. */
  roomFor({ codes, group }: RowPacking): number {
    return Math.ceil((PIECE_VALUES - this.load) / (codes.length * Math.max(group, this.leastGroup)));
  }

  /** Appends the records that lie between two places of `source`. */
  add(packing: RowPacking, records: number, source: Uint8Array, from: number, to: number): void {
    const start = this.bytes.length;
    this.bytes.append(source, from, to);
    this.values += records * packing.group * packing.codes.length;
    this.load += records * Math.max(packing.group, this.leastGroup) * packing.codes.length;
    const last = this.stretches.at(-1);
    if (last && samePacking(last.packing, packing)) last.to = this.bytes.length;
    else this.stretches.push({ packing, from: start, to: this.bytes.length });
  }
}
