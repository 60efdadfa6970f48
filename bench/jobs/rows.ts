import { createReadStream } from 'node:fs';

const NEWLINE = 10;
/** Bytes are passed over in spans of this many, unless a wanted row ends in them. */
const SPAN = 128;

/** Counts the newlines of a span four bytes at a time. Each byte of `sums` counts those in its own place. */
function newlinesIn(view: DataView, from: number): number {
  let sums = 0;
  for (let at = from; at < from + SPAN; at += 4) {
    const word = view.getInt32(at, true) ^ 0x0a0a0a0a;
    sums += (~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101;
  }
  return Math.imul(sums, 0x01010101) >>> 24;
}

/** Counts the rows of a CSV file that is too large to hold, and gives the cells of those that are `wanted`. */
export async function pickRows(
  file: string,
  wanted: number[],
): Promise<{ count: number; rows: Map<number, string[]> }> {
  const ascending = Float64Array.from(new Set(wanted)).sort();
  const rows = new Map<number, string[]>();
  // The header is row -1.
  let count = -1;
  let begun = '';
  /** The text of the row that runs up to `end`. */
  function rowBefore(bytes: Buffer, end: number): string {
    const start = bytes.subarray(0, end).lastIndexOf(NEWLINE) + 1;
    return (start === 0 ? begun : '') + bytes.toString('latin1', start, end);
  }
  function scan(bytes: Buffer, first: number): number {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let row = first;
    let next = ascending.at(rows.size) ?? Infinity;
    for (let from = 0; from < bytes.length; from += SPAN) {
      const after = from + SPAN <= bytes.length ? row + newlinesIn(view, from) : undefined;
      if (after !== undefined && after <= next) {
        row = after;
        continue;
      }
      for (let at = from; at < Math.min(from + SPAN, bytes.length); at++) {
        if (bytes[at] !== NEWLINE || row++ !== next) continue;
        rows.set(next, rowBefore(bytes, at).split(','));
        next = ascending.at(rows.size) ?? Infinity;
      }
    }
    return row;
  }
  for await (const bytes of createReadStream(file, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
    count = scan(bytes, count);
    begun = rowBefore(bytes, bytes.length);
  }
  return { count, rows };
}
