/** What the window's studies need of a folder of results: a search's thresholds, and a point's rows to compare. */
import { join } from 'node:path';
import { present } from '../../../core/assert';
import type { Experiment } from '../../../core/experiment/experiment';
import type { ResultTable } from '../../../core/experiment/model';
import { comparedMeasures, type PointRecord, type ResultRow } from '../../../core/study/accuracy/movement';
import { thresholdColumns, type Thresholds } from '../../../core/study/threshold';
import { CsvFile } from './csv-file';
import { readSummary } from './summary';
import { readTableFile } from './tables';

const CHUNK_ROWS = 2 ** 14;

/** `parts` are the folders that hold the tables: one, or each of a run's shards. */
export function readThresholds(parts: string[], { study, points }: Experiment): Thresholds {
  const plan = present(study, 'a threshold search');
  const names = thresholdColumns(plan);
  const column = (): Float64Array => new Float64Array(points).fill(NaN);
  const table = { reached: column(), below: column(), levels: column(), crossings: column(), solvedAt: column() };
  const causes = new Array<string>(points).fill('');
  for (const part of parts) {
    CsvFile.read(join(part, plan.file), (file) => {
      const wanted = [names.threshold, names.otherEnd, names.level, 'crossings', 'cause'];
      const [reached, below, level, crossings, cause] = wanted.map((name) => file.header.lastIndexOf(name));
      file.scan(file.start, (row) => {
        const point = row.number(0);
        table.reached[point] = row.number(reached);
        table.below[point] = row.number(below);
        table.levels[point] = row.number(level);
        table.crossings[point] = row.number(crossings);
        if (point < points) causes[point] = row.text(cause);
        return true;
      });
    });
  }
  const solved = readSummary(parts, { measures: [names.threshold], from: 0, count: points });
  solved.points.forEach((point, i) => (table.solvedAt[point] = solved.measures[i]));
  return { ...table, causes };
}

/** The file is open only while a chunk of it is read. */
function* rowsOf(folder: string, { file: name, columns }: ResultTable, point: number): Generator<ResultRow, undefined> {
  const path = join(folder, name);
  const end = readTableFile(path, (file) => file.seek(point + 1));
  for (let offset = readTableFile(path, (file) => file.seek(point)); offset < end;) {
    const chunk: ResultRow[] = [];
    offset = readTableFile(path, (file) =>
      file.scan(offset, (row) => {
        if (row.offset >= end || chunk.length === CHUNK_ROWS) return false;
        chunk.push(columns.map(({ labels }, i) => (labels ? labels.indexOf(row.text(i)) : row.number(i))));
        return true;
      }),
    );
    if (chunk.length === 0) return;
    yield* chunk;
  }
}

/** `summary` holds the point's values of the model's measures. A study's findings are read from the folder instead. */
export function recordIn(folder: string, experiment: Experiment, point: number, summary: Float64Array): PointRecord {
  const { study } = experiment;
  const found = (file: CsvFile): number[] => {
    let values: number[] = [];
    file.scan(file.seek(point), (row) => {
      values = comparedMeasures(experiment).map((name) => row.number(file.header.lastIndexOf(name)));
      return false;
    });
    return values;
  };
  return {
    measures: study ? CsvFile.read(join(folder, study.file), found) : summary,
    rows: (table) => rowsOf(folder, table, point),
  };
}
