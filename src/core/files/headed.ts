/** Finds the header of a table whose rows hold more than numbers: quantities with units, or columns of text. */
import { asciiUnits, parseUnit } from '../units';
import { ONE_COLUMN, SPACES, splitCells, statedSeparator } from './cells';
import { isUnitRow, MAX_HEADER_LINES, splitNames, withUnits } from './header';
import { isComment, linesOf, withoutComment, type Line } from './lines';
import { isNumber, isValue } from './numerals';

export interface Header {
  /** The title, comments and header, as written. */
  above: Line[];
  names: string[];
  separator: string;
  /** The line of the first row. */
  start: number;
}

const QUANTITY = /^([+−-]?[\d.,]+(?:e[+−-]?\d+)?)\s*([^\d\s.,*/].{0,40})$/i;

export function splitQuantity(cell: string): [numeral: string, unit: string] | undefined {
  if (isNumber(cell)) return [cell, ''];
  const match = QUANTITY.exec(cell);
  if (!match || !isNumber(match[1])) return undefined;
  const unit = asciiUnits(match[2]).replace(/\s/g, '');
  return parseUnit(unit) && [match[1], unit];
}

const isEntry = (cell: string): boolean => isValue(cell) || splitQuantity(cell) !== undefined;

/** Names and units hold no separators, so the header says which it is, whatever commas the rows have. */
function separatorOf(header: string, row: string): string {
  const mark = [';', '|', ',', '\t'].find((separator) => header.includes(separator));
  if (mark) return mark;
  const words = splitCells(row, SPACES);
  return words.length > 1 && words.every(isValue) ? SPACES : ONE_COLUMN;
}

/** Takes `line` for the first row, and what is above it for the header. */
function headerAbove(above: Line[], line: Line, stated: string | undefined, leading: boolean): Header | undefined {
  const written = above.filter((each) => !isComment(each));
  const row = withoutComment(line.text);
  // numpy.savetxt writes the header as a comment.
  const last = withoutComment((written.at(-1) ?? above[above.length - 1]).text.replace(/^\s*[#%]+/, ''));
  const separator = stated ?? separatorOf(last, row);
  const names = splitNames(last, separator);
  const cells = splitCells(row, separator).filter(Boolean);
  if (!cells.slice(0, leading ? 1 : undefined).some(isEntry)) return undefined;
  const found = { above, separator, start: line.number };
  const before = written.length > 1 && splitNames(written[written.length - 2].text, separator);
  if (before && before.length >= names.length && isUnitRow(names)) return { ...found, names: withUnits(before, names) };
  return names.some(isValue) ? undefined : { ...found, names };
}

export function findHeader(text: string): Header | undefined {
  const top: Line[] = [];
  for (const line of linesOf(text)) if (top.push(line) > MAX_HEADER_LINES) break;
  const stated = statedSeparator(top.at(0));
  if (stated) top.shift();
  // A title may have a number in it, but seldom starts with one.
  for (const leading of [true, false]) {
    for (const [i, line] of top.entries()) {
      const mayBeRow = i > 0 && !isComment(line) && (/\d/.test(line.text) || !/\p{L}/u.test(line.text));
      const header = mayBeRow && headerAbove(top.slice(0, i), line, stated, leading);
      if (header) return header;
    }
  }
  return undefined;
}
