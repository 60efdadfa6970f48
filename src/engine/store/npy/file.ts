/** Reads a .npy table as the rows that its CSV file would have. Its records are in order, so a point is found by bisection. */
import { closeSync, fstatSync, openSync } from 'node:fs';
import { readAt } from '../bytes-at';
import { statPlain } from '../inputs/plain-file';
import { timeColumnOf, type TableFile, type TableRow } from '../table-file';
import { fieldSize, groupOf, readHeader, recordSize, type NpyField, type NpyHeader } from './header';

const FIRST_READ = 2 ** 12;
const LARGEST_READ = 2 ** 20;

/** Says where a column's values lie in a record. One of no size is the number of the cell or position. */
interface NpyColumn extends NpyField {
  offset: number;
}

class NpyRow implements TableRow {
  bytes: Buffer = Buffer.alloc(0);
  offset = 0;
  /** Where the row's record begins in `bytes`, and which of that record's rows it is. */
  record = 0;
  index = 0;
  readonly count: number;

  constructor(private readonly columns: NpyColumn[]) {
    this.count = columns.length;
  }

  text(field: number): string {
    const column = this.columns.at(field);
    if (field < 0 || column?.type !== 'text') return '';
    const at = this.placeOf(column);
    return this.bytes.toString('latin1', at, at + column.size).replaceAll('\0', '');
  }

  number(field: number): number {
    if (field < 0 || field >= this.count) return NaN;
    const column = this.columns[field];
    if (column.size === 0) return this.index;
    const at = this.placeOf(column);
    if (column.type === 'f32') return this.bytes.readFloatLE(at);
    if (column.type === 'f64') return this.bytes.readDoubleLE(at);
    return column.type === 'integer' ? this.bytes.readInt32LE(at) : NaN;
  }

  private placeOf({ offset, size, count }: NpyColumn): number {
    return this.record + offset + (count === undefined ? 0 : size * this.index);
  }
}

function columnsOf(fields: NpyField[]): NpyColumn[] {
  let end = 0;
  const columns = fields.map((field) => ({ ...field, offset: (end += fieldSize(field)) - fieldSize(field) }));
  if (fields.length > 3 || fields[2].count === undefined) return columns;
  // Neurons count their time in ms.
  const name = fields[1].name === 'time_ms' ? 'cell' : 'index';
  return columns.toSpliced(2, 0, { name, type: 'integer', size: 0, offset: 0 });
}

/** A row's place is its number, where every record counts as full. */
export class NpyFile implements TableFile {
  readonly header: string[];
  readonly types: NpyField['type'][];
  readonly start = 0;
  readonly size: number;
  readonly time: number;
  readonly layout: NpyHeader;
  private readonly columns: NpyColumn[];
  private readonly group: number;

  private constructor(
    readonly path: string,
    private readonly descriptor: number,
  ) {
    this.layout = readHeader(path, descriptor, fstatSync(descriptor).size);
    this.columns = columnsOf(this.layout.fields);
    this.group = groupOf(this.layout.fields);
    this.size = this.layout.records * this.group;
    this.header = this.columns.map(({ name }) => name);
    this.types = this.columns.map(({ type }) => type);
    this.time = timeColumnOf(this.header);
  }

  /** Opens a file for as long as it is used. */
  static read<T>(path: string, use: (file: NpyFile) => T): T {
    statPlain(path);
    const descriptor = openSync(path, 'r');
    try {
      return use(new NpyFile(path, descriptor));
    } finally {
      closeSync(descriptor);
    }
  }

  scan(from: number, visit: (row: TableRow) => boolean): number {
    const { group } = this;
    const { fields, records, start } = this.layout;
    const size = recordSize(fields);
    const row = new NpyRow(this.columns);
    for (let next = Math.floor(from / group), length = FIRST_READ; next < records;) {
      const filled = size * Math.min(Math.ceil(length / size), records - next);
      if (row.bytes.length < filled) row.bytes = Buffer.allocUnsafe(filled);
      readAt(this.descriptor, row.bytes.subarray(0, filled), start + next * size, this.path);
      for (row.record = 0; row.record < filled; row.record += size, next++) {
        const rows = this.rowsIn(row);
        for (row.index = Math.max(from - next * group, 0); row.index < rows; row.index++) {
          row.offset = next * group + row.index;
          if (!visit(row)) return row.offset;
        }
      }
      if (length < LARGEST_READ) length *= 4;
    }
    return this.size;
  }

  seek(point: number, time = -Infinity): number {
    let low = 0;
    for (let high = this.layout.records; low < high;) {
      const middle = Math.floor((low + high) / 2);
      this.scan(middle * this.group, (row) => {
        const own = row.number(0);
        if (own < point || (own === point && row.number(this.time) < time)) low = middle + 1;
        else high = middle;
        return false;
      });
    }
    return low * this.group;
  }

  numberBefore(offset: number, field: number): number {
    let value = NaN;
    this.scan(Math.max(Math.ceil(offset / this.group) - 1, 0) * this.group, (row) => {
      if (row.offset < offset) value = row.number(field);
      return row.offset < offset;
    });
    return value;
  }

  /** Counts the rows of a record, without those that pad it. */
  private rowsIn(row: NpyRow): number {
    row.index = this.group - 1;
    if (this.columns[2].size === 0) while (row.index > 0 && Number.isNaN(row.number(3))) row.index--;
    return row.index + 1;
  }
}
