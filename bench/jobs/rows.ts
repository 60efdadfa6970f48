import { closeSync, openSync, readSync } from 'node:fs';

const NEWLINE = 10;
/** Bytes are passed over in spans of this many, unless a wanted row ends in them. */
const SPAN = 128;

const bytes = Buffer.alloc(2 ** 18);
const words = new Int32Array(bytes.buffer);

/** Counts the newlines of a span four bytes at a time. Each byte of `sums` counts those in its own place. */
function newlinesIn(from: number): number {
  let sums = 0;
  for (let i = from >> 2, end = i + SPAN / 4; i < end; i++) {
    const word = words[i] ^ 0x0a0a0a0a;
    sums = (sums + ((~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101)) | 0;
  }
  return Math.imul(sums, 0x01010101) >>> 24;
}

/** Counts the rows of a CSV file that is too large to hold, and gives the cells of those that are `wanted`. */
export function pickRows(file: string, wanted: number[]): { count: number; rows: Map<number, string[]> } {
  const ascending = Float64Array.from(new Set(wanted)).sort();
  const rows = new Map<number, string[]>();
  // The header is row -1.
  let row = -1;
  let next = ascending.at(0) ?? Infinity;
  let begun = '';
  function textBefore(end: number): string {
    const start = bytes.subarray(0, end).lastIndexOf(NEWLINE) + 1;
    return (start === 0 ? begun : '') + bytes.toString('latin1', start, end);
  }
  const handle = openSync(file, 'r');
  for (let size = readSync(handle, bytes); size > 0; size = readSync(handle, bytes)) {
    bytes.fill(0, size);
    for (let from = 0; from < size; from += SPAN) {
      const newlines = newlinesIn(from);
      if (row + newlines <= next) row += newlines;
      else
        for (let at = from; at < from + SPAN; at++) {
          if (bytes[at] !== NEWLINE || row++ !== next) continue;
          rows.set(next, textBefore(at).split(','));
          next = ascending.at(rows.size) ?? Infinity;
        }
    }
    begun = textBefore(size);
  }
  closeSync(handle);
  return { count: row, rows };
}
