/** Makes the CSV files from the spool, in order of point. Its memory does not grow with the results. */
import { join } from 'node:path';
import { axisValue, type Axis } from '../../core/experiment/axes';
import type { Experiment } from '../../core/experiment/experiment';
import type { CsvStyle } from '../../core/messages';
import { SUMMARY_FILE, TIMINGS_FILE, withUnit, type ResultTable } from '../../core/experiment/model';
import type { StudyTable } from '../../core/study/study';
import { CsvWriter } from './csv';
import type { FinishedLaunch } from './launch';
import type { Printers } from './printers';
import { rowsIn, type SpooledRows } from './spool';
import { launchOfPoints } from './spool-reader';
import { canPlace, SweepWriter } from './sweep-writer';
import { makeWayFor, TableWriter } from './table-writer';

const REPORTED_VALUES = 2 ** 20;

/** The rows of a job's tables, and where their files go. */
export interface TableAssembly {
  folder: string;
  style: CsvStyle;
  tables: ResultTable[];
  launches: SpooledRows[];
}

/** The rows so far of a launch that has all of its job's points. */
export interface EarlyAssembly extends TableAssembly {
  launches: [SpooledRows];
  /** The number of samples that each point is expected to have. */
  samples: number;
}

export interface Assembly extends TableAssembly {
  points: number;
  axes: Axis[];
  timeUnit: string;
  nodeNoun: string;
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
function eachPoint({ launches }: Assembly, visit: (point: number, launch: number, index: number) => void): void {
  const seen = new Uint32Array(launches.length);
  launchOfPoints(launches).forEach((launch, point) => {
    if (launch >= 0) visit(point, launch, seen[launch]++);
  });
}

function writeCsv({ folder, style }: Assembly, file: string, header: string[], write: (csv: CsvWriter) => void): void {
  makeWayFor(join(folder, file));
  const csv = new CsvWriter(join(folder, file), header, style);
  try {
    write(csv);
  } finally {
    csv.close();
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

export const spooledValues = ({ tables, launches }: TableAssembly): number =>
  launches
    .flatMap(({ extents }) => extents.map((list, table) => rowsIn(list) * tables[table].columns.length))
    .reduce((sum, values) => sum + values, 0);

export class Assembler {
  private readonly writers = new Map<string, TableWriter>();
  private readonly sweepWriters = new Map<string, SweepWriter>();

  constructor(private readonly printers: Printers) {}

  /** Writes the rows that a job has so far, where their places are known. Whatever goes wrong here, `finish` meets again. */
  async begin(assembly: EarlyAssembly): Promise<void> {
    try {
      if (assembly.launches[0].points.length > 1) this.placeTables(assembly);
      else await this.writeTables(assembly, () => undefined);
    } catch {
      // The disk may be full, and the solver needs it more.
      for (const writer of [...this.writers.values(), ...this.sweepWriters.values()]) writer.discard();
    }
  }

  async finish(assembly: Assembly, report: (share: number) => void): Promise<void> {
    const total = spooledValues(assembly);
    let reported = 0;
    await this.writeTables(assembly, (left) => {
      if (total - left - reported > REPORTED_VALUES) report((reported = total - left) / total);
    });
    writeSummary(assembly);
    writeTimings(assembly);
    if (assembly.study) writeStudy(assembly, assembly.study);
  }

  private placeTables({ folder, tables, launches: [launch], samples }: EarlyAssembly): void {
    for (const [index, table] of tables.entries()) {
      if (!canPlace(table, launch.points.length)) continue;
      const writer =
        this.sweepWriters.get(table.file) ?? new SweepWriter(join(folder, table.file), table, index, samples);
      this.sweepWriters.set(table.file, writer);
      writer.follow(launch);
    }
  }

  /** `progressed` hears how many values are left to write. */
  private async writeTables(assembly: TableAssembly, progressed: (left: number) => void): Promise<void> {
    const { folder, style, tables, launches } = assembly;
    let left = spooledValues(assembly);
    for (const [index, table] of tables.entries()) {
      if (launches.length === 1 && this.sweepWriters.get(table.file)?.follow(launches[0])) {
        progressed((left -= rowsIn(launches[0].extents[index]) * table.columns.length));
        continue;
      }
      this.printers.expect(left);
      const writer = this.writers.get(table.file) ?? new TableWriter(folder, table, index, style);
      this.writers.set(table.file, writer);
      await writer.write(launches, this.printers, (values) => progressed((left -= values)));
    }
  }
}
