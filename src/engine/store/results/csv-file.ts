/** Reads a table of results, in either style. Its rows are in order, so a point is found by bisection. */
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import type { CsvStyle } from '../../../core/messages';
import { statPlain } from '../inputs/plain-file';
import { timeColumnOf, type TableFile, type TableRow } from '../table-file';

const code = (character: string): number => character.charCodeAt(0);
const [NEWLINE, RETURN, QUOTE, MINUS, ZERO, NINE] = ['\n', '\r', '"', '-', '0', '9'].map(code);
export const MARKS: Record<CsvStyle, { separator: number; decimal: number }> = {
  plain: { separator: code(','), decimal: code('.') },
  semicolon: { separator: code(';'), decimal: code(',') },
};
const POWERS = Float64Array.from({ length: 23 }, (_, i) => Number(`1e${i}`));
const FIRST_READ = 2 ** 12;
const LARGEST_READ = 2 ** 20;
const LONGEST_ROW = 2 ** 26;

/** The folders that hold a run's tables, and the names of its files. */
export interface TableFiles {
  parts: string[];
  files: string[];
}

/** One row of a table. The next row reuses this object and its buffer. */
class CsvRow implements TableRow {
  bytes: Buffer = Buffer.alloc(0);
  /** The row's offset in the file. */
  offset = 0;
  count = 0;
  /** Field i runs from `starts[i]` to just before `starts[i + 1] - 1`. */
  readonly starts: number[] = [];

  constructor(private readonly decimal: number) {}

  text(field: number): string {
    if (field < 0 || field >= this.count) return '';
    const text = this.bytes.toString('utf8', this.starts[field], this.starts[field + 1] - 1);
    return text.startsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : text;
  }

  /** Parses a field as a number. An empty field gives NaN. */
  number(field: number): number {
    if (field < 0 || field >= this.count) return NaN;
    const { bytes, decimal } = this;
    const from = this.starts[field];
    const to = this.starts[field + 1] - 1;
    if (from === to) return NaN;
    const negative = bytes[from] === MINUS;
    let digits = 0;
    let mark = to - 1;
    let at = from + Number(negative);
    for (; at < to; at++) {
      const byte = bytes[at];
      if (byte >= ZERO && byte <= NINE) digits = 10 * digits + (byte - ZERO);
      else if (byte === decimal) mark = at;
      else break;
    }
    // The quotient of two exact numbers is rounded correctly (Clinger's fast path).
    if (at === to && digits < 2 ** 53 && to - mark <= POWERS.length)
      return (negative ? -digits : digits) / POWERS[to - 1 - mark];
    return Number(bytes.toString('latin1', from, to).replace(',', '.'));
  }
}

export class CsvFile implements TableFile {
  readonly style: CsvStyle;
  readonly header: string[] = [];
  readonly size: number;
  /** The offset of the first row after the header. */
  readonly start: number;
  /** The index of the column of time, or -1. */
  readonly time: number;

  private constructor(
    readonly path: string,
    private readonly descriptor: number,
  ) {
    this.size = fstatSync(descriptor).size;
    const head = Buffer.alloc(16);
    readSync(descriptor, head, 0, head.length, 0);
    const separator = /^\uFEFF?point([,;])/.exec(head.toString())?.[1];
    if (!separator) throw new Error(`${path} is not a table of results: its first column is not "point".`);
    this.style = separator === ';' ? 'semicolon' : 'plain';
    this.start = this.scan(0, (row) => {
      if (row.offset > 0) return false;
      for (let i = 0; i < row.count; i++) this.header.push(i === 0 ? 'point' : row.text(i));
      return true;
    });
    this.time = timeColumnOf(this.header);
  }

  /** Opens a file for as long as it is used. */
  static read<T>(path: string, use: (file: CsvFile) => T): T {
    statPlain(path);
    const descriptor = openSync(path, 'r');
    try {
      return use(new CsvFile(path, descriptor));
    } finally {
      closeSync(descriptor);
    }
  }

  /** Visits the rows from an offset on until `visit` returns false, and returns the offset of that row. */
  scan(from: number, visit: (row: CsvRow) => boolean): number {
    const { separator, decimal } = MARKS[this.style];
    const row = new CsvRow(decimal);
    const { starts } = row;
    for (let offset = from, length = FIRST_READ; offset < this.size;) {
      if (row.bytes.length <= length) row.bytes = Buffer.allocUnsafe(length + 1);
      const { bytes } = row;
      let filled = readSync(this.descriptor, bytes, 0, length, offset);
      const last = filled < length;
      if (last && bytes[filled - 1] !== NEWLINE) bytes[filled++] = NEWLINE;
      let begin = 0;
      let count = 0;
      let quoted = false;
      for (let at = 0; at < filled; at++) {
        const byte = bytes[at];
        if (byte === separator) {
          if (!quoted) starts[++count] = at + 1;
        } else if (byte === QUOTE) {
          quoted = !quoted;
        } else if (byte === NEWLINE && !quoted) {
          starts[0] = begin;
          starts[++count] = bytes[at - 1] === RETURN ? at : at + 1;
          row.count = count;
          row.offset = offset + begin;
          if (count > 1 && !visit(row)) return row.offset;
          begin = at + 1;
          count = 0;
        }
      }
      if (last) break;
      if (begin === 0 && length >= LONGEST_ROW) throw new Error(`${this.path} is damaged: a row has no end.`);
      if (begin === 0 || length < LARGEST_READ) length *= 4;
      offset += begin;
    }
    return this.size;
  }

  /** Finds the offset of the first row that is not before this point and time. */
  seek(point: number, time = -Infinity): number {
    const before = (row: CsvRow): boolean => {
      const own = row.number(0);
      return own < point || (own === point && row.number(this.time) < time);
    };
    let low = this.start;
    let high = this.size;
    while (high - low > FIRST_READ) {
      const middle = Math.floor((low + high) / 2);
      const next = this.rowAfter(middle);
      const stop = this.scan(next, (row) => row.offset === next && before(row));
      if (stop > next) low = next;
      else high = middle;
    }
    return this.scan(low, before);
  }

  /** Reads a field of the row that ends at an offset. It is NaN if no row comes before the offset. */
  numberBefore(offset: number, field: number): number {
    for (let back = FIRST_READ; ; back *= 4) {
      const from = offset - back > this.start ? this.rowAfter(offset - back) : this.start;
      let value = NaN;
      this.scan(from, (row) => {
        if (row.offset < offset) value = row.number(field);
        return row.offset < offset;
      });
      if (from < offset || from === this.start) return value;
    }
  }

  private rowAfter(offset: number): number {
    const bytes = Buffer.allocUnsafe(FIRST_READ);
    for (let at = offset; at < this.size; at += FIRST_READ) {
      const end = bytes.subarray(0, readSync(this.descriptor, bytes, 0, FIRST_READ, at)).indexOf(NEWLINE);
      if (end >= 0) return at + end + 1;
    }
    return this.size;
  }
}
