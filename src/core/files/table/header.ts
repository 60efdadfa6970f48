/** Finds where the rows of a table start, and which line above them is its header. */
import { asciiUnits, parseUnit } from '../../units';
import { FileError } from '../error';
import { isValue, startsLikeValue } from './numerals';
import { rowAt, type TableRows } from './rows';
import { SPACES, TOP_LINES } from './separator';

type IsKnownHeading = (heading: string) => boolean;

/** The hints that a reader gives for finding the header of its kind of table. */
export interface TableKind {
  /** Whether the reader recognises a heading. That tells a header from a title or a comment. */
  knows: IsKnownHeading;
  /** Whether rows may be all words, as those of an edge list are. */
  hasNames?: boolean;
  /** Whether the table surely has several columns, so that a row such as `1,5` is two numbers. */
  severalColumns?: boolean;
  /** Whether a first row that counts 0, 1, 2, … is the header that pandas gives to columns without names. */
  isNumbered?: (first: string[], next: string[], rowsBelow: number) => boolean;
  /** The headings, for a format that has no header but fixes its columns. */
  headings?: string[];
}

export interface TableHeader {
  /** The index of the first row of data. */
  start: number;
  /** The lines above the data, as written. */
  above: string[];
  headings?: string[];
  /** Whether the headings are real names, and not placeholders such as 0, 1, 2 or V1, V2. */
  hasNamedColumns: boolean;
}

/** What pandas and R call a column of row labels that they have read back. */
export const NO_HEADING = /^(?:|Unnamed\W+\d+(?:\.\d+)?|\.\.\.\d+)$/i;
/** R's names for columns that have none. */
const PLACEHOLDER = /^(?:[VX]\d+|x)$/;
/** The headings of columns of free text. */
export const NOTES = /^(?:remarks?|notes?|comments?|descriptions?)$/i;
/** Matches a symbol such as `i` or `g_max`, but not a word of prose. */
const SYMBOL = /^[a-z](?:\w?|[a-z\d]*_\w+)$/i;
const BRACKETED = /^[([（［].*[)\]）］]$/;
const NO_UNIT = /^[([]?[–-]?[)\]]?$/;

function isUnitRow(cells: string[]): boolean {
  const units = cells.filter((cell) => !NO_UNIT.test(cell));
  return units.length > 0 && units.every((cell) => BRACKETED.test(cell) || parseUnit(asciiUnits(cell)) !== undefined);
}

/** Whether the cells are whole numbers that rise by one from 0 or 1, as the labels of rows and columns do. */
export const countsUp = (cells: string[]): boolean =>
  /^[01]$/.test(cells[0]) && cells.every((cell, i) => cell === String(Number(cells[0]) + i));

/**
 * Finds the first row of data. That is the first row that starts with a value, or else the last row that has one.
 * Mistyped rows just above it count as data too, so that they are reported and not skipped.
 */
function firstRowOfValues(top: string[][]): number {
  const leading = top.findIndex((cells) => isValue(cells.find(Boolean) ?? '') && !isUnitRow(cells));
  const sure = leading >= 0 ? leading : top.findLastIndex((cells) => cells.some(startsLikeValue));
  if (sure < 0) return top.length;
  const { length } = top[sure];
  const isMistypedRow = (cells: string[], row: number): boolean => {
    // In a single column beneath a heading, "about 5" is a mistyped value.
    const words = length === 1 && row > 0 ? cells.join().split(' ') : cells;
    return (
      cells.length === 0 ||
      startsLikeValue(cells[0]) ||
      ((leading < 0 || cells.length === length) && words.some(isValue))
    );
  };
  return top.findLastIndex((cells, row) => row < sure && (isUnitRow(cells) || !isMistypedRow(cells, row))) + 1;
}

/** Finds the first row of data where the cells are names. Only its known headings can then mark a header. */
function firstRowOfNames(top: string[][], separator: string, knows: IsKnownHeading): number {
  const isIndexed = (cells: string[]): boolean => cells.filter(Boolean).slice(0, 2).filter(isValue).length === 2;
  const isHeader = (cells: string[], row: number): boolean => {
    // With spaces as separators, a title that has the words "from" and "to" is told from a header by its length.
    const isProse = separator === SPACES && cells.length > (top[row + 1]?.length ?? 0);
    return cells.filter(knows).length >= Math.max(2, isProse ? cells.length / 2 : 0);
  };
  const found = top.findIndex((cells, row) => isIndexed(cells) || isHeader(cells, row));
  const hasNamedRows = top.slice(0, Math.max(found - 1, 0)).some(({ length }) => length === top[found].length);
  if (found >= 0 && !hasNamedRows && top.slice(found).every(isIndexed)) return firstRowOfValues(top);
  if (found < 0 || isIndexed(top[found]))
    return Math.max(
      top.findIndex((cells) => cells.length > 1),
      0,
    );
  // A and V may be names as well as units, so a row of units must leave two columns without a unit.
  const next = top.at(found + 1) ?? [];
  return found + (isUnitRow(next) && next.filter((cell) => NO_UNIT.test(cell)).length > 1 ? 2 : 1);
}

