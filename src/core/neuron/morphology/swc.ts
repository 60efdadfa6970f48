/** The points of an SWC file, checked to be one tree. */
import { formatCount, plural } from '../../format';
import { columnsByRole, listColumns, type FileColumn, type ColumnMapping } from '../../files/table/columns';
import { FileError } from '../../files/error';
import { LIMITS } from '../../files/limits';
import { numberColumns, numbersOf, readTable, tableText, type FileTable } from '../../files/table';

export interface SwcPoint {
  id: number;
  type: number;
  x: number;
  y: number;
  z: number;
  radius: number;
  line: number;
  /** The parent's index among the points, or -1 for the root. */
  parent: number;
}

export interface Swc {
  /** The points are in the order of their ids, and in the file's unit. */
  points: SwcPoint[];
  /** The unit as the header states it, and its size in µm if it is a known length. */
  unit?: { text: string; um?: number };
  /** The ids of the points that begin a branch, where the file says so. Such a branch starts with its own radius. */
  branchStarts?: Set<number>;
}

const HEADINGS = {
  id: /^(?:id|n|index|point.?no|node.?id|sample.?(?:id|number)?)$/i,
  type: /^(?:type|label|t|structure(?:.?id(?:entifier)?)?)$/i,
  x: /^x$/i,
  y: /^y$/i,
  z: /^z$/i,
  radius: /^(?:r|radius)$/i,
  parent: /^(?:p|pid|parent.?(?:id|sample)?)$/i,
};
const ROLES = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];
const roleOf = (heading: string) => ROLES.find((role) => HEADINGS[role].test(heading));

const LENGTHS: [name: RegExp, um: number][] = [
  [/^(?:nm|nanomet(?:er|re)s?)\b/i, 1e-3],
  [/^(?:[uµμ]m|microns?|micromet(?:er|re)s?)\b/i, 1],
  [/^(?:mm|millimet(?:er|re)s?)\b/i, 1e3],
  [/^(?:m|met(?:er|re)s?)\b/i, 1e6],
];

/**
 * Finds a unit in the header, such as `# units: 8 nm`, `# Coordinates in microns` or navis's `"units": "1 nanometer"`.
 */
const UNIT_NOTE = /\b(?:units?["']*\s*([:=])|(?:units?|coordinates)(?: are)?(?: in)? )\s*["']*(\[[^\]]*\]|[^"'}]+)/i;

function statedUnit({ above }: FileTable): Swc['unit'] {
  let unclear: Swc['unit'];
  for (const line of above) {
    const note = UNIT_NOTE.exec(line.replace(/\s+/g, ' '));
    if (!note) continue;
    const text = note[2].trim();
    const factor = /^\d+(?:[.,]\d+)?(?:e[+-]?\d+)?/i.exec(text)?.[0] ?? '';
    const name = text.slice(factor.length).trim();
    const um = (LENGTHS.find(([pattern]) => pattern.test(name))?.[1] ?? NaN) * Number(factor.replace(',', '.') || 1);
    if (um > 0) return { text, um };
    if (note.at(1) && !/^(?:$|dimensionless|none|null|unknown)/i.test(name)) unclear ??= { text };
  }
  return unclear;
}

/**
 * Reads the seven columns. Without a header, or beneath a comment that agrees with it, they have the standard order.
 */
function columnsOf(table: FileTable): Float64Array[] {
  const columns = numberColumns(table);
  if (columns.length < ROLES.length) {
    throw new FileError(
      `Line ${table.lines[0]} has ${plural(columns.length, 'value')}. An SWC row has 7: id, type, x, y, z, radius and parent.`,
    );
  }
  const isStandard = (column: FileColumn, i: number): boolean =>
    (roleOf(column.key ?? column.heading) ?? ROLES[i]) === ROLES[i];
  const hasHeader = table.hasNamedColumns && table.above.some((line) => /^\s*[^\s#%]/.test(line));
  const standard = columns.slice(0, ROLES.length);
  if (!hasHeader && standard.every(isStandard) && !columns.some(({ key }) => key)) return numbersOf(table, standard);
  const named = columnsByRole(columns, ROLES, roleOf);
  const missing = ROLES.find((role) => !named[role]);
  if (!missing)
    return numbersOf(
      table,
      ROLES.flatMap((role) => named[role] ?? []),
    );
  throw new FileError(
    `It is not clear which of ${listColumns(columns)} is the ${missing}. Say so with "columns", as in {"${missing}": ${ROLES.indexOf(missing) + 1}}.`,
  );
}

function checkOneTree(points: SwcPoint[]): void {
  const reachedFrom = new Int32Array(points.length).fill(-1);
  for (let start = 0; start < points.length; start++) {
    let i = start;
    for (; i >= 0 && reachedFrom[i] < 0; i = points[i].parent) reachedFrom[i] = start;
    if (i >= 0 && reachedFrom[i] === start) {
      throw new FileError(
        `Line ${points[i].line}: the parents of point ${points[i].id} lead back to it. Break the loop; the root's parent is -1.`,
      );
    }
  }
  const roots = points.filter(({ parent }) => parent < 0);
  if (roots.length > 1) {
    throw new FileError(
      `It has ${formatCount(roots.length)} roots, the first two on lines ${roots[0].line} and ${roots[1].line}, so it is not one cell. Give all but one a parent, or remove their trees.`,
    );
  }
}

function readSwc(bytes: Uint8Array, columns?: ColumnMapping): Swc {
  const table = readTable(
    tableText(bytes, 'an SWC file'),
    { knows: (heading) => roleOf(heading) !== undefined },
    columns,
  );
  const [id, type, x, y, z, radius, parent] = columnsOf(table);
  const { lines } = table;
  const rows = lines.map((_, row) => row).sort((a, b) => id[a] - id[b]);
  const indexOf = new Map<number, number>();
  rows.forEach((row, i) => {
    const wrong = Object.entries({ id, type, parent }).find(([, values]) => !Number.isSafeInteger(values[row]));
    if (wrong) {
      throw new FileError(
        `Line ${lines[row]}: the ${wrong[0]} ${wrong[1][row]} is not a whole number below 2^53. The columns are id, type, x, y, z, radius and parent.`,
      );
    }
    if (id[row] < 0) throw new FileError(`Line ${lines[row]}: the id ${id[row]} is negative. Number points from 0 up.`);
    if (indexOf.has(id[row])) {
      throw new FileError(
        `Lines ${lines[rows[i - 1]]} and ${lines[row]} both have the id ${id[row]}. Give each point its own.`,
      );
    }
    indexOf.set(id[row], i);
  });
  const points = rows.map((row): SwcPoint => {
    // Where ids start at 1, some programs give the root the parent 0.
    const index = indexOf.get(parent[row]) ?? (parent[row] <= 0 ? -1 : undefined);
    if (index === undefined) {
      throw new FileError(
        `Line ${lines[row]}: the parent ${parent[row]} of point ${id[row]} is not in the file. Add it, or name another parent.`,
      );
    }
    return {
      id: id[row],
      type: type[row],
      x: x[row],
      y: y[row],
      z: z[row],
      radius: radius[row],
      line: lines[row],
      parent: index,
    };
  });
  checkOneTree(points);
  return { points, unit: statedUnit(table) };
}

export const SWC = { extensions: ['swc'], limit: LIMITS.table, read: readSwc };
