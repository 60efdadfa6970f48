/** A recorded signal: a table of values, a table of times and values, or a binary array of values. */
import { plural } from '../format';
import { quote } from '../problem';
import { asciiUnits, parseUnit, shiftDecimal } from '../units';
import { columnRef, columnsByRole, listColumns, type FileColumn, type ColumnMapping } from './table/columns';
import { readArray } from './array';
import { formatShape } from './binary/shape';
import { FileError } from './error';
import { binaryFormatOf } from './binary';
import { NPY } from './binary/npy';
import { countsUp, type TableKind } from './table/header';
import { isRecorded, isTime, timePower, unitIn } from './table/heading-units';
import { cellsOf, numberColumns, numbersOf, readTable, refuseHint, tableText, type FileTable } from './table';

export interface RecordedSignal {
  /** The times in seconds, strictly rising. Without them, the experiment gives the interval. */
  times?: Float64Array;
  values: Float64Array;
  /** The unit of the values, as `parseUnit` reads it. */
  unit?: string;
}

/** The keys beside the experiment's `file`. */
export interface RecordingKeys {
  columns?: ColumnMapping;
  unit?: string;
}

const TIME_HINT =
  /(?:^|[_([/]|\b(?:in|t|time) )[muµμn]s(?![a-z])|(?<![a-z])t(?:ime)?(?:\W{1,2}|_| in )(?:s|sec|seconds)\b/i;

const KIND: TableKind = {
  knows: isRecorded,
  // A first row of `0,1` is pandas' header, and not a sample, if the next time is no later than 0.
  isNumbered: (first, [time = '1']) => first.join() === '0,1' && Number(time.replace(',', '.')) <= 0,
};

/** Whether a column only labels rows: the `point` column of traces.csv, or one that numbers the samples. */
function isLabel(table: FileTable, column: FileColumn): boolean {
  if (/^(?:index|samples?)$/i.test(column.heading)) return countsUp(cellsOf(table, column));
  if (column.heading.toLowerCase() !== 'point') return false;
  const points = new Set(cellsOf(table, column)).size;
  if (points > 1) throw new FileError(`The file holds ${plural(points, 'point')} of a sweep. Keep the rows of one.`);
  return true;
}

function findColumns(table: FileTable): { time?: FileColumn; value: FileColumn } {
  const numbers = numberColumns(table);
  const columns = numbers.filter(
    (column) => column.key !== undefined || numbers.length === 1 || !isLabel(table, column),
  );
  const roleOf = (heading: string): 'time' | 'value' | undefined =>
    isTime(heading) ? 'time' : /^values?(?![a-z])/i.test(heading) ? 'value' : undefined;
  const { time } = columnsByRole(columns, ['time', 'value'], roleOf);
  const others = columns.filter((column) => column !== time);
  const value = others.length === 1 ? others[0] : others.find(({ key }) => key);
  // The unnamed index of a pandas series holds its times, unless it could number the rows.
  const index = { index: 0, heading: '' };
  const isSeries = table.headings?.length === 2 && columns.length === 1 && columns[0].index === 1;
  if (value && isSeries && cellsOf(table, index).some((cell) => /^-?\d*[.,]\d|e-\d/.test(cell)))
    return { time: index, value };
  if (value) return { time, value };
  if (!table.hasNamedColumns && !time && columns.length === 2) return { time: columns[0], value: columns[1] };
  if (others.length === 0)
    throw new FileError('The file has no column of numbers but for times. Add a column of values.');
  const advice = columns.length > 8 ? 'Give each sample a row, or say' : 'Say';
  const [first, last] = [time ?? columns[0], others[others.length - 1]].map(columnRef);
  throw new FileError(
    `The file has ${plural(columns.length, 'column')} (${listColumns(columns)}), so the signal is ambiguous. ${advice} which column is which with "columns", as in {"time": ${first}, "value": ${last}}.`,
  );
}

function readTimes(table: FileTable, column: FileColumn, written: Float64Array, usualPower: number): Float64Array {
  const stated = timePower(column, 'time');
  if (stated === undefined && !column.key && !isTime(column.heading))
    refuseHint(table, TIME_HINT, 'a unit of time', `{"time (us)": ${column.index + 1}}`);
  const power = stated ?? usualPower;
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

function fromTable(
  bytes: Uint8Array,
  keys: RecordingKeys,
  usualPower: number,
  units: readonly string[],
): RecordedSignal {
  const table = readTable(tableText(bytes, 'a recording'), KIND, keys.columns);
  const { time, value } = findColumns(table);
  const [values, written] = numbersOf(table, time ? [value, time] : [value]);
  const times = time && readTimes(table, time, written, usualPower);
  // A given `unit` overrules the heading, which may then name a unit that is not known.
  if (keys.unit !== undefined) return { times, values };
  return { times, values, unit: unitIn(value.key ?? '', units) ?? unitIn(value.heading, units) };
}

/** An array has no headings to say which column holds times, or in which unit, so it may hold only values. */
function fromArray(bytes: Uint8Array, keys: RecordingKeys): RecordedSignal {
  const { shape, values } = readArray('', bytes, {}, []);
  if (shape.filter((length) => length > 1).length > 1)
    throw new FileError(
      `The array has shape ${formatShape(shape)}. Give the values alone with "interval", or a table of times and values.`,
    );
  if (keys.columns) throw new FileError('An array has no columns. Remove "columns".');
  return { values: Float64Array.from(values) };
}

/**
 * `usualPower` is the power of ten that converts times to seconds if their heading has no unit. `units` are recognised
 * in any case.
 */
export function readRecording(
  bytes: Uint8Array,
  keys: RecordingKeys = {},
  usualPower = 0,
  units: readonly string[] = [],
): RecordedSignal {
  const isArray = binaryFormatOf(bytes) === NPY;
  const { times, values, unit: stated } = isArray ? fromArray(bytes, keys) : fromTable(bytes, keys, usualPower, units);
  if (values.length < 2) throw new FileError('The file has only 1 sample. A recording needs at least 2.');
  const unit = keys.unit === undefined ? stated : asciiUnits(keys.unit);
  if (unit && !parseUnit(unit)) throw new FileError(`"unit" is ${quote(keys.unit)}, which is not a known unit.`);
  return { ...(times && { times }), values, ...(unit && { unit }) };
}
