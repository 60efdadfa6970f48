/** Numbers as tables spell them. */
import { quote } from '../../problem';
import { asciiUnits, parseUnit } from '../../units';
import { FileError } from '../error';

const NUMBER = /^[+−-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[ed][+−-]?\d+)?$/i;
const NO_VALUE = /^(?:[+−-]?(?:nan|inf|infinity|∞)|n\/?a|null|none|true|false|[?–—-]+|#N\/A|#NV|#[A-Z/0]+[!?])$/i;
const GROUPED = /^[+−-]?[1-9]\d{0,2}(?:[.,'’\s]\d{3}){1,6}(?:[.,]\d+)?$/;
const MAYBE_GROUPED = /^[+−-]?[1-9]\d{0,2}[.,]\d{3}$/;
const QUANTITY = /^([+−-]?[\d.,]+(?:e[+−-]?\d+)?)[^\S\t]*([^\d\s.,*/](?:\S| (?!\d)){0,40})$/i;

/** Splits a cell into its numeral and its unit. A bare number has the unit ''. */
export function splitQuantity(cell: string): [numeral: string, unit: string] | undefined {
  if (NUMBER.test(cell)) return [cell, ''];
  const match = QUANTITY.exec(cell);
  if (!match || !NUMBER.test(match[1])) return undefined;
  const unit = asciiUnits(match[2]).replace(/\s/g, '');
  return parseUnit(unit) && [match[1], unit];
}

/** Whether a cell is a number, a quantity or a marker of a missing value, none of which can be a heading. */
export const isValue = (cell: string): boolean => splitQuantity(cell) !== undefined || NO_VALUE.test(cell);

export function startsLikeValue(cell: string): boolean {
  return /^["(]?[+−–-]?[.,]?\p{Nd}/u.test(cell) || NO_VALUE.test(cell);
}

export function cellError(cell: string, line: number, column: number): FileError {
  let cause = `${quote(cell)} is not a number. Replace it with one.`;
  if (cell === '') cause = 'The cell is empty. Put a number in it.';
  else if (NUMBER.test(cell)) cause = `${quote(cell)} is too large a number. Correct it.`;
  else if (GROUPED.test(cell)) cause = `${quote(cell)} has thousands separators. Save the file without them.`;
  return new FileError(`Line ${line}, column ${column}: ${cause}`);
}

interface DecimalMark {
  cell: string;
  place: string;
  /** Whether some number has this mark where no thousands separator could stand. */
  decimal: boolean;
}

/** Reads the numbers of one file, which has to keep to one decimal mark. */
export class NumberReader {
  private readonly marks: { '.'?: DecimalMark; ','?: DecimalMark } = {};

  read(cell: string, line: number, column: number): number {
    if (!NUMBER.test(cell)) throw cellError(cell, line, column);
    let value = Number(cell);
    if (Number.isNaN(value)) value = Number(cell.replace(',', '.').replace(/−/g, '-').replace(/d/i, 'e'));
    if (!Number.isFinite(value)) throw cellError(cell, line, column);
    const sign = cell.includes(',') ? ',' : '.';
    if (!this.marks[sign]?.decimal && cell.includes(sign)) {
      const mark = (this.marks[sign] ??= { cell, place: `${line}, column ${column}`, decimal: false });
      mark.decimal = !MAYBE_GROUPED.test(cell);
    }
    return value;
  }

  /**
   * Refuses mixed or ambiguous decimal marks. Semicolons go with decimal commas, so in such a file 1.500 is ambiguous,
   * and in others 1,500 is.
   */
  checkMarks(separator: string): void {
    const { '.': point, ',': comma } = this.marks;
    if (point && comma) {
      throw new FileError(
        `Line ${comma.place} has ${quote(comma.cell)}, but line ${point.place} has ${quote(point.cell)}. Use one decimal mark throughout, and no thousands separators.`,
      );
    }
    const unusual = separator === ';' ? point : comma;
    if (unusual && !unusual.decimal) {
      throw new FileError(
        `Line ${unusual.place}: ${quote(unusual.cell)} may have a decimal mark or a thousands separator. Save the file with commas between cells, decimal points and no thousands separators.`,
      );
    }
  }
}
