/**
 * Rows of a result table, packed so that a value takes only the bytes that it needs. They lie in records of one size.
 * A record stands for a group of rows: first the leading columns that those rows share, then the rest of each row.
 */

/** The spool stores these keys. */
export interface RowPacking {
  /** A letter of `CODES` for each column. */
  codes: string;
  /** The number of leading columns that a record holds once. The first of them is the point. */
  shared: number;
  /** The number of rows in a record. */
  group: number;
}

export interface PackedRows {
  packing: RowPacking;
  /** Whole records, in order of point. Numbers are little-endian. */
  bytes: Uint8Array;
}

/** The ways to store a column. `zero` and `index`, which is a row's place in its group, take no bytes. */
export const CODES = { zero: '0', index: 'n', u32: 'u', f32: 'f', f64: 'd' } as const;
const BYTES: Record<string, number> = { 0: 0, n: 0, u: 4, f: 4, d: 8 };

const bytesOf = (codes: string): number => codes.split('').reduce((sum, code) => sum + BYTES[code], 0);

/** Gives NaN for an unknown code. */
export const recordBytes = ({ codes, shared, group }: RowPacking): number =>
  bytesOf(codes.slice(0, shared)) + group * bytesOf(codes.slice(shared));

export const samePacking = (a: RowPacking, b: RowPacking): boolean =>
  a === b || (a.codes === b.codes && a.shared === b.shared && a.group === b.group);

/** Every value is a float64, and every row is a record. */
export const plainPacking = (width: number): RowPacking => ({ codes: CODES.f64.repeat(width), shared: 1, group: 1 });

export const plainRows = (values: Float64Array, width: number): PackedRows => ({
  packing: plainPacking(width),
  bytes: new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
});

export const NO_ROWS = plainRows(new Float64Array(0), 1);

export const rowCount = ({ packing, bytes }: PackedRows): number =>
  bytes.length && (bytes.length / recordBytes(packing)) * packing.group;

export const viewOf = ({ buffer, byteOffset, byteLength }: Uint8Array): DataView =>
  new DataView(buffer, byteOffset, byteLength);

/** Reads the value of a column that takes bytes, and gives 0 for any other. */
function valueAt(view: DataView, at: number, code: string): number {
  if (code === CODES.f32) return view.getFloat32(at, true);
  if (code === CODES.u32) return view.getUint32(at, true);
  return code === CODES.f64 ? view.getFloat64(at, true) : 0;
}

export const pointAt = (view: DataView, at: number, { codes }: RowPacking): number => valueAt(view, at, codes[0]);

/** Gives `count` rows from row `first` on as float64s, one row after another. */
export function unpackRows(
  rows: PackedRows,
  first = 0,
  count = rowCount(rows),
  values = new Float64Array(count * rows.packing.codes.length),
): Float64Array {
  const { codes, shared, group } = rows.packing;
  const view = viewOf(rows.bytes);
  const size = recordBytes(rows.packing);
  const width = codes.length;
  const rowBytes = bytesOf(codes.slice(shared));
  for (let column = 0, offset = 0; column < width; offset += BYTES[codes[column++]]) {
    const code = codes[column];
    const stride = column < shared ? 0 : rowBytes;
    let record = Math.floor(first / group) * size + offset;
    let index = first % group;
    for (let to = column, end = count * width; to < end; to += width) {
      values[to] = code === CODES.index ? index : valueAt(view, record + index * stride, code);
      if (++index < group) continue;
      index = 0;
      record += size;
    }
  }
  return values;
}
