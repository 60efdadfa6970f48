import { closeSync, openSync, writeFileSync } from 'node:fs';
import { csvField } from '../../core/files/names';
import type { CsvStyle } from '../../core/messages';
import type { ResultColumn } from '../../core/experiment/model';
import { printFloat32, printFloat64 } from './numbers';

const BUFFER_BYTES = 2 ** 20;
/** No number takes more bytes than this. */
const FIELD_BYTES = 128;
const [NEWLINE, MINUS] = ['\n', '-'].map((character) => character.charCodeAt(0));
const PLAIN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w.-]/.test(String.fromCharCode(code))));

/** Writes fields as bytes. Numbers get the fewest digits that read back as the same value. */
export class CsvWriter {
  private readonly descriptor: number;
  private readonly bytes = Buffer.allocUnsafe(BUFFER_BYTES);
  private length = 0;
  private flushes = 0;
  /** Where each field of the last row begins, and where that row ends. */
  private above = new Int32Array(0);
  private readonly single = new Float64Array(1);
  private readonly separator: number;
  private readonly decimalMark: number;

  constructor(path: string, header: string[], style: CsvStyle) {
    this.descriptor = openSync(path, 'w');
    this.separator = (style === 'plain' ? ',' : ';').charCodeAt(0);
    this.decimalMark = (style === 'plain' ? '.' : ',').charCodeAt(0);
    for (const name of header) this.text(name);
    this.endRow();
  }

  /**
   * Writes whole rows of a table. A value that equals the one in the row above is copied from there, as most points and
   * times are.
   */
  rows(columns: ResultColumn[], values: Float64Array, from: number, to: number): void {
    const { bytes, separator, decimalMark } = this;
    const width = columns.length;
    if (this.above.length <= width) this.above = new Int32Array(width + 1);
    const { above } = this;
    let flushes = -1;
    for (let at = from; at < to;) {
      const before = this.flushes;
      for (let column = 0; column < width; column++, at++) {
        this.reserve(FIELD_BYTES);
        let { length } = this;
        const start = above[column];
        above[column] = length;
        const { type, labels } = columns[column];
        if (labels) {
          this.label(labels[values[at]]);
          continue;
        }
        if (flushes === this.flushes && values[at] === values[at - width])
          for (let i = start, end = above[column + 1] - 1; i < end; i++) bytes[length++] = bytes[i];
        else if (type === 'f32') length = printFloat32(bytes, length, values, at, decimalMark);
        else length = printFloat64(bytes, length, values, at, decimalMark);
        bytes[length] = separator;
        this.length = length + 1;
      }
      above[width] = this.length;
      flushes = before;
      this.endRow();
    }
  }

  text(text: string): void {
    const field = csvField(text);
    this.reserve(3 * field.length + 1);
    if (3 * field.length < BUFFER_BYTES) this.length += this.bytes.write(field, this.length);
    else writeFileSync(this.descriptor, field);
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

  close(): void {
    try {
      this.flush();
    } finally {
      closeSync(this.descriptor);
    }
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
    this.length = print(this.bytes, this.length, this.single, 0, this.decimalMark);
    this.bytes[this.length++] = this.separator;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes > BUFFER_BYTES) this.flush();
  }

  private flush(): void {
    writeFileSync(this.descriptor, this.bytes.subarray(0, this.length));
    this.length = 0;
    this.flushes++;
  }
}
