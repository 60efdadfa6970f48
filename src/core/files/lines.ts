/** The lines of a text file. */

export interface Line {
  text: string;
  /** Counted from 1. */
  number: number;
}

const OPEN_CELL = /(?:^|[,;\t|])"[^"]*$/;
const REST_OF_CELL = /^(?:[^"]|"")*"(?=[,;\t|\r\n]|$)/;
const MAX_BROKEN_CELL = 4096;

/** Where a quoted cell ends, if `line` breaks off inside one. A quote that nothing closes joins no lines. */
function endOfBrokenCell(line: string, text: string, from: number): number | undefined {
  if (!line.includes('"') || line.split('"').length % 2 === 1 || /^\s*[#%]/.test(line)) return undefined;
  if (!OPEN_CELL.test(line.replaceAll('""', ''))) return undefined;
  const rest = REST_OF_CELL.exec(text.slice(from, from + MAX_BROKEN_CELL));
  return rest ? from + rest[0].length : undefined;
}

/**
 * Leaves out blank lines, and those of separators alone, which are a spreadsheet's blank rows. A line break within
 * a quoted cell becomes a space.
 */
export function* linesOf(text: string): Generator<Line, undefined> {
  const ending = /\r\n?|\n|$/g;
  for (let start = 0, next = 1; start < text.length; start = ending.lastIndex) {
    const number = next++;
    let line = text.slice(start, ending.exec(text)?.index);
    for (let part = line, from = start + line.length, end; (end = endOfBrokenCell(part, text, from));) {
      const pieces = text.slice(from, end).split(/\r\n?|\n/);
      next += pieces.length - 1;
      ending.lastIndex = end;
      part = text.slice(end, ending.exec(text)?.index);
      line += pieces.join(' ') + part;
      from = end + part.length;
    }
    // A lone "" is how pandas writes a missing value in a single column.
    if (/[^\s,;|"]/.test(line) || line === '""') yield { text: line, number };
  }
}

/** A spreadsheet's errors, such as #N/A and #DIV/0!, are cells and not comments. */
const COMMENT = /(?:^|\s)#(?!N\/A|NV\b|[A-Z/0]{3,10}[!?])/;

export function isComment({ text }: Line): boolean {
  const start = text.trimStart().replace(/^"/, '');
  return start.startsWith('%') || (start.startsWith('#') && start.search(COMMENT) === 0);
}

export function withoutComment(text: string): string {
  const start = text.includes('#') ? text.search(COMMENT) : -1;
  return start > 0 ? text.slice(0, start) : text;
}

/** The rows from the line `start` on, without comments. */
export function* rowsOf(text: string, start: number): Generator<Line, undefined> {
  for (const line of linesOf(text)) {
    if (line.number >= start && !isComment(line)) yield { text: withoutComment(line.text), number: line.number };
  }
}
