import { createReadStream } from 'node:fs';

const NEWLINE = 10;

/** Counts the rows of a CSV file that is too large to hold, and gives the cells of those that are `wanted`. */
export async function pickRows(
  file: string,
  wanted: number[],
): Promise<{ count: number; rows: Map<number, string[]> }> {
  const ascending = [...new Set(wanted)].sort((a, b) => a - b);
  const rows = new Map<number, string[]>();
  // The header is row -1.
  let row = -1;
  let next = ascending.at(0) ?? Infinity;
  let begun = '';
  for await (const bytes of createReadStream(file, { highWaterMark: 2 ** 24 }) as AsyncIterable<Buffer>) {
    let start = 0;
    for (let at = 0; at < bytes.length; at++) {
      if (bytes[at] !== NEWLINE) continue;
      if (row === next) {
        rows.set(row, ((start === 0 ? begun : '') + bytes.toString('latin1', start, at)).split(','));
        next = ascending.at(rows.size) ?? Infinity;
      }
      row++;
      start = at + 1;
    }
    begun = (start === 0 ? begun : '') + bytes.toString('latin1', start);
  }
  return { count: row, rows };
}
