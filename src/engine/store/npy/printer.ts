/**
 * Turns packed rows into the records of a .npy table. In a probe of many cells or positions, a record holds all of
 * them at one time, and leaves out their numbers if those just count from 0.
 */
import { isProbeFile, isTracesFile, type ResultColumn, type ResultTable } from '../../../core/experiment/model';
import { CODES, rowCount, unpackRows, type PackedRows, type RowPacking } from '../../rows';
import { Scratch } from '../../system/scratch';
import { fieldSize, groupOf, recordSize, type NpyField } from './header';

/** Rows are converted about this many values at a time, so that they stay in cache. */
const CONVERTED_VALUES = 2 ** 13;

function fieldOf({ name, type, labels }: ResultColumn): NpyField {
  if (labels) return { name, type: 'text', size: labels.reduce((most, { length }) => Math.max(most, length), 1) };
  return { name, type, size: type === 'f64' ? 8 : 4 };
}

/** `packings` are those of all the table's rows. Where a sweep varies a probe's size, the largest sets the fields. */
export function fieldsOf({ file, columns }: ResultTable, packings: RowPacking[]): NpyField[] {
  const fields = columns.map(fieldOf);
  if (!isProbeFile(file) || isTracesFile(file)) return fields;
  const [point, time, index, value] = fields;
  const count = packings.reduce((most, { group }) => Math.max(most, group), 1);
  const isListed = packings.some(({ codes }) => codes[2] !== CODES.index);
  return [point, time, ...(isListed ? [{ ...index, count }] : []), { ...value, count }];
}

/** Whether packed records are already those of the file. */
function isAlike(fields: NpyField[], { codes, shared, group }: RowPacking): boolean {
  const wanted = fields.map(({ type }, i) =>
    i === 0 ? CODES.u32 : type === 'f32' || type === 'f64' ? CODES[type] : '?',
  );
  return (
    codes.replace(CODES.index, '') === wanted.join('') && group === groupOf(fields) && (group === 1 || shared === 2)
  );
}

/** Writes one value into each record. The values lie `step` apart from `from` on, and the records `size` bytes apart. */
function fill(
  view: DataView,
  { at, size, end }: { at: number; size: number; end: number },
  { type, size: bytes }: NpyField,
  { values, from, step, labels = [] }: { values: Float64Array; from: number; step: number; labels?: string[] },
): void {
  if (type === 'integer') for (; at < end; at += size, from += step) view.setInt32(at, values[from], true);
  else if (type === 'f32') for (; at < end; at += size, from += step) view.setFloat32(at, values[from], true);
  else if (type === 'f64') for (; at < end; at += size, from += step) view.setFloat64(at, values[from], true);
  else {
    for (; at < end; at += size, from += step) {
      const label = labels[values[from]];
      for (let i = 0; i < bytes; i++) view.setUint8(at + i, i < label.length ? label.charCodeAt(i) : 0);
    }
  }
}

/** Gives `count` values that stand for the cells or positions which a point lacks. */
export function padding({ size }: NpyField, count: number): Buffer {
  return Buffer.alloc(size * count, size === 4 ? '0000c07f' : '000000000000f87f', 'hex');
}

export class NpyPrinter {
  private readonly values = new Scratch();
  private readonly records = new Scratch();

  /** `sink` must not keep the bytes. */
  constructor(private readonly sink: (bytes: Uint8Array) => void) {}

  packed(columns: ResultColumn[], fields: NpyField[], rows: PackedRows): void {
    if (isAlike(fields, rows.packing)) {
      this.sink(rows.bytes);
      return;
    }
    const { group } = rows.packing;
    const step = group * columns.length;
    const size = recordSize(fields);
    const missing = padding(fields[fields.length - 1], groupOf(fields) - group);
    const most = Math.ceil(CONVERTED_VALUES / (groupOf(fields) * columns.length));
    const values = new Float64Array(this.values.take(8 * most * step), 0, most * step);
    const view = new DataView(this.records.take(most * size));
    const bytes = new Uint8Array(view.buffer);
    for (let first = 0, all = rowCount(rows) / group; first < all; first += most) {
      const count = Math.min(most, all - first);
      const end = count * size;
      unpackRows(rows, first * group, count * group, values);
      let offset = 0;
      for (const field of fields) {
        const column = columns.findIndex(({ name }) => name === field.name);
        const { labels } = columns[column];
        for (let row = 0; row < (field.count === undefined ? 1 : group); row++) {
          const from = row * columns.length + column;
          fill(view, { at: offset + row * field.size, size, end }, field, { values, from, step, labels });
        }
        offset += fieldSize(field);
      }
      if (missing.length > 0) for (let at = size; at <= end; at += size) bytes.set(missing, at - missing.length);
      this.sink(bytes.subarray(0, end));
    }
  }
}
