/** What a run gives, whether it lies in a folder or in memory. */
import { tableNameOf } from '../../core/experiment/model';
import { NPY } from '../../core/files/binary/npy';
import type { Failure } from '../../core/messages';
import { quote, refuse, suggest } from '../../core/problem';
import { isTable } from '../../engine/store/names';
import type { ChosenResolution } from '../../engine/store/record';
import { typed } from '../errors';
import type { NdArray } from '../options';

/** Whole numbers are an Int32Array, samples have the run's precision, and a missing number is NaN. */
export type ColumnValues = Int32Array | Float32Array | Float64Array | string[];

/** A table's columns, named and ordered as in its CSV file. */
export type Columns = Record<string, ColumnValues>;

export interface Results {
  /** Absent if the results are only in memory. */
  readonly folder?: string;
  /** The number of sweep points; 1 without a sweep. */
  readonly points: number;
  /** The names that `table` takes: `summary`, `spikes`, `traces`, `probes/NAME` and so on. */
  readonly tables: string[];
  /** The names that `field` takes. */
  readonly fields: string[];
  /** The points that diverged or were lost with their device. Their measures are NaN. */
  readonly failures: Failure[];
  readonly warnings: string[];
  /** The values that were chosen for keys which the experiment leaves out, such as a grid's spacing. */
  readonly resolutions: ChosenResolution[];
  /** The names of the devices that solved it. */
  readonly devices: string[];
  /** The time that the busiest device spent on solving. */
  readonly seconds: number;
  /** The rows of all points, or of one. */
  table(name: string, point?: number): Promise<Columns>;
  /** `point` may be left out where there is only one. */
  field(name: string, point?: number): Promise<NdArray>;
}

/** Where the files of a run's results are read from, by the names that they have in a folder. */
export interface ResultFiles {
  files: string[];
  columns(file: string, point: number | undefined): Columns | Promise<Columns>;
  /** The array may be the caller's to keep. */
  bytes(file: string): Uint8Array | Promise<Uint8Array>;
}

type ResultFacts = Omit<Results, 'tables' | 'fields' | 'table' | 'field'>;

const FIELD_FILE = /^fields\/(.+?)(?:\.\d+)?\.npy$/;

export function resultsOf(facts: ResultFacts, source: ResultFiles): Results {
  const tableFiles = source.files.filter(isTable);
  const tables = tableFiles.map(tableNameOf);
  const fields = [...new Set(source.files.flatMap((file) => FIELD_FILE.exec(file)?.[1] ?? []))];
  const checkPoint = (point: number | undefined): void => {
    if (point !== undefined && !(Number.isInteger(point) && point >= 0 && point < facts.points))
      refuse('', `There is no point ${quote(point)}. The points go from 0 to ${facts.points - 1}.`);
  };

  async function table(given: unknown, point?: number): Promise<Columns> {
    const name = tableNameOf(String(given));
    if (!tables.includes(name)) refuse('', `There is no table ${quote(given)}. ${suggest(name, tables)}`);
    checkPoint(point);
    return source.columns(tableFiles[tables.indexOf(name)], point);
  }

  async function field(named: unknown, given?: number): Promise<NdArray> {
    const name = String(named);
    checkPoint(given);
    const point = given ?? 0;
    const failure =
      given === undefined && facts.points > 1 ? undefined : facts.failures.find((each) => each.point === point);
    if (failure) refuse('', `Point ${point} has no fields, since it ${failure.status}: ${failure.cause}.`);
    if (!fields.includes(name)) refuse('', `There is no field ${quote(named)}. ${suggest(name, fields)}`);
    if (given === undefined && facts.points > 1)
      refuse('', `Each sweep point has its own field. Give a point, from 0 to ${facts.points - 1}.`);
    const file = [`fields/${name}.${point}.npy`, `fields/${name}.npy`].find((each) => source.files.includes(each));
    if (!file) refuse('', `These results do not hold point ${point}.`);
    const { values, shape } = NPY.read(await source.bytes(file));
    return {
      data: values instanceof Float32Array || values instanceof Float64Array ? values : Float64Array.from(values),
      shape,
    };
  }

  const rethrow = (error: unknown): Promise<never> => Promise.reject(typed(error));
  return {
    ...facts,
    tables,
    fields,
    table: (name, point) => table(name, point).catch(rethrow),
    field: (name, point) => field(name, point).catch(rethrow),
  };
}
