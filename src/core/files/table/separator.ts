/** Finds what separates the cells of a table. Papa Parse's own search knows neither spaces nor decimal commas. */
import { quote } from '../../problem';
import { FileError } from '../error';
import { isValue, startsLikeValue } from './numerals';

/** Stands for any run of spaces and tabs. */
export const SPACES = ' ';
/** The separator of a single column. No text holds this character, so each line is one cell. */
export const ONE_COLUMN = '\0';
/** The number of lines that decide a table's layout: up to 1,000 of titles, and some rows. */
export const TOP_LINES = 1100;

/** The separators, in order of preference. */
const SEPARATORS = [';', '|', '\t', SPACES, ','];

const holdsSeparator = (cell: string): boolean =>
  /[;|\t]|^,|,$/.test(cell) || (!isValue(cell) && /,|^[\d.+−-]\S* +[\d.+−-]/.test(cell));

/** Scores a separator: 0 if it leaves the line whole, 1 if another separator remains in a cell, and else 2. */
function grade(line: string, separator: string): number {
  if (separator === SPACES && grade(line, '\t') === 2) return 0;
  const cells = line.split(separator === SPACES ? /[ \t]+/ : separator, 100);
  if (cells.length === 1) return 0;
  return cells.some((cell) => holdsSeparator(cell.trim())) ? 1 : 2;
}

function bestFor(lines: string[], separators: string[]): string[] {
  const totals = separators.map((separator) => lines.reduce((sum, line) => sum + grade(line, separator), 0));
  return separators.filter((_, i) => totals[i] === Math.max(...totals));
}

const isSeveralValues = (line: string): boolean =>
  startsLikeValue(line) && !isValue(line) && SEPARATORS.some((separator) => grade(line, separator) > 0);

/** Decides whether `1,5` is one value or two. The header, a later row or a number such as `0,05` may settle it. */
function commaOrOneColumn(text: string, header: string | undefined): string {
  const lines = text.includes(',') ? text.split('\n').map((line) => line.trim()) : [];
  const doubtful = lines.findIndex((line) => line.includes(',') && isValue(line));
  if (doubtful < 0) return ONE_COLUMN;
  if (header !== undefined) return header.includes(',') ? ',' : ONE_COLUMN;
  if (lines.some(isSeveralValues)) return ',';
  if (lines.some((line) => /^[−-]0,|,0\d/.test(line))) return ONE_COLUMN;
  throw new FileError(
    `Line ${doubtful + 1}: ${quote(lines[doubtful])} may be two numbers, or one with a decimal comma. Add a header that names each column, give "columns", or write decimal points.`,
  );
}

/** `text` has no comments. `severalColumns` says that the table is known to have more than one. */
export function findSeparator(text: string, severalColumns: boolean, headerInComment?: string): string {
  const lines = (new RegExp(`^(?:\\s*.+){0,${TOP_LINES}}`).exec(text)?.[0] ?? '')
    .replace(/(?<![^\s,;|])(?:"[^"]*")+/g, (quoted) => (startsLikeValue(quoted) ? '0.5' : 'text'))
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /[^\s,;|]/.test(line));
  const last = lines.slice(Math.max(lines.length - 3, lines.length >> 1));
  const start = lines.findIndex(isValue);
  if (!severalColumns && last.some(isValue) && !lines.slice(Math.max(start - 1, 0)).some(isSeveralValues))
    return commaOrOneColumn(text, start > 0 ? lines[start - 1] : headerInComment);
  // The last lines are surely data. If several separators suit them, the lines above decide, up to the header.
  return lines.reduceRight(
    (left, line) => (left.length > 1 ? bestFor([line], left) : left),
    bestFor(last, SEPARATORS),
  )[0];
}
