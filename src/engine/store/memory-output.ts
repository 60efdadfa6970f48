/** Holds a launch's rows and arrays in memory, for runs that write no folder. */
import { formatScaled } from '../../core/format';
import { refuse } from '../../core/problem';
import { rowCount, unpackRows, type PackedRows } from '../rows';
import type { Output } from '../solver';

/** The most that one run's results may take in memory. They are copied on their way from the device. */
const MAX_HELD_BYTES = 1e9;

export interface HeldOutput {
  /** For each table, its rows in the order in which they were made. */
  rows: Float64Array[];
  arrays: [file: string, bytes: Uint8Array][];
}

export function checkHeldBytes(bytes: number): void {
  if (bytes <= MAX_HELD_BYTES) return;
  refuse(
    '',
    `The results pass the ${formatScaled(MAX_HELD_BYTES, 'B')} that can be returned in memory. Run into a folder with "out", lengthen sampleInterval, or record less.`,
  );
}

function joined<Numbers extends Float64Array | Uint8Array>(parts: Numbers[], type: new (length: number) => Numbers) {
  const whole = new type(parts.reduce((sum, { length }) => sum + length, 0));
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}

export class MemoryOutput implements Output {
  private readonly chunks: Float64Array[][];
  private readonly parts = new Map<string, Uint8Array[]>();
  private heldBytes = 0;

  /** `wanted` says for each table whether its rows are kept. */
  constructor(private readonly wanted: boolean[]) {
    this.chunks = wanted.map(() => []);
  }

  rows(tables: PackedRows[]): void {
    tables.forEach((chunk, table) => {
      if (!this.wanted[table]) return;
      checkHeldBytes((this.heldBytes += Float64Array.BYTES_PER_ELEMENT * rowCount(chunk) * chunk.packing.codes.length));
      this.chunks[table].push(unpackRows(chunk));
    });
  }

  bytes(file: string, bytes: Uint8Array): void {
    checkHeldBytes((this.heldBytes += bytes.length));
    if (!this.parts.has(file)) this.parts.set(file, []);
    this.parts.get(file)?.push(new Uint8Array(bytes));
  }

  get held(): HeldOutput {
    return {
      rows: this.chunks.map((chunks) => joined(chunks, Float64Array)),
      arrays: [...this.parts].map(([file, parts]) => [file, joined(parts, Uint8Array)]),
    };
  }
}
