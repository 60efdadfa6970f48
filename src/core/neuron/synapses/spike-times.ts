/** Reads a table of spike times, which may say which cell and which site gets each. */
import { FileError } from '../../files/error';
import { cellsOf, numberColumns, numbersOf, readTable, tableText } from '../../files/table';
import { columnRef, columnsByRole, listColumns, type ColumnMapping } from '../../files/table/columns';
import { isTime, timePower } from '../../files/table/heading-units';
import { shiftDecimal } from '../../units';

export interface SpikeTimes {
  /** The times in ms, in the order of the file. */
  times: Float64Array;
  cells?: Float64Array;
  sites?: Float64Array;
  lines: number[];
}

const ROLES = ['time', 'cell', 'site', 'point', 'population'] as const;

function roleOf(heading: string): (typeof ROLES)[number] | undefined {
  if (isTime(heading) || /^spike.?times?/i.test(heading)) return 'time';
  if (/^(?:cell|neuron|target|unit|gid|node)(?:.?(?:ids?|index))?$/i.test(heading)) return 'cell';
  if (/^(?:site|synapse)(?:.?(?:id|index))?$/i.test(heading)) return 'site';
  return (['point', 'population'] as const).find((role) => role === heading.toLowerCase());
}

export function readSpikeTimes(bytes: Uint8Array, mapping?: ColumnMapping): SpikeTimes {
  const table = readTable(
    tableText(bytes, 'a table of spike times'),
    { knows: (heading) => roleOf(heading) !== undefined },
    mapping,
  );
  const { cell, site, point, population, ...named } = columnsByRole(table.columns, ROLES, roleOf);
  // These two columns let a run's own spikes.csv drive another run.
  for (const column of [point, population])
    if (column && new Set(cellsOf(table, column)).size > 1)
      throw new FileError(`The column ${columnRef(column)} has several values. Keep the rows of one.`);
  const others = numberColumns(table).filter((column) => ![named.time, cell, site, point, population].includes(column));
  const time = named.time ?? (others.length === 1 ? others.pop() : undefined);
  if (!time || (others.length > 0 && !mapping))
    throw new FileError(
      `It is not clear what each of ${listColumns(table.columns)} holds. Say so with "columns", as in {"time": 1, "cell": 2}.`,
    );
  const columns = [time, cell, site].filter((column) => column !== undefined);
  const numbers = numbersOf(table, columns);
  const power = (timePower(time, 'time') ?? -3) + 3;
  numbers.forEach((values, i) => {
    const row = values.findIndex((value) => value < 0 || (i > 0 && !Number.isInteger(value)));
    if (row >= 0)
      throw new FileError(
        `Line ${table.lines[row]}: ${values[row]} is not ${i > 0 ? 'an index' : 'a time'} from 0 up.`,
      );
  });
  const [cells, sites] = [cell, site].map((column) => column && numbers[columns.indexOf(column)]);
  return { times: numbers[0].map((value) => shiftDecimal(value, power)), cells, sites, lines: table.lines };
}
