/** Which column of a table is which. */
import { quote, suggest } from '../../problem';
import { FileError } from '../error';

/** The experiment's key `columns`: for each use, the heading of a column or its number from 1. */
export type ColumnMapping = Record<string, string | number>;

export interface FileColumn {
  /** The column's position in the file, from 0. */
  index: number;
  /** The heading as written, or '' if there is none. */
  heading: string;
  /** The column's key in `columns`, which takes the place of the heading. */
  key?: string;
}

/** A column as `columns` would name it. */
export const columnRef = ({ heading, index }: FileColumn): string => quote(heading || index + 1);

export const listColumns = (columns: FileColumn[]): string =>
  columns.slice(0, 8).map(columnRef).join(', ') + (columns.length > 8 ? ', …' : '');

/** Finds the column of each role: the one that `columns` names, or else the one whose heading suits the role. */
export function columnsByRole<Role extends string>(
  columns: FileColumn[],
  roles: readonly Role[],
  roleOf: (heading: string) => Role | undefined,
): Partial<Record<Role, FileColumn>> {
  const found: Partial<Record<Role, FileColumn>> = {};
  for (const column of [
    ...columns.filter(({ key }) => key),
    ...columns.filter(({ key, heading }) => heading && !key),
  ]) {
    const role = roleOf(column.key ?? column.heading);
    if (!role && column.key) throw new FileError(`"columns" has ${quote(column.key)}. ${suggest(column.key, roles)}`);
    const rival = role && found[role];
    if (rival && Boolean(rival.key) === Boolean(column.key)) {
      throw new FileError(
        `The ${role} may be ${columnRef(rival)} or ${columnRef(column)}. Choose one with "columns", as in {"${role}": ${columnRef(column)}}.`,
      );
    }
    if (role) found[role] ??= column;
  }
  return found;
}

export function applyKeys(columns: FileColumn[], given: ColumnMapping): void {
  for (const [key, wanted] of Object.entries(given)) {
    const found = columns.filter(({ index, heading }) => wanted === index + 1 || wanted === heading);
    const start = `"columns" gives ${quote(wanted)} for ${quote(key)}, but`;
    if (found.length === 0) throw new FileError(`${start} the file's columns are ${listColumns(columns)}.`);
    if (found.length > 1) throw new FileError(`${start} several columns have that heading. Give its number.`);
    if (found[0].key) throw new FileError(`${start} also for ${quote(found[0].key)}. Give each its own column.`);
    found[0].key = key;
  }
}
