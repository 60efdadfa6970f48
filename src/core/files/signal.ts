/** A recorded signal: a table of values, or of times and values. */
import { plural } from '../format';
import { quote } from '../problem';
import { asciiUnits, shiftDecimal } from '../units';
import { FileError } from './error';
import { refuseBinary } from './formats';
import { readHeading, type Heading } from './heading';
import {
  columnOf,
  countsRows,
  readTable,
  startsWithColumnNumbers,
  withoutColumn,
  type Columns,
  type Table,
} from './table';

export interface Recording {
  /** In seconds, strictly rising. Without them, the experiment gives the interval. */
  times?: Float64Array;
  values: Float64Array;
  /** The unit of the values, as `parseUnit` reads it. */
  unit?: string;
}

export interface RecordingKeys {
  columns?: Columns;
  unit?: string;
}

const KEEP = 'Keep one column of values, and at most one of times.';

/** Drops the `point` column of traces.csv, and a column that numbers the samples. */
function withoutLabels(table: Table): Table {
  const column = table.names?.findIndex((name) => /^(?:point|index|samples?)$/i.test(name)) ?? -1;
  if (column < 0 || table.width === 1) return table;
  if (table.names?.[column].toLowerCase() !== 'point') {
    return countsRows(table, column) ? withoutColumn(table, column) : table;
  }
  const points = new Set(columnOf(table, column)).size;
  if (points > 1) throw new FileError(`The file holds ${plural(points, 'point')} of a sweep. Keep the rows of one.`);
  return withoutColumn(table, column);
}

/** The row `0,1` is the header that pandas writes, where the times after it show that it cannot be a sample. */
function withoutColumnNumbers(table: Table): Table {
  if (table.width !== 2 || !startsWithColumnNumbers(table) || table.values[2] > 0) return table;
  return { ...table, values: table.values.subarray(2), lines: table.lines.slice(1) };
}

function checkCounts({ names, width, lines }: Table): void {
  if (width > 2) {
    const listed = names ? ` (${names.slice(0, 8).map(quote).join(', ')}${width > 8 ? ', …' : ''})` : '';
    const advice = lines.length <= 2 ? 'Put each sample on a line of its own.' : KEEP;
    throw new FileError(`The file has ${plural(width, 'column')}${listed}, so the signal is ambiguous. ${advice}`);
  }
  if (lines.length < 2) throw new FileError('The file has only 1 sample. A recording needs at least 2.');
}

function findTime(headings: Heading[]): number {
  const [first, second] = headings;
  if (first.isTime !== second.isTime) return first.isTime ? 0 : 1;
  if (!first.isTime && first.unit === undefined) return 0;
  throw new FileError(
    `${first.isTime ? 'Both' : 'Neither'} of the columns ${quote(first.text)} and ${quote(second.text)} ${first.isTime ? 'are times' : 'is a time'}. ${KEEP}`,
  );
}

/** Times would be taken in the usual unit, though a line that did not parse as a header says otherwise. */
function checkNoLostUnit({ above }: Table): void {
  const line = above.findLast(({ text }) => /(?:^|[_([/]|\b(?:in|t|time) )[mun]s(?![a-z])/i.test(asciiUnits(text)));
  if (line) {
    throw new FileError(
      `Line ${line.number} names a unit of time, but no column's heading does. Put a header such as "time_us,p_Pa" right above the numbers.`,
    );
  }
}

function readTimes(table: Table, column: number, power: number): Float64Array {
  const written = columnOf(table, column);
  const times = power === 0 ? written : written.map((time) => shiftDecimal(time, power));
  const row = times.findIndex((time, i) => i > 0 && time <= times[i - 1]);
  if (row > 0) {
    const advice = times[row] === times[row - 1] ? 'Remove the repeat, or save more digits.' : 'Sort the rows by time.';
    throw new FileError(
      `Line ${table.lines[row]}: Times must rise, but ${written[row]} follows ${written[row - 1]}. ${advice}`,
    );
  }
  return times;
}

/** `usualPower` makes seconds of times whose heading has no unit. `units` are recognised in any case. */
export function readRecording(
  bytes: Uint8Array,
  keys: RecordingKeys = {},
  usualPower = 0,
  units: readonly string[] = [],
): Recording {
  refuseBinary(bytes, 'a recording');
  const table = withoutColumnNumbers(withoutLabels(readTable(bytes)));
  checkCounts(table);
  const headings = (table.names ?? ['', '']).map((name) => readHeading(name, units));
  const valuesIn = (column: number): Recording => {
    const unit = keys.unit ?? headings[column].unit;
    return { values: columnOf(table, column), ...(unit && { unit }) };
  };
  if (table.width === 1) {
    if (!headings[0].isTime) return valuesIn(0);
    throw new FileError(`The only column, ${quote(headings[0].text)}, is headed as a time. Add a column of values.`);
  }
  const time = findTime(headings);
  if (!headings[time].isTime) checkNoLostUnit(table);
  return { times: readTimes(table, time, headings[time].power ?? usualPower), ...valuesIn(1 - time) };
}
