/** The lines of a text file. */
import { encodingOf } from '../experiment/source';
import { FileError } from './error';

declare const TextDecoder: new (label: string, options?: { fatal: boolean }) => { decode(bytes: Uint8Array): string };

export interface Line {
  text: string;
  /** Counted from 1. */
  number: number;
}

export function decodeText(bytes: Uint8Array): string {
  let text: string;
  try {
    text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder('windows-1252').decode(bytes);
  }
  if (text.includes('\0')) throw new FileError('The file is not text in a known encoding. Save it as text in UTF-8.');
  return text;
}

/** Leaves out blank lines, and those of separators alone, which are a spreadsheet's blank rows. */
export function* linesOf(text: string): Generator<Line, undefined> {
  const ending = /\r\n?|\n|$/g;
  for (let start = 0, number = 1; start < text.length; start = ending.lastIndex, number++) {
    const line = text.slice(start, ending.exec(text)?.index);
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
