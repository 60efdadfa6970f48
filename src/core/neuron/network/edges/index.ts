/** An edge list: a table with a row for each connection. */
import { quote } from '../../../problem';
import type { FileColumn, ColumnMapping } from '../../../files/table/columns';
import { findEdgeColumns, LIKE_DELAY, refuseUnread, roleOf } from './columns';
import { FileError } from '../../../files/error';
import { plainHeading, timePower } from '../../../files/table/heading-units';
import { withAttributeColumns } from './networkx';
import { cellAt, numbersOf, readTable, tableText, type FileTable } from '../../../files/table';

/** Accents are normalised a few at a time, since ordering a long run of them takes quadratic time. */
const ACCENTED = /[^][\p{M}\u1160-\u11ff]{1,30}/gu;
const NUMBERED_CELL = /(?:cell|neuron|node)[ _.-]?(?:\d|[a-z]\b)/gi;
/** A spreadsheet turns a long id into a number like this, and loses digits. */
const ROUNDED_ID = /^\d[.,]\d{1,8}E\+(?:1[1-9]|[2-9]\d)$/;

export interface EdgeList {
  /** The cells' names, in order of first appearance. */
  cells: string[];
  /** Each row's source and target, as indices into `cells`. */
  sources: Uint32Array;
  targets: Uint32Array;
  lines: Uint32Array;
  weights?: Float64Array;
  /** The unit in the heading of the weights, unless `columns` names them. */
  weightUnit?: string;
  /** The delays in ms. */
  delays?: Float64Array;
  types?: { names: string[]; ofRow: Uint32Array };
  /**
   * A NeuroML network gives a segment and a share of it for both ends of each row. Each of its rows is a connection of its
   * own, even where a gap junction stands in both directions.
   */
  places?: Record<'sources' | 'targets', Float64Array>;
  /** The headings of columns that were not read. */
  ignored: string[];
}

function indexIn(known: Map<string, number>, word: string): number {
  let index = known.get(word);
  if (index === undefined) known.set(word, (index = known.size));
  return index;
}

function nameAt(table: FileTable, row: number, column: FileColumn, role: string): string {
  const name = cellAt(table, row, column);
  if (name === '')
    throw new FileError(
      `Line ${table.lines[row]} has no ${role} in column ${column.index + 1}. Give it one, or remove the line.`,
    );
  if (ROUNDED_ID.test(name))
    throw new FileError(`Line ${table.lines[row]}: the ${role} ${quote(name)} has lost digits. Save the ids as text.`);
  return name;
}

export function readEdges(bytes: Uint8Array, columns?: ColumnMapping): EdgeList {
  // macOS writes an accent apart from its letter, which would give one cell two names.
  const written = tableText(bytes, 'an edge list').replace(ACCENTED, (letter) => letter.normalize());
  const { text, headings } = withAttributeColumns(written);
  // "node 1" and "node 2" are headings, unless more cells are named so.
  const areNames = (text.slice(0, 10_000).match(NUMBERED_CELL)?.length ?? 0) > 2;
  const knows = (cell: string): boolean =>
    roleOf(cell) !== undefined && !(areNames && cell.search(NUMBERED_CELL) === 0);
  const table = readTable(text, { knows, hasNames: true, severalColumns: true, headings }, columns);
  const roles = findEdgeColumns(table);
  if (!columns) refuseUnread(table, roles);
  const { source, target, weight, delay, type } = roles;

  const cells = new Map<string, number>();
  const sources = new Uint32Array(table.lines.length);
  const targets = new Uint32Array(table.lines.length);
  table.lines.forEach((line, row) => {
    const from = nameAt(table, row, source, 'source');
    const to = nameAt(table, row, target, 'target');
    if (table.hasNamedColumns && row > 0 && from === source.heading && to === target.heading)
      throw new FileError(`Line ${line} repeats the header. Remove it.`);
    sources[row] = indexIn(cells, from);
    targets[row] = indexIn(cells, to);
  });
  const numeric = [weight, delay].filter((column) => column !== undefined);
  const numbers = numbersOf(table, numeric);
  const prefix = weight?.key ? undefined : /[\s_([]([fpum]?)S\W?$/i.exec(plainHeading(weight?.heading ?? ''))?.[1];
  const toMs = 10 ** (((delay && timePower(delay, 'delay')) ?? -3) + 3);
  const typeNames = new Map<string, number>();
  const ofRow = type && Uint32Array.from(table.lines, (_, row) => indexIn(typeNames, cellAt(table, row, type)));
  const used = Object.values(roles);
  return {
    cells: [...cells.keys()],
    sources,
    targets,
    lines: Uint32Array.from(table.lines),
    weights: weight && numbers[0],
    weightUnit: prefix === undefined ? undefined : `${prefix.toLowerCase()}S`,
    delays: delay && numbers[numbers.length - 1].map((value) => value * toMs),
    types: ofRow && { names: [...typeNames.keys()], ofRow },
    ignored: table.columns.filter((column) => column.heading && !used.includes(column)).map(({ heading }) => heading),
  };
}

/** Warns of columns that were not read, and may hold weights, delays or types that the list lacks. */
export function unreadColumns({ weights, delays, types, ignored }: EdgeList): string[] {
  const lacks = [
    { read: weights, role: 'weight', like: /./, effect: 'Each row has the weight 1' },
    { read: delays, role: 'delay', like: LIKE_DELAY, effect: 'No row has a delay of its own' },
    { read: types, role: 'type', like: /^(?!.*(?:cell|neuron|pre|post)).*(?:type|kind)/i, effect: 'All rows are used' },
  ];
  return lacks.flatMap(({ read, role, like, effect }) => {
    const likely = read ? [] : ignored.filter((heading) => like.test(heading.slice(0, 200))).slice(0, 8);
    return likely.length === 0
      ? []
      : `${effect}, and these columns are not read: ${likely.map(quote).join(', ')}. If one holds the ${role}s, head it "${role}" or name it in "columns".`;
  });
}
