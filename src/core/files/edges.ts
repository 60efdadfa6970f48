/** An edge list: a table with a row for each connection. */
import { plural } from '../format';
import { quote } from '../problem';
import { splitCells } from './cells';
import { findEdgeColumns, HEADER_ADVICE } from './edge-columns';
import { FileError } from './error';
import { refuseBinary } from './formats';
import { checkSize, LIMITS } from './limits';
import { isComment, linesOf, rowsOf, type Line } from './lines';
import { cellError, isValue, NumberReader } from './numerals';
import { decodeText } from './text';

const TOP_LINES = 100;
/** Piece by piece, since ordering a long run of accents takes quadratic time. */
const ACCENTED = /[^][\p{M}\u1160-\u11ff]{1,30}/gu;

export interface EdgeList {
  /** In order of first appearance. */
  cells: string[];
  /** For each row, as indices into `cells`. */
  sources: Uint32Array;
  targets: Uint32Array;
  lines: Uint32Array;
  weights?: Float64Array;
  /** In ms. */
  delays?: Float64Array;
  types?: { names: string[]; ofRow: Uint32Array };
  /** The headings of columns that were not read. */
  ignored: string[];
}

function indexIn(known: Map<string, number>, word: string): number {
  let index = known.get(word);
  if (index === undefined) known.set(word, (index = known.size));
  return index;
}

function topOf(text: string): Line[] {
  const top: Line[] = [];
  let rows = 0;
  for (const line of linesOf(text)) {
    if (top.length < 10 * TOP_LINES || !isComment(line)) top.push(line);
    if (!isComment(line) && ++rows === TOP_LINES) break;
  }
  return top;
}

export function readEdges(bytes: Uint8Array): EdgeList {
  checkSize(bytes.length, LIMITS.table);
  refuseBinary(bytes, 'an edge list');
  // macOS writes an accent apart from its letter, which would make two cells of one.
  const text = decodeText(bytes).replace(ACCENTED, (letter) => letter.normalize());
  const { separator, start, hasHeader, width, places, delayScale, ignored } = findEdgeColumns(topOf(text));
  const advice = hasHeader ? '' : ` ${HEADER_ADVICE}`;
  const reader = new NumberReader();
  const [cells, typeNames] = [new Map<string, number>(), new Map<string, number>()];
  const [sources, targets, lines, weights, delays, types] = Array.from({ length: 6 }, (): number[] => []);

  for (const line of rowsOf(text, start)) {
    const row = splitCells(line.text, separator);
    if (row.length > width) {
      throw new FileError(
        `Line ${line.number} has ${plural(row.length, 'cell')}, but the table has ${plural(width, 'column')}. Put quotes around a name or number that holds the separator.${advice}`,
      );
    }
    const cellAt = (column: number, role: string): number => {
      const name = row.at(column);
      if (!name)
        throw new FileError(
          `Line ${line.number} has no ${role} in column ${column + 1}. Give it one, or remove the line.${advice}`,
        );
      return indexIn(cells, name.replaceAll('""', '"'));
    };
    const numberAt = (column: number): number => {
      const cell = row.at(column) ?? '';
      if (advice && !isValue(cell)) throw cellError(cell, line.number, column + 1, advice);
      return reader.read(cell, line.number, column + 1);
    };
    sources.push(cellAt(places.source, 'source'));
    targets.push(cellAt(places.target, 'target'));
    lines.push(line.number);
    if (places.weight !== undefined) weights.push(numberAt(places.weight));
    if (places.delay !== undefined) delays.push(numberAt(places.delay) * delayScale);
    if (places.type !== undefined) types.push(indexIn(typeNames, row.at(places.type) ?? ''));
  }
  if (lines.length === 0) throw new FileError('The file has a header, but no rows. Give each connection a row.');
  reader.checkMarks(separator);
  return {
    cells: [...cells.keys()],
    sources: new Uint32Array(sources),
    targets: new Uint32Array(targets),
    lines: new Uint32Array(lines),
    weights: weights.length > 0 ? new Float64Array(weights) : undefined,
    delays: delays.length > 0 ? new Float64Array(delays) : undefined,
    types: types.length > 0 ? { names: [...typeNames.keys()], ofRow: new Uint32Array(types) } : undefined,
    ignored,
  };
}

/** Warnings of the columns that were not read, and may hold what the list lacks. */
export function unreadColumns({ weights, delays, types, ignored }: EdgeList): string[] {
  const lacks = [
    { read: weights, role: 'weight', like: /./, effect: 'Each row has the weight 1' },
    { read: delays, role: 'delay', like: /delay|latenc|[\s_([][muµμ]s\W?$/i, effect: 'No row has a delay of its own' },
    { read: types, role: 'type', like: /^(?!.*(?:cell|neuron|pre|post)).*(?:type|kind)/i, effect: 'All rows are used' },
  ];
  return lacks.flatMap(({ read, role, like, effect }) => {
    const likely = read ? [] : ignored.filter((heading) => like.test(heading.slice(0, 200))).slice(0, 8);
    return likely.length === 0
      ? []
      : `${effect}, and these columns are not read: ${likely.map(quote).join(', ')}. If one holds the ${role}s, head it "${role}".`;
  });
}
