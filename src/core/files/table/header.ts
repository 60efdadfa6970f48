/** Finds where the rows of a table start, and which line above them is its header. */
import { asciiUnits, parseUnit } from '../../units';
import { FileError } from '../error';
import { isValue, startsLikeValue } from './numerals';
import { rowAt, type Rows } from './rows';
import { SPACES, TOP_LINES } from './separator';

type Knows = (heading: string) => boolean;

/** What a reader knows of its own tables. */
export interface TableKind {
  /** Whether it has a use for a heading. That tells a header from a title or a comment. */
  knows: Knows;
  /** Rows may be all words, as those of an edge list are. */
  hasNames?: boolean;
  /** Settles a row such as `1,5` as two numbers. */
  severalColumns?: boolean;
  /** Whether a first row that counts 0, 1, 2, … is the header that pandas gives to columns without names. */
  isNumbered?: (first: string[], next: string[], rowsBelow: number) => boolean;
  /** For a format that has no header, but says what its columns are. */
  headings?: string[];
}

export interface Header {
  /** The index of the first row of data. */
  start: number;
  /** The lines above it, as written. */
  above: string[];
  headings?: string[];
  /** Whether the headings say something, as 0, 1, 2 and V1, V2 do not. */
  isWorded: boolean;
}

/** What pandas and R call a column of row labels that they have read back. */
export const NO_HEADING = /^(?:|Unnamed\W+\d+(?:\.\d+)?|\.\.\.\d+)$/i;
/** R's names for columns that have none. */
const PLACEHOLDER = /^(?:[VX]\d+|x)$/;
/** The heading of a column that is for people. */
export const NOTES = /^(?:remarks?|notes?|comments?|descriptions?)$/i;
/** Not a word of prose, but a name such as `i` or `g_max`. */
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

/** The first row that starts with a value, or else the last that has one, and any above it with a slip in them. */
function firstRowOfValues(top: string[][]): number {
  const leading = top.findIndex((cells) => isValue(cells.find(Boolean) ?? '') && !isUnitRow(cells));
  const sure = leading >= 0 ? leading : top.findLastIndex((cells) => cells.some(startsLikeValue));
  if (sure < 0) return top.length;
  const { length } = top[sure];
  const hasSlip = (cells: string[], row: number): boolean => {
    // In one column beneath a heading, "about 5" is a value gone wrong.
    const words = length === 1 && row > 0 ? cells.join().split(' ') : cells;
    return (
      cells.length === 0 ||
      startsLikeValue(cells[0]) ||
      ((leading < 0 || cells.length === length) && words.some(isValue))
    );
  };
  return top.findLastIndex((cells, row) => row < sure && (isUnitRow(cells) || !hasSlip(cells, row))) + 1;
}

/** Among rows of names, a header shows only by its headings. */
function firstRowOfNames(top: string[][], separator: string, knows: Knows): number {
  const isIndexed = (cells: string[]): boolean => cells.filter(Boolean).slice(0, 2).filter(isValue).length === 2;
  const isHeader = (cells: string[], row: number): boolean => {
    // Between spaces, a title with the words "from" and "to" is told by its length.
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
  // Cells may be named A and V, so a row of units must have none for the source and the target.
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
function findHeadings(written: string[], rows: Rows, top: string[][], start: number, knows: Knows) {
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

/** `named` are the headings that the experiment gives. */
export function findHeader(text: string, rows: Rows, kind: TableKind, named: string[]): Header {
  const knows: Knows = (heading) => heading !== '' && (named.includes(heading) || kind.knows(heading));
  const top = rows.lines.slice(0, TOP_LINES).map((_, row) => rowAt(rows, row));
  const start = kind.headings ? 0 : kind.hasNames ? firstRowOfNames(top, rows.separator, knows) : firstRowOfValues(top);
  const where = top.length < rows.lines.length ? ' in its first 1,000 lines' : '';
  if (start >= top.length) throw new FileError(`The file has no rows${kind.hasNames ? '' : ' of numbers'}${where}.`);
  const written = text.split('\n', rows.lines[start]);
  const above = written.slice(0, -1);
  const headings =
    kind.headings ?? findHeadings(written, rows, top, start, (cell) => PLACEHOLDER.test(cell) || knows(cell));

  // A header of numbers shows by the empty heading of pandas' index, or where the experiment or the reader says so.
  const [first, next = []] = top.slice(start);
  const rises = first.length > 3 && first.slice(2).every((cell, i) => Number(cell) > Number(first[i + 1]));
  const isNumbered =
    (!headings?.[0] && first[0] === '' && Boolean(next[0]) && (rises || countsUp(first.slice(1)))) ||
    (named.length > 0 && named.every((name) => isValue(name) && first.includes(name))) ||
    (!headings && countsUp(first) && kind.isNumbered?.(first, next, rows.lines.length - start - 1));
  if (isNumbered && next.length > 0) return { start: start + 1, above, headings: first, isWorded: false };
  return {
    start,
    above,
    headings,
    isWorded: (headings ?? []).some((each) => !NO_HEADING.test(each) && !PLACEHOLDER.test(each)),
  };
}
