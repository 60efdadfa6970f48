import { closeSync, openSync, writeFileSync } from 'node:fs';
import { csvField } from '../../core/files/names';
import type { CsvStyle } from '../../core/messages';
import type { Column } from '../../core/model';

const BUFFER_BYTES = 2 ** 20;
/** More than any number takes. */
const FIELD_BYTES = 128;
const POWERS = Float64Array.from({ length: 23 }, (_, i) => Number(`1e${i}`));
const [NEWLINE, MINUS, ZERO] = ['\n', '-', '0'].map((character) => character.charCodeAt(0));
const PLAIN = Uint8Array.from({ length: 128 }, (_, code) => Number(/[\w.-]/.test(String.fromCharCode(code))));

/** Writes fields as bytes. Numbers get the fewest digits that read back as the same value. */
export class CsvWriter {
  private readonly descriptor: number;
  private readonly bytes = Buffer.allocUnsafe(BUFFER_BYTES);
  private length = 0;
  private readonly separator: number;
  private readonly decimalMark: string;

  constructor(path: string, header: string[], style: CsvStyle) {
    this.descriptor = openSync(path, 'w');
    this.separator = (style === 'plain' ? ',' : ';').charCodeAt(0);
    this.decimalMark = style === 'plain' ? '.' : ',';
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
    const size = Math.abs(value);
    // Times and swept values are short decimals, which this finds faster than a general conversion.
    const billionths = Math.round(size * 1e9);
    if (size < 2 ** 31 && Number.isInteger(value)) this.decimal(value < 0, size, 0);
    else if (size >= 1e-4 && size < 1e6 && billionths / 1e9 === size) this.decimal(value < 0, billionths, 9);
    else this.general(value);
  }

  /** From six significant digits, which every float32 carries, up to the nine that always suffice. */
  float32(value: number): void {
    const size = Math.abs(value);
    if (size >= 1e-6 && size < 1e6) {
      let places = 0;
      while (size * POWERS[places] < 1e5) places++;
      while (Math.fround(Math.round(size * POWERS[places]) / POWERS[places]) !== size) places++;
      this.decimal(value < 0, Math.round(size * POWERS[places]), places);
    } else {
      const digits = [6, 7, 8].find((count) => Math.fround(Number(value.toPrecision(count))) === value) ?? 9;
      this.general(Number(value.toPrecision(digits)));
    }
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

  private general(value: number): void {
    this.ascii(Number.isNaN(value) ? '' : String(value).replace('.', this.decimalMark));
  }

  /** Writes `digits` / 10^places, with no trailing zeros. */
  private decimal(negative: boolean, digits: number, places: number): void {
    this.reserve(FIELD_BYTES);
    const { bytes } = this;
    if (negative) bytes[this.length++] = MINUS;
    const whole = Math.floor(digits / POWERS[places]) | 0;
    let count = 1;
    while (whole >= POWERS[count]) count++;
    this.digits(whole, count);
    const fraction = (digits - whole * POWERS[places]) | 0;
    if (fraction > 0) {
      bytes[this.length++] = this.decimalMark.charCodeAt(0);
      this.digits(fraction, places);
      while (bytes[this.length - 1] === ZERO) this.length--;
    }
    bytes[this.length++] = this.separator;
  }

  private digits(value: number, count: number): void {
    for (let at = this.length + count - 1, rest = value; at >= this.length; at--) {
      const next = (rest / 10) | 0;
      this.bytes[at] = ZERO + rest - 10 * next;
      rest = next;
    }
    this.length += count;
  }

  private ascii(text: string): void {
    this.reserve(FIELD_BYTES);
    for (let i = 0; i < text.length; i++) this.bytes[this.length++] = text.charCodeAt(i);
    this.bytes[this.length++] = this.separator;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes > BUFFER_BYTES) this.flush();
  }

  private flush(): void {
    writeFileSync(this.descriptor, this.bytes.subarray(0, this.length));
    this.length = 0;
  }
}
