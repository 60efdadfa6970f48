/** Holds every sample, spike and measure of one point against those of a rerun. Rows are read one at a time. */
import { endsWhenSteady } from '../../experiment/common-keys';
import type { Experiment } from '../../experiment/experiment';
import {
  isProbeFile,
  isSpikesFile,
  isTracesFile,
  SETTLED_MEASURE,
  withUnit,
  type ResultTable,
} from '../../experiment/model';

/** A table's row, with a label as its index among the column's labels. */
export type ResultRow = ArrayLike<number>;

/** The results of one point, in memory or in a folder. */
export interface PointRecord {
  /** The values of the columns that `comparedMeasures` names. */
  measures: ArrayLike<number>;
  rows(table: ResultTable): Iterator<ResultRow, undefined>;
}

/** How one point's results differ in a rerun. Times are in the model's unit. */
export interface Movement {
  /** The n-th spike of a cell is held against its n-th in the rerun. `cells` changed their number of spikes. */
  spikes?: { before: number; after: number; cells: number; mostShift: number; meanShift: number };
  /** `range` is from the least value to the greatest. The largest difference, `most`, comes at time `at`. */
  traces: { column: string; range: number; rms: number; most: number; at: number }[];
  measures: { column: string; before: number; after: number }[];
}

/** The columns of summary.csv, or with a study those of its table that hold what it found. */
export const comparedMeasures = ({ model, settings, study }: Experiment): string[] =>
  study
    ? study.sought.map(({ path, unit }) => withUnit(path, unit))
    : model.measures(settings).filter((column) => column !== SETTLED_MEASURE);

/** At a threshold the least change decides what a trace looks like, so a study compares only what it found. */
export const comparedTables = ({ model, settings, study }: Experiment): ResultTable[] =>
  study ? [] : model.tables(settings).filter(({ file }) => isProbeFile(file) || isSpikesFile(file));

/**
 * A probe's table begins with the point and the time. That of a probe of many goes on with an index. Runs that end by
 * themselves are compared as far as both go.
 */
function traceMovement(
  { settings }: Experiment,
  table: ResultTable,
  before: PointRecord,
  after: PointRecord,
): Movement['traces'] {
  const first = isTracesFile(table.file) ? 2 : 3;
  const sums = table.columns
    .slice(first)
    .map(({ name }) => ({ column: name, least: Infinity, greatest: -Infinity, squares: 0, most: 0, at: 0 }));
  const own = before.rows(table);
  const rerun = after.rows(table);
  let rows = 0;
  for (; ; rows++) {
    const a = own.next().value;
    const b = rerun.next().value;
    if (!a || !b || Math.abs(b[1] - a[1]) > 1e-9 * a[1]) {
      if ((!a && !b) || endsWhenSteady(settings)) break;
      throw new Error('The rerun was sampled at other times, so its traces cannot be compared.');
    }
    for (let i = 0; i < sums.length; i++) {
      const sum = sums[i];
      const value = a[first + i];
      const gap = Math.abs(b[first + i] - value);
      sum.least = Math.min(sum.least, value);
      sum.greatest = Math.max(sum.greatest, value);
      sum.squares += gap * gap;
      if (gap > sum.most) Object.assign(sum, { most: gap, at: a[1] });
    }
  }
  return sums.map(({ least, greatest, squares, ...rest }) => ({
    ...rest,
    range: greatest - least,
    rms: Math.sqrt(squares / rows),
  }));
}

/** A spike's row holds the point, the population, the cell and the time. Both runs are merged in order of time. */
function spikeMovement(table: ResultTable, before: PointRecord, after: PointRecord): Movement['spikes'] {
  const runs = [before.rows(table), after.rows(table)];
  const heads = runs.map((rows) => rows.next().value);
  /** For each cell, the spikes by which one run is ahead of the other. */
  const ahead = new Map<string, { run: number; times: number[] }>();
  const counts = [0, 0];
  let pairs = 0;
  let shifts = 0;
  let mostShift = 0;
  for (;;) {
    const run = Number((heads[1]?.[3] ?? Infinity) < (heads[0]?.[3] ?? Infinity));
    const head = heads[run];
    if (!head) break;
    heads[run] = runs[run].next().value;
    counts[run]++;
    const cell = `${head[1]} ${head[2]}`;
    const waiting = ahead.get(cell) ?? { run, times: [] };
    if (waiting.run === run) {
      waiting.times.push(head[3]);
      ahead.set(cell, waiting);
      continue;
    }
    const shift = head[3] - (waiting.times.shift() ?? NaN);
    pairs++;
    shifts += shift;
    mostShift = Math.max(mostShift, shift);
    if (waiting.times.length === 0) ahead.delete(cell);
  }
  return { before: counts[0], after: counts[1], cells: ahead.size, mostShift, meanShift: shifts / (pairs || 1) };
}

export function movementOf(experiment: Experiment, before: PointRecord, after: PointRecord): Movement {
  const tables = comparedTables(experiment);
  const spikes = tables.find(({ file }) => isSpikesFile(file));
  return {
    spikes: spikes && spikeMovement(spikes, before, after),
    traces: tables.flatMap((table) => (table === spikes ? [] : traceMovement(experiment, table, before, after))),
    measures: comparedMeasures(experiment).map((column, i) => ({
      column,
      before: before.measures[i],
      after: after.measures[i],
    })),
  };
}
