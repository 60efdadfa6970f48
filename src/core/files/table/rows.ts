/** Splits text into rows of cells, with Papa Parse. Nothing here knows of headers. */
import Papa from 'papaparse';
import { FileError } from '../error';
import { findSeparator, ONE_COLUMN, SPACES } from './separator';

export interface TableRows {
  separator: string;
  /** The cells of all rows, without padding, quotes or the empty cells at a row's end. */
  cells: string[];
  /** Where each row starts in `cells`, and where the last ends. */
  starts: number[];
  /** The line of each row, from 1. */
  lines: number[];
}

/** A spreadsheet's errors, such as #N/A and #DIV/0!, are cells. */
const HASH = '#(?!N/A|NV\\b|[A-Z/0]{3,10}[!?])';
/** In "PC #1", "PC # 1" and "PC #a", the hash is part of a name. */
const IN_NAME = '#\\d|(?<=\\p{L} )#(?:\\w{1,9}\\d|\\w\\w?\\b| \\d+ *(?:[,;|\\t#]|$))';
/** A line of comment, a quoted cell, which is kept whatever it holds, or a comment after a row. */
const COMMENT = new RegExp(
  `^[ \\t]*(?:"(?=[#%] ))?(?:%|${HASH}).*|((?<![^\\s,;|"])"[^"]*")|[ \\t](?!${IN_NAME})${HASH}.*`,
  'gmu',
);

/** A header of one or two columns, as numpy.savetxt writes it. */
const HEADER_IN_COMMENT = /^# ?(\S+|[^,\n]+,[^,\n]+)\n[+-]?\d/m;

/** Papa Parse takes one character for a separator, and sees a quote only at the very start of a cell. */
function withoutPadding(text: string, separator: string): string {
  if (separator === SPACES) return text.replace(/[ \t]{2,}|\t/g, ' ').replace(/^ | $/gm, '');
  return text.includes(' "') ? text.replace(/("[^"]*")|(?<![^\n,;|\t]) +(?=")/g, '$1') : text;
}

export function splitRows(whole: string, severalColumns: boolean): TableRows {
  const stated = /^"?sep=([^"\n]).*/i.exec(whole);
  const rest = whole.slice(stated?.[0].length);
  const written = /[#%]/.test(rest) ? rest.replace(COMMENT, '$1') : rest;
  const header = HEADER_IN_COMMENT.exec(whole.slice(0, 10_000))?.[1];
  const separator = stated?.[1] ?? findSeparator(written, severalColumns, header);
  const text = withoutPadding(written, separator);
  const rows: TableRows = { separator, cells: [], starts: [0], lines: [] };
  let line = 1;
  Papa.parse(text, {
    delimiter: separator,
    newline: '\n',
    step({ data, errors, meta }) {
      if (errors.length > 0) throw new FileError(`Line ${line}: a quote is not closed at the end of its cell.`);
      const number = line++;
      const start = rows.cells.length;
      for (const raw of data) {
        const isBroken = raw.includes('\n');
        if (isBroken) line += raw.split('\n').length - 1;
        const cell = (isBroken ? raw.replaceAll('\n', ' ') : raw).trim();
        rows.cells.push(cell.startsWith("'") ? cell.replace(/^'(.*)'$/, '$1') : cell);
      }
      while (rows.cells.length > start && rows.cells.at(-1) === '') rows.cells.pop();
      // A row of dashes is a ruled line, and is dropped. A lone "" is how pandas writes a missing value in a single
      // column.
      if (data.length > 1 && data.every((cell) => !/[^\s–-]/.test(cell))) rows.cells.length = start;
      if (rows.cells.length === start && !(separator === ONE_COLUMN && text.endsWith('""\n', meta.cursor))) return;
      rows.starts.push(rows.cells.length);
      rows.lines.push(number);
    },
  });
  return rows;
}

export const rowAt = ({ cells, starts }: TableRows, row: number): string[] => cells.slice(starts[row], starts[row + 1]);
