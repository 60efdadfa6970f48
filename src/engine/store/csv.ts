import { closeSync, openSync, writeFileSync } from 'node:fs';
import { csvField } from '../../core/files/names';
import type { CsvStyle } from '../../core/messages';
import type { ResultColumn } from '../../core/experiment/model';
import { rowCount, unpackRows, viewOf, type PackedRows } from '../rows';
import { printFloat32, printFloat64 } from './numbers';

const BUFFER_BYTES = 2 ** 20;
/** Rows are unpacked this many values at a time, so that they stay in cache. */
const UNPACKED_VALUES = 2 ** 13;
/** No number takes more bytes than this. */
const FIELD_BYTES = 128;
const [NEWLINE, MINUS] = ['\n', '-'].map((character) => character.charCodeAt(0));
const [FLOAT64, FLOAT32, LABEL] = [0, 1, 2];
const PLAIN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w.-]/.test(String.fromCharCode(code))));

/** Writes fields as bytes. Numbers get the fewest digits that read back as the same value. */
export class CsvPrinter {
  private readonly bytes = Buffer.allocUnsafe(BUFFER_BYTES);
  private readonly view = viewOf(this.bytes);
  private length = 0;
  private flushes = 0;
  /** Where each field of the last row begins, and where that row ends. */
  private above = new Int32Array(0);
  private unpacked = new Float64Array(0);
  private readonly single = new Float64Array(1);
  private readonly separator: number;
  private readonly decimalMark: number;

  /** `sink` takes the text whenever the buffer is full. It must not keep the bytes. */
  constructor(
    style: CsvStyle,
    private readonly sink: (bytes: Uint8Array) => void,
  ) {
    this.separator = (style === 'plain' ? ',' : ';').charCodeAt(0);
    this.decimalMark = (style === 'plain' ? '.' : ',').charCodeAt(0);
  }

  header(names: string[]): void {
    for (const name of names) this.text(name);
    this.endRow();
  }

  packed(columns: ResultColumn[], rows: PackedRows): void {
    const width = columns.length;
    const most = Math.ceil(UNPACKED_VALUES / width);
    if (this.unpacked.length < most * width) this.unpacked = new Float64Array(most * width);
    for (let first = 0, all = rowCount(rows); first < all; first += most) {
      const count = Math.min(most, all - first);
      this.rows(columns, unpackRows(rows, first, count, this.unpacked), 0, count * width);
    }
  }

  /**
   * Writes whole rows of a table. A value that equals the one in the row above is copied from there, as most points and
   * times are.
   */
  rows(columns: ResultColumn[], values: Float64Array, from: number, to: number): void {
    const { view, separator, decimalMark } = this;
    const width = columns.length;
    if (this.above.length <= width) this.above = new Int32Array(width + 1);
    const { above } = this;
    const kinds = Uint8Array.from(columns, ({ type, labels }) => (labels ? LABEL : type === 'f32' ? FLOAT32 : FLOAT64));
    let { length } = this;
    // Fields can be copied only from a row that lies in the buffer as a whole.
    let canCopy = false;
    for (let at = from; at < to;) {
      let whole = true;
      for (let column = 0; column < width; column++, at++) {
        if (length > BUFFER_BYTES - FIELD_BYTES) {
          this.length = length;
          this.flush();
          length = 0;
          canCopy = false;
          whole = false;
        }
        const start = above[column];
        const size = above[column + 1] - 1 - start;
        above[column] = length;
        if (canCopy && values[at] === values[at - width] && size < FIELD_BYTES - 4) {
          for (let i = 0; i < size; i += 4) view.setUint32(length + i, view.getUint32(start + i, true), true);
          length += size;
        } else if (kinds[column] === FLOAT32) length = printFloat32(view, length, values, at, decimalMark);
        else if (kinds[column] === FLOAT64) length = printFloat64(view, length, values, at, decimalMark);
        else {
          const { flushes } = this;
          this.length = length;
          this.label(columns[column].labels?.[values[at]] ?? '');
          length = this.length - 1;
          if (flushes !== this.flushes) {
            canCopy = false;
            whole = false;
          }
        }
        view.setUint8(length++, separator);
      }
      above[width] = length;
      canCopy = whole;
      view.setUint8(length - 1, NEWLINE);
    }
    this.length = length;
  }

  text(text: string): void {
    const field = csvField(text);
    this.reserve(3 * field.length + 1);
    if (3 * field.length < BUFFER_BYTES) this.length += this.bytes.write(field, this.length);
    else this.sink(Buffer.from(field));
    this.bytes[this.length++] = this.separator;
  }

  /** NaN stands for a missing value, and is written as an empty field. */
  number(value: number): void {
    this.one(value, printFloat64);
  }

  float32(value: number): void {
    this.one(value, printFloat32);
  }

  endRow(): void {
    this.bytes[this.length - 1] = NEWLINE;
  }

  flush(): void {
    this.sink(this.bytes.subarray(0, this.length));
    this.length = 0;
    this.flushes++;
  }

  /** Writes text as `text` does, but faster for the plain names that fill long tables. */
  private label(text: string): void {
    this.reserve(FIELD_BYTES);
    const { bytes, length } = this;
    let i = 0;
    if (text.length < FIELD_BYTES && text.charCodeAt(0) !== MINUS) {
      for (let code; i < text.length && (code = text.charCodeAt(i)) < 128 && PLAIN[code]; i++) bytes[length + i] = code;
    }
    if (i < text.length) {
      this.text(text);
    } else {
      bytes[length + i] = this.separator;
      this.length += i + 1;
    }
  }

  private one(value: number, print: typeof printFloat64): void {
    this.reserve(FIELD_BYTES);
    this.single[0] = value;
    this.length = print(this.view, this.length, this.single, 0, this.decimalMark);
    this.bytes[this.length++] = this.separator;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes > BUFFER_BYTES) this.flush();
  }
}

/** Prints into a new file. */
export class CsvWriter extends CsvPrinter {
  private readonly descriptor: number;

  constructor(path: string, header: string[], style: CsvStyle) {
    const descriptor = openSync(path, 'w');
    super(style, (bytes) => writeFileSync(descriptor, bytes));
    this.descriptor = descriptor;
    this.header(header);
  }

  close(): void {
    try {
      this.flush();
    } finally {
      closeSync(this.descriptor);
    }
  }
}
