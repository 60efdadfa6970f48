/** Finds what the columns of an edge list hold. */
import { columnRef, columnsByRole, listColumns, type FileColumn } from '../../../files/table/columns';
import { FileError } from '../../../files/error';
import { countsUp } from '../../../files/table/header';
import { cutAtBracket, plainHeading } from '../../../files/table/heading-units';
import { isValue, startsLikeValue } from '../../../files/table/numerals';
import { rowAt } from '../../../files/table/rows';
import { cellAt, cellsOf, refuseHint, type FileTable } from '../../../files/table';

const CELL = '(?:syn|synaptic|root|pt|body|cell|neuron|node|vertex|g?ids?|name|index|idx){0,4}';
const HEADINGS = {
  source: new RegExp(`^(?:${CELL}(?:sources?|src|pre|from|origin|sender)${CELL}|(?:cell|neuron|node)[1a])$`),
  target: new RegExp(
    `^(?:${CELL}(?:targets?|tgt|dst|dest|destination|post|to|receiver)${CELL}|(?:cell|neuron|node)[2b])$`,
  ),
  weight:
    /^(?:(?:syn|synapse|synaptic|edge)?(?:weights?|strength|count)(?:[pnum]s)?|w|n?synapses|nbr|numberofconnections)$/,
  type: /^(?:syn|synapse|connection|edge)?(?:type|kind)$/,
  delay: /^(?:syn|synapse|synaptic)?(?:delays?|latency)(?:in)?(?:[mu]?s|m?sec|(?:milli|micro)?seconds|steps)?$/,
};
/** These columns number the rows. */
const LABELS = /^(?:|(?:edge.?|row.?)?(?:id|index)|row|key|X|level_0|Unnamed\W+\d+)$/i;
export const LIKE_DELAY = /delay|latenc|[\s_([][muµμ]s\W?$/i;
type EdgeRole = keyof typeof HEADINGS;
const ROLES = Object.keys(HEADINGS) as EdgeRole[];

export type EdgeColumns = Partial<Record<EdgeRole, FileColumn>> & Record<'source' | 'target', FileColumn>;

export function roleOf(heading: string): EdgeRole | undefined {
  const [name] = cutAtBracket(plainHeading(heading));
  const word = name.toLowerCase().replace(/[\s_./:"-]/g, '');
  return ROLES.find((role) => HEADINGS[role].test(word));
}

const example = (source: FileColumn, target: FileColumn): string =>
  `{"source": ${columnRef(source)}, "target": ${columnRef(target)}}`;

/** Whether the first row may be a header: words that stand nowhere else, or the numbers that pandas gives to columns. */
function mayBeHeader(table: FileTable): boolean {
  const first = rowAt(table, 0);
  const words = new Set(first.filter(Boolean));
  if (table.lines.length === 1) return false;
  if (!first.some(isValue)) return !table.cells.some((cell, i) => i >= table.starts[1] && words.has(cell));
  const isUnlike = (column: FileColumn): boolean =>
    cellsOf(table, column).every((cell, row) => row === 0 || !/^\d+$/.test(cell));
  if (table.separator !== ',' || first[0] !== '0' || !countsUp(first)) return false;
  // Most lists of two columns start with the connection 0,1, and few of them have it twice.
  const isRepeat = (row: number): boolean => row > 0 && rowAt(table, row).join() === '0,1';
  return first.length > 2 || table.columns.some(isUnlike) || table.lines.some((_, row) => isRepeat(row));
}

/** Where nothing names the source and the target, they are the first two columns. */
function firstTwo(table: FileTable): EdgeColumns {
  const [source, target] = table.columns.map((column) => ({ ...column, heading: '' }));
  if (!table.headings && mayBeHeader(table)) {
    const [from, to] = [source, target].map((column) => ({ ...column, heading: cellAt(table, 0, column) }));
    throw new FileError(
      `Line ${table.lines[0]} may be a header or a connection. Set "columns" to headings for the first, as in ${example(from, to)}, or to numbers for the second, as in ${example(source, target)}.`,
    );
  }
  refuseHint(
    table,
    /(?<![a-z])(?:post|target).{1,40}(?<![a-z])(?:pre|source)/i,
    'targets first',
    example(target, source),
  );
  return { source: table.columns[0], target: table.columns[1] };
}

/** Refuses a column of numbers that may hold the weights or the delays which the list lacks. */
export function refuseUnread(table: FileTable, roles: EdgeColumns): void {
  const used = Object.values(roles);
  const unread = table.columns.filter(
    (column) => !used.includes(column) && !LABELS.test(column.heading) && isValue(cellAt(table, 0, column)),
  );
  const delay = roles.delay ? undefined : unread.find(({ heading }) => LIKE_DELAY.test(heading.slice(0, 200)));
  const column = delay ?? (roles.weight ? undefined : unread.at(0));
  if (!column) return;
  const role = delay ? 'delay' : 'weight';
  throw new FileError(
    `The column ${columnRef(column)} is not known, and may hold the ${role}s. If so, set "columns" to {"${role}": ${columnRef(column)}}. To leave it out, set "columns" to ${example(roles.source, roles.target)}.`,
  );
}

export function findEdgeColumns(table: FileTable): EdgeColumns {
  const { columns, hasNamedColumns } = table;
  if (columns.length < 2)
    throw new FileError(`Line ${table.lines[0]} is not a source and a target. Give each a column.`);
  const named = columnsByRole(columns, ROLES, roleOf);
  const { source, target } = (named.source ?? named.target ?? hasNamedColumns) ? named : firstTwo(table);
  if (!source || !target) {
    const [first, second] = columns.filter((column) => column !== source && column !== target);
    throw new FileError(
      `It is not clear which of ${listColumns(columns)} holds the ${source ? 'targets' : 'sources'}. Say which is which with "columns", as in ${example(source ?? first, target ?? (source ? first : second))}.`,
    );
  }
  const roles = { ...named, source, target };
  if (hasNamedColumns || (named.weight ?? named.delay ?? named.type)) return roles;
  // Of the columns that follow, numbers are the weight and then the delay, and text is the type.
  for (const column of columns.filter(({ index }) => index > Math.max(source.index, target.index))) {
    const role = !startsLikeValue(cellAt(table, 0, column)) ? 'type' : roles.weight ? 'delay' : 'weight';
    if (roles[role])
      throw new FileError(
        `It is not clear what column ${column.index + 1} holds. Add a header, or give "columns", as in {"weight": 3}.`,
      );
    roles[role] = column;
  }
  return roles;
}
