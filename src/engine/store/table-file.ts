/** The contract of a table of results that is open for reading, whatever its format. */

/** One row of a table. The next row reuses this object. */
export interface TableRow {
  /** The row's place in the file. Places rise from row to row. */
  readonly offset: number;
  /** The number of its fields. */
  readonly count: number;
  text(field: number): string;
  /** A missing value is NaN. */
  number(field: number): number;
}

export interface TableFile {
  readonly path: string;
  readonly header: string[];
  /** The place of the first row. `size` is the place after the last. */
  readonly start: number;
  readonly size: number;
  /** The index of the column of time, or -1. */
  readonly time: number;
  /** Visits the rows from a place on until `visit` returns false, and returns the place of that row. */
  scan(from: number, visit: (row: TableRow) => boolean): number;
  /** Finds the place of the first row that is not before this point and time. */
  seek(point: number, time?: number): number;
  /** Reads a field of the row before a place. It is NaN if there is none. */
  numberBefore(offset: number, field: number): number;
}

export const timeColumnOf = (header: string[]): number =>
  header.findIndex((name) => name === 'time_ms' || name === 'time_s');
