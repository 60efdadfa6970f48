/** Sweep points that are listed, in a file or in the experiment: a column for each path, and a row for each point. */
import { readPoints, type PointColumn } from '../files/points';
import { plural } from '../format';
import { InputError, quote, refuse } from '../problem';
import { readColumns } from '../schema/data-file';
import { joinPath, type Json, type JsonObject } from '../schema/fields';
import { checkRange } from '../schema/quantity';
import { readEach, expectObject, refuseUnknownKeys } from '../schema/reader';
import { shiftDecimal, unitOf } from '../units';
import { AxisReader, MAX_AXES, type UnplacedAxis } from './axis-reader';
import { readInput, type Inputs } from './inputs';
import type { BaseExperiment } from './overrides';
import { headerReader, unitOfHeader } from './point-headers';

/**
 * Leaves out row numbers, and the result columns of a summary.csv, so that a summary can serve as a table of points.
 */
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

/** Reads `{path: [values], …}`. A key may end in a unit, as a file's heading may. */
function readTypedColumns(base: BaseExperiment, given: JsonObject, path: string): UnplacedAxis[] {
  const entries = Object.entries(given);
  if (entries.length > MAX_AXES) refuse(path, `Give at most ${MAX_AXES} paths.`);
  const [firstKey, firstList] = entries[0];
  const { readHeader } = headerReader(base, path);
  return readEach(entries, ([key, list]) => {
    const at = joinPath(path, key);
    if (!Array.isArray(list) || list.length === 0) refuse(at, `Expected a list of values, but found ${quote(list)}.`);
    if (Array.isArray(firstList) && list.length !== firstList.length)
      refuse(
        at,
        `This has ${plural(list.length, 'value')}, and ${firstKey} has ${firstList.length}. Give each point one.`,
      );
    const { path: target, unit } = readHeader(key);
    const reader = new AxisReader(base, target, at);
    // The first bare number is read in full. The rest need only its power of ten.
    let power: number | undefined;
    const valueOf = (value: Json, i: number): number => {
      if (typeof value !== 'number') return reader.value(value, joinPath(at, i));
      if (power === undefined) {
        reader.value(unit ? `${value} ${unit}` : value, joinPath(at, i));
        power = unit ? unitOf(unit).power - unitOf(reader.unit ?? '').power : 0;
      }
      return power === 0 ? value : shiftDecimal(value, power);
    };
    return reader.column(Float64Array.from(list, valueOf));
  });
}

export function readListedPoints(
  base: BaseExperiment,
  inputs: Inputs,
  raw: Json | undefined,
  path: string,
): UnplacedAxis[] {
  if (typeof raw === 'string') refuse(path, `To read a file, write {"file": ${quote(raw)}}.`);
  const given = expectObject(raw, path);
  if (!('file' in given) && Object.values(given).some(Array.isArray)) return readTypedColumns(base, given, path);
  refuseUnknownKeys(given, ['file', 'columns'], path);
  const { file } = given;
  const at = `${path}.file`;
  if (typeof file !== 'string' || file === '')
    refuse(at, `Expected a file's name in quotes, but found ${quote(file)}.`);
  const named = given.columns === undefined ? undefined : readColumns(given.columns, `${path}.columns`);
  const cacheKey = JSON.stringify(['points', named]);
  const { columns, lines } = readInput(inputs, file, at, cacheKey, (bytes) => readPoints(bytes, file, named));
  const { readHeader, namesKey } = headerReader(base, at, 'Or give its path in "columns".');
  const swept = sweptColumns(columns).filter(({ header, key }) => !named || (key ?? namesKey(header)));
  if (swept.length === 0 || swept.length > MAX_AXES)
    refuse(at, `Cannot use ${quote(file)}. Give it from 1 to ${MAX_AXES} columns, each headed with a path.`);
  return readEach(swept, (column) => {
    const { path: target, unit } = readHeader(column.key ?? column.header);
    if (column.fault) refuse(at, `Cannot use ${quote(file)}. ${column.fault}`);
    const inHeading = column.key && !unit ? unitOfHeader(column.header) : '';
    return readCells(new AxisReader(base, target, at), column, unit || inHeading, lines, at);
  });
}
