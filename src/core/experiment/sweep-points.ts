/** Sweep points from a file: a column for each path, and a row for each point. */
import { readPoints, type PointColumn } from '../files/points';
import { InputError, quote, refuse } from '../problem';
import { readColumns } from '../schema/data-file';
import type { Json } from '../schema/fields';
import { checkRange } from '../schema/quantity';
import { each, expectObject, refuseUnknownKeys } from '../schema/reader';
import { shiftDecimal, unitOf } from '../units';
import { AxisReader, MAX_AXES, type Column } from './axis';
import { readInput, type Inputs } from './inputs';
import type { Base } from './overrides';
import { headerReader, unitOfHeader } from './point-headers';

/** Leaves out what numbers the rows, and the results in a summary.csv, so that its points can run again. */
function sweptColumns(columns: PointColumn[]): PointColumn[] {
  const status = columns.findIndex(({ header }) => /^status$/i.test(header));
  const isResult = (i: number): boolean => status >= 0 && i >= status;
  return columns.filter(({ header, key }, i) => key ?? !(isResult(i) || /^(?:point|index)$/i.test(header)));
}

function readCells(reader: AxisReader, { header, cells }: PointColumn, unit: string, lines: number[], at: string) {
  // The first cell in each unit is read in full. The rest need only its power of ten.
  const powers = new Map<string, number>();
  const values = new Float64Array(cells.length);
  let row = 0;
  try {
    for (; row < cells.length; row++) {
      const cell = cells[row];
      const [numeral, written] = typeof cell === 'number' ? [cell, unit] : cell.split(' ');
      let power = powers.get(written);
      if (power === undefined) {
        reader.value(written ? `${numeral} ${written}` : numeral, at);
        powers.set(written, (power = written ? unitOf(written).power - unitOf(reader.unit ?? '').power : 0));
      }
      values[row] = power === 0 ? Number(numeral) : shiftDecimal(Number(numeral), power);
      checkRange(reader.field, values[row], reader.unit ?? '', at);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    refuse(at, `Line ${lines[row]}, column ${quote(header)}: ${error.problems[0].message}`);
  }
  return reader.column(values);
}

export function readListedPoints(base: Base, inputs: Inputs, raw: Json | undefined, path: string): Column[] {
  if (typeof raw === 'string') refuse(path, `To read a file, write {"file": ${quote(raw)}}.`);
  const given = expectObject(raw, path);
  refuseUnknownKeys(given, ['file', 'columns'], path);
  const [{ file }, at] = [given, `${path}.file`];
  if (typeof file !== 'string' || file === '')
    refuse(at, `Expected a file's name in quotes, but found ${quote(file)}.`);
  const named = given.columns === undefined ? undefined : readColumns(given.columns, `${path}.columns`);
  const manner = JSON.stringify(['points', named]);
  const { columns, lines } = readInput(inputs, file, at, manner, (bytes) => readPoints(bytes, file, named));
  const { readHeader, namesKey } = headerReader(base, at);
  const swept = sweptColumns(columns).filter(({ header, key }) => !named || (key ?? namesKey(header)));
  if (swept.length === 0 || swept.length > MAX_AXES)
    refuse(at, `Cannot use ${quote(file)}. Give it from 1 to ${MAX_AXES} columns, each headed with a path.`);
  return each(swept, (column) => {
    const { path: target, unit } = readHeader(column.key ?? column.header);
    if (column.fault) refuse(at, `Cannot use ${quote(file)}. ${column.fault}`);
    const inHeading = column.key && !unit ? unitOfHeader(column.header) : '';
    return readCells(new AxisReader(base, target, at), column, unit || inHeading, lines, at);
  });
}