/** People and numpy.savetxt do not always separate the headings as the rows are separated. */
function waysToSplit(line: string): string[][] {
  const text = line.replace(/^\s*"?[#%]+\s*(?:\w+: )?|(?<![\s,;|])[\s,;|]+$/g, '').trim();
  const words = text.match(/"[^"]*"|\S+(?: [([（［]\S*)?/g) ?? [];
  return [text.split(/[,;|\t]| {2,}/), words].map((way) => way.map((word) => word.replaceAll('"', '').trim()));
}

const withUnit = (name: string, unit = ''): string =>
  NO_UNIT.test(unit) ? name : `${name} ${BRACKETED.test(unit) ? unit : `(${unit})`}`.trim();

/** The last line of words above the row `start` is the header, with any units beneath it. A comment may be one too. */
function findHeadings(written: string[], rows: TableRows, top: string[][], start: number, knows: IsKnownHeading) {
  const { separator, lines } = rows;
  const body = top.slice(start);
  const hasNotes = (cells: string[]): boolean => cells.length > 1 && NOTES.test(cells[cells.length - 1]);
  const fits = (cells: string[]): boolean =>
    body.some(({ length }) => length === cells.length || (length + 1 === cells.length && hasNotes(cells)));
  const isKnown = (cells: string[]): boolean => 2 * cells.filter(knows).length >= cells.length && !cells.some(isValue);
  const isHeaderLike = (cells: string[]): boolean =>
    cells.length > 1 && cells.every((cell) => knows(cell) || SYMBOL.test(cell));
  const inComment = written
    .slice(start > 0 ? lines[start - 1] : 0, -1)
    .filter((line) => /^[\s"]*[#%]/.test(line))
    .slice(body[0].length > 1 ? -100 : -1)
    .flatMap((line) => waysToSplit(line).reverse())
    .findLast((cells) => fits(cells) && (isKnown(cells) || hasNotes(cells) || isHeaderLike(cells)));
  if (start === 0) return inComment;

  const [last, before] = [start - 1, start - 2].map((row) => {
    if (row < 0) return [];
    const ways = separator === SPACES ? waysToSplit(written[lines[row] - 1]) : [];
    return ways.find(fits) ?? ways.at(-1) ?? top[row];
  });
  const hasUnits = isUnitRow(last) && before.length >= last.length;
  const headings = hasUnits ? before.map((name, i) => withUnit(name, last[i])) : last;
  // R's write.table gives the names of the rows no heading. It quotes them, or they count the rows.
  const isQuoted = separator !== ',' && [start - 1, start].every((row) => written[lines[row] - 1].startsWith('"'));
  const isCounted =
    (headings.length > 1 ? isKnown(headings) : last[0] === 'x') && countsUp(body.map(([label]) => label));
  if (headings.length === body[0].length - 1 && (isQuoted || isCounted)) return ['', ...headings];
  if (fits(headings)) return isKnown(headings) ? headings : (inComment ?? headings);
  return headings.length > 1 && (separator === SPACES ? isKnown(headings) : headings.some(knows))
    ? headings
    : inComment;
}

/** `named` lists the headings that the experiment gives in `columns`. */
export function findHeader(text: string, rows: TableRows, kind: TableKind, named: string[]): TableHeader {
  const knows: IsKnownHeading = (heading) => heading !== '' && (named.includes(heading) || kind.knows(heading));
  const top = rows.lines.slice(0, TOP_LINES).map((_, row) => rowAt(rows, row));
  const start = kind.headings ? 0 : kind.hasNames ? firstRowOfNames(top, rows.separator, knows) : firstRowOfValues(top);
  const where = top.length < rows.lines.length ? ' in its first 1,000 lines' : '';
  if (start >= top.length) throw new FileError(`The file has no rows${kind.hasNames ? '' : ' of numbers'}${where}.`);
  const written = text.split('\n', rows.lines[start]);
  const above = written.slice(0, -1);
  const headings =
    kind.headings ?? findHeadings(written, rows, top, start, (cell) => PLACEHOLDER.test(cell) || knows(cell));

  // A row of numbers is a header if it starts with the empty heading of pandas' index, or if the experiment or the
  // reader says so.
  const [first, next = []] = top.slice(start);
  const rises = first.length > 3 && first.slice(2).every((cell, i) => Number(cell) > Number(first[i + 1]));
  const isNumbered =
    (!headings?.[0] && first[0] === '' && Boolean(next[0]) && (rises || countsUp(first.slice(1)))) ||
    (named.length > 0 && named.every((name) => isValue(name) && first.includes(name))) ||
    (!headings && countsUp(first) && kind.isNumbered?.(first, next, rows.lines.length - start - 1));
  if (isNumbered && next.length > 0) return { start: start + 1, above, headings: first, hasNamedColumns: false };
  return {
    start,
    above,
    headings,
    hasNamedColumns: (headings ?? []).some((each) => !NO_HEADING.test(each) && !PLACEHOLDER.test(each)),
  };
}
