import { closeSync, openSync, writeFileSync } from 'node:fs';
import { csvField } from '../../core/files/names';
import type { CsvStyle } from '../../core/messages';
import type { Column } from '../../core/model';
import { printFloat32, printFloat64 } from './numbers';

const BUFFER_BYTES = 2 ** 20;
/** More than any number takes. */
const FIELD_BYTES = 128;
const [NEWLINE, MINUS] = ['\n', '-'].map((character) => character.charCodeAt(0));
const PLAIN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w.-]/.test(String.fromCharCode(code))));

/** Writes fields as bytes. Numbers get the fewest digits that read back as the same value. */
export class CsvWriter {
  private readonly descriptor: number;
  private readonly bytes = Buffer.allocUnsafe(BUFFER_BYTES);
  private length = 0;
  private readonly separator: number;
  private readonly decimalMark: number;

  constructor(path: string, header: string[], style: CsvStyle) {
    this.descriptor = openSync(path, 'w');
    this.separator = (style === 'plain' ? ',' : ';').charCodeAt(0);
    this.decimalMark = (style === 'plain' ? '.' : ',').charCodeAt(0);
    for (const name of header) this.text(name);
    this.endRow();
  }

  /** Whole rows of a table. */
  rows(columns: Column[], values: Float64Array, from: number, to: number): void {
    for (let at = from; at < to;) {
      for (const { type, labels } of columns) {
        const value = values[at++];
        if (labels) this.label(labels[value]);
        else if (type === 'f32') this.float32(value);
        else this.number(value);
      }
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
    this.reserve(FIELD_BYTES);
    this.length = printFloat64(this.bytes, this.length, value, this.decimalMark);
    this.bytes[this.length++] = this.separator;
  }

  float32(value: number): void {
    this.reserve(FIELD_BYTES);
    this.length = printFloat32(this.bytes, this.length, value, this.decimalMark);
    this.bytes[this.length++] = this.separator;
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

  /** As `text`, but faster for the plain names that fill long tables. */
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

  private reserve(bytes: number): void {
    if (this.length + bytes > BUFFER_BYTES) this.flush();
  }

  private flush(): void {
    writeFileSync(this.descriptor, this.bytes.subarray(0, this.length));
    this.length = 0;
  }
}
