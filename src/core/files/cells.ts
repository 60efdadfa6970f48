/** Finds what separates the cells of a table, and splits lines by it. */
import { quote } from '../problem';
import { FileError } from './error';
import type { Line } from './lines';

/** Stands for any run of spaces and tabs. */
export const SPACES = ' ';
/** No line holds this, so each is one cell. */
export const ONE_COLUMN = '\n';

function splitOutsideQuotes(text: string, separator: string): string[] {
  const cells: string[] = [];
  let start = 0;
  let quoted = false;
  for (let i = 0; i < text.length; i++) {
    if (text[i] === '"') quoted = !quoted;
    if (!quoted && text[i] === separator) {
      cells.push(text.slice(start, i));
      start = i + 1;
    }
  }
  cells.push(text.slice(start));
  return cells;
}

function unquote(cell: string): string {
  const quoted = cell.length > 1 && (cell[0] === '"' || cell[0] === "'") && cell.endsWith(cell[0]);
  return quoted ? cell.slice(1, -1).trim() : cell;
}

/** Without padding, quotes and the empty cells at the end. A stray quote stays, and so spoils its number. */
export function splitCells(line: string, separator: string): string[] {
  const text = separator === SPACES ? line.trim().replace(/[ \t]+/g, SPACES) : line;
  const parts = text.includes('"') ? splitOutsideQuotes(text, separator) : text.split(separator);
  const cells = parts.map((cell) => unquote(cell.trim()));
  while (cells.length > 1 && cells.at(-1) === '') cells.pop();
  return cells;
}

/** What Excel's first line `sep=;` says. */
export function statedSeparator(line: Line | undefined): string | undefined {
  return /^"?sep=([^"])/i.exec(line?.text ?? '')?.[1];
}

function plainSeparator(row: string): string | undefined {
  const mark = /[;|]/.exec(row)?.[0];
  if (mark) return mark;
  if (!/[^\s,][ \t]+[^\s,]/.test(row)) return undefined;
  if (!/\S +\S/.test(row)) return '\t';
  // As in `2 ms,80`, where the space is within a cell.
  return /\p{L},/u.test(row) && !row.includes('\t') ? ',' : SPACES;
}

/**
 * A row such as `1,5` is two whole numbers or one with a decimal comma. Other rows may settle it; failing that,
 * `columns` does, where the header or the caller knows how many there are.
 */
export function findSeparator(rows: Iterable<Line>, columns: number | undefined): string {
  let doubtful: Line | undefined;
  let decimal = false;
  for (const row of rows) {
    const text = row.text.replace(/"[^"]*"/g, '0').trim();
    const plain = plainSeparator(text);
    if (plain) return plain;
    if (!text.includes(',')) continue;
    if (row.text.includes('"') || !/^[+−-]?\d+,\d+(?:[ed][+−-]?\d+)?$/i.test(text)) return ',';
    doubtful ??= row;
    decimal ||= /^[−-]0,|,0\d/.test(text);
  }
  if (!doubtful) return ONE_COLUMN;
  if (columns === 2) return ',';
  if (columns === 1 || decimal) return ONE_COLUMN;
  throw new FileError(
    `Line ${doubtful.number}: ${quote(doubtful.text)} may be two numbers, or one with a decimal comma. Add a header that names each column, or write decimal points.`,
  );
}
