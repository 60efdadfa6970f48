/** Makes the CSV files from the spool, in order of point. Its memory does not grow with the results. */
import { closeSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { axisValue, type Axis } from '../../core/experiment/axes';
import type { Experiment } from '../../core/experiment/experiment';
import type { CsvStyle } from '../../core/messages';
import { SUMMARY_FILE, TIMINGS_FILE, withUnit, type ResultTable } from '../../core/experiment/model';
import type { StudyTable } from '../../core/study/study';
import { CsvWriter } from './csv';
import type { FinishedLaunch } from './launch';
import { extentFile, ExtentReader } from './spool';

/** The extents that are open at once share this much buffer. */
const READ_BYTES = 2 ** 24;
const MOST_BUFFER_ROWS = 2 ** 14;
const LEAST_BUFFER_ROWS = 16;

export interface Assembly {
  folder: string;
  style: CsvStyle;
  points: number;
  axes: Axis[];
  timeUnit: string;
  nodeNoun: string;
  tables: ResultTable[];
  measures: string[];
  launches: FinishedLaunch[];
  study?: StudyTable;
}

export function assemblyOf(
  { model, settings, axes, points }: Experiment,
  made: Pick<Assembly, 'folder' | 'style' | 'launches' | 'study'>,
): Assembly {
  const { timeUnit, nodeNoun } = model;
  return {
    ...made,
    points,
    axes,
    timeUnit,
    nodeNoun,
    tables: model.tables(settings),
    measures: model.measures(settings),
  };
}

/** Visits every point that ran, in order, with its launch and its index there. */
function eachPoint(
  { points, launches }: Assembly,
  visit: (point: number, launch: number, index: number) => void,
): void {
  const launchOf = new Int32Array(points).fill(-1);
  launches.forEach((launch, i) => launch.points.forEach((point) => (launchOf[point] = i)));
  const seen = new Uint32Array(launches.length);
  launchOf.forEach((launch, point) => {
    if (launch >= 0) visit(point, launch, seen[launch]++);
  });
}

function writeCsv({ folder, style }: Assembly, file: string, header: string[], write: (csv: CsvWriter) => void): void {
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  // The file of an earlier attempt may be hard-linked among the results, so it is removed and not written over.
  rmSync(join(folder, file), { force: true });
  const csv = new CsvWriter(join(folder, file), header, style);
  try {
    write(csv);
  } finally {
    csv.close();
  }
}

function writeTable(assembly: Assembly, table: number, wrote: (values: number) => void): void {
  const { file, columns } = assembly.tables[table];
  const extents = assembly.launches.reduce((sum, launch) => sum + launch.extents[table].length, 0);
  const bufferRows = Math.min(
    Math.max(Math.floor(READ_BYTES / (8 * columns.length * extents)), LEAST_BUFFER_ROWS),
    MOST_BUFFER_ROWS,
  );
  const descriptors = new Map<string, number>();
  const readers = assembly.launches.map(({ spool, extents: all }) =>
    all[table].map((extent) => {
      const path = extentFile(spool, table, extent);
      const descriptor = descriptors.get(path) ?? openSync(path, 'r');
      descriptors.set(path, descriptor);
      return new ExtentReader(descriptor, extent, columns.length, bufferRows);
    }),
  );
  try {
    writeCsv(
      assembly,
      file,
      columns.map(({ name }) => name),
      (csv) => {
        const use = (values: Float64Array, from: number, to: number): void => {
          csv.rows(columns, values, from, to);
          wrote(to - from);
        };
        eachPoint(assembly, (point, launch) => readers[launch].forEach((reader) => reader.take(point, use)));
      },
    );
  } finally {
    descriptors.forEach((descriptor) => closeSync(descriptor));
  }
}

function writeSummary(assembly: Assembly): void {
  const { axes, measures, launches, timeUnit } = assembly;
  const failures = new Map(launches.flatMap((launch) => launch.failures).map((failure) => [failure.point, failure]));
  const header = [
    'point',
    ...axes.map(({ path, unit }) => withUnit(path, unit)),
    'status',
    ...measures,
    withUnit('stopped_at', timeUnit),
    'cause',
  ];
  writeCsv(assembly, SUMMARY_FILE, header, (csv) =>
    eachPoint(assembly, (point, launch, index) => {
      const failure = failures.get(point);
      csv.number(point);
      for (const axis of axes) csv.number(axisValue(axis, point));
      csv.text(failure?.status ?? 'ok');
      for (let i = 0; i < measures.length; i++)
        csv.number(failure ? NaN : launches[launch].measures[index * measures.length + i]);
      csv.number(failure?.time ?? NaN);
      // The cause has its separators removed, so that even a naive reader finds the same columns in every row.
      csv.text(failure?.cause.replace(/[\s",;]+/g, ' ').slice(0, 500) ?? '');
      csv.endRow();
    }),
  );
}

/** Points of one launch run together, so each is given an equal share of its time. */
function writeTimings(assembly: Assembly): void {
  const header = ['point', 'device', withUnit('dt', assembly.timeUnit), 'seconds', `${assembly.nodeNoun}_steps_per_s`];
  writeCsv(assembly, TIMINGS_FILE, header, (csv) =>
    eachPoint(assembly, (point, launch) => {
      const { device, dt, work, points, seconds } = assembly.launches[launch];
      csv.number(point);
      csv.text(device);
      csv.number(dt);
      csv.float32(Math.fround(seconds / points.length));
      csv.number(Math.round((work * points.length) / seconds));
      csv.endRow();
    }),
  );
}

function writeStudy(assembly: Assembly, { file, columns }: StudyTable): void {
  const lists = Object.values(columns);
  writeCsv(assembly, file, Object.keys(columns), (csv) => {
    for (let row = 0; row < lists[0].length; row++) {
      for (const { [row]: value } of lists) {
        if (typeof value === 'string') csv.text(value);
        else csv.number(value);
      }
      csv.endRow();
    }
  });
}

export const spooledValues = ({ tables, launches }: Assembly): number =>
  launches
    .flatMap(({ extents }) =>
      extents.flatMap((list, table) => list.map(({ rows }) => rows * tables[table].columns.length)),
    )
    .reduce((sum, values) => sum + values, 0);

export function assembleResults(assembly: Assembly, report: (share: number) => void): void {
  const { tables } = assembly;
  const total = spooledValues(assembly);
  let done = 0;
  let reported = 0;
  const wrote = (values: number): void => {
    done += values;
    if (done - reported > 2 ** 20) report((reported = done) / total);
  };
  tables.forEach((_, table) => writeTable(assembly, table, wrote));
  writeSummary(assembly);
  writeTimings(assembly);
  if (assembly.study) writeStudy(assembly, assembly.study);
}
