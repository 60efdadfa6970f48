/** Turns rows of numbers into typed columns. */
import type { ResultColumn } from '../../core/experiment/model';
import type { Columns, ColumnValues } from './results';

const ARRAYS = { integer: Int32Array, f32: Float32Array, f64: Float64Array };

/**
 * `blocks` hold rows one after another, each beginning with its point. A stable counting sort puts them in order of
 * point. With `only`, the rows of other points are left out.
 */
export function columnsOf(columns: ResultColumn[], blocks: Float64Array[], points: number, only?: number): Columns {
  const width = columns.length;
  const starts = new Uint32Array(points + 1);
  for (const rows of blocks) {
    for (let at = 0; at < rows.length; at += width) if (only === undefined || rows[at] === only) starts[rows[at] + 1]++;
  }
  for (let point = 0; point < points; point++) starts[point + 1] += starts[point];

  const valuesOf = ({ type, labels }: ResultColumn, column: number): ColumnValues => {
    const values = new ARRAYS[type](starts[points]);
    const next = starts.slice();
    for (const rows of blocks) {
      for (let at = 0; at < rows.length; at += width)
        if (only === undefined || rows[at] === only) values[next[rows[at]]++] = rows[at + column];
    }
    return labels ? Array.from(values, (value) => labels[value]) : values;
  };
  return Object.fromEntries(columns.map((each, column) => [each.name, valuesOf(each, column)]));
}
