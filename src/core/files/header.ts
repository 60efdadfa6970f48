/** What stands above the numbers of a table: titles, comments, the names of the columns and their units. */
import { asciiUnits, parseUnit } from '../units';
import { SPACES, splitCells } from './cells';
import { isComment, type Line } from './lines';
import { cellError, isValue, startsLikeValue } from './numerals';

export const MAX_HEADER_LINES = 1000;
/** The heading of a column that is for people. */
export const NOTES = /^(?:remarks?|notes?|comments?|descriptions?)$/i;
const MAX_NAME_LENGTH = 200;

export function splitNames(text: string, separator: string): string[] {
  if (separator !== SPACES) return splitCells(text, separator);
  const names: string[] = [];
  for (const word of splitCells(text, SPACES)) {
    const last = names.at(-1) ?? '';
    if (/^[([（［]/.test(word) && last.length < MAX_NAME_LENGTH && !/^$|[)\]）］]$/.test(last))
      names[names.length - 1] += ` ${word}`;
    else names.push(word);
  }
  return names;
}

/** People and numpy.savetxt do not always separate the names as the numbers are separated. */
function namesIn(line: Line, separator: string, width: number): string[] | undefined {
  const text = isComment(line) ? line.text.replace(/^[\s#%]+/, '') : line.text;
  const splits = [splitNames(text, separator)];
  if (separator === SPACES || separator === '\t') {
    splits.unshift(splitCells(text, ','), splitCells(text, '\t'), text.trim().split(/ {2,}/));
  }
  return splits.find((names) => names.length === width && !(isComment(line) && names.some(isValue)));
}

/** A first row with a slip in it must not pass for a title. */
export function checkNotData(above: Line[], separator: string, width: number): void {
  const lines = above.filter((line) => !isComment(line));
  for (const line of lines) {
    const cells = splitCells(line.text, separator);
    const last = line === lines.at(-1);
    if (last && lines.length > 1 && isUnitRow(cells)) return;
    // In one column below a heading, "about 5" is a value gone wrong.
    const words = width === 1 && lines.length > 1 ? cells[0].split(' ') : cells;
    const suspect =
      last && (cells.join('') === '' || startsLikeValue(cells[0]) || (cells.length === width && words.some(isValue)));
    if (suspect || isValue(cells[0])) {
      const column = Math.max(
        0,
        cells.findIndex((cell) => !isValue(cell)),
      );
      throw cellError(cells[column], line.number, column + 1, ' If the line is a title, start it with #.');
    }
  }
}

/** Without this, a named column with no values would pass for trailing separators, and the header for a title. */
export function checkNoEmptyColumn(above: Line[], row: Line, separator: string): void {
  const header = above.findLast((line) => !isComment(line));
  if (!header || separator === SPACES) return;
  const [names, { length }] = [header, row].map(({ text }) => splitCells(text, separator));
  const trails = row.text.replace(/""$/, '').trimEnd().endsWith(separator);
  if (names.length > length && (trails || NOTES.test(names[length]))) throw cellError('', row.number, length + 1);
}

const BRACKETED = /^[([（［].*[)\]）］]$/;
const NO_UNIT = /^[([]?[–-]?[)\]]?$/;

export function isUnitRow(cells: string[]): boolean {
  const units = cells.filter((cell) => !NO_UNIT.test(cell));
  return units.length > 0 && units.every((cell) => BRACKETED.test(cell) || parseUnit(asciiUnits(cell)) !== undefined);
}

export function withUnits(names: string[], units: string[]): string[] {
  return names.map((name, i) => {
    const unit = units.at(i) ?? '';
    return NO_UNIT.test(unit) ? name : `${name} ${BRACKETED.test(unit) ? unit : `(${unit})`}`.trim();
  });
}

/** The names in the last line above the numbers, or in the one before it where the last holds their units. */
export function findNames(above: Line[], separator: string, width: number): string[] | undefined {
  const written = above.filter((line) => !isComment(line));
  const [last, before] = [-1, -2].map((i) => {
    const line = written.at(i);
    return line && namesIn(line, separator, width);
  });
  if (!last) {
    const comment = above.at(-1);
    return comment && namesIn(comment, separator, width);
  }
  return before && isUnitRow(last) ? withUnits(before, last) : last;
}
