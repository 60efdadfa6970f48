import { join } from 'node:path';
import type { Failure, PointResults } from '../../../core/messages';
import { SUMMARY_FILE } from '../../../core/experiment/model';
import { CsvFile } from './csv-file';

export interface SummaryRequest {
  measures: string[];
  from: number;
  count: number;
}

/** Reads some rows of summary.csv. A measure that the file has no column for is NaN. */
export function readSummary(parts: string[], { measures, from, count }: SummaryRequest): PointResults {
  const points = new Uint32Array(count);
  const values = new Float64Array(count * measures.length);
  const failures: Failure[] = [];
  let found = 0;
  for (const part of parts) {
    CsvFile.read(join(part, SUMMARY_FILE), (file) => {
      const { header } = file;
      const columns = measures.map((name) => header.indexOf(name));
      const status = header.indexOf('status');
      const cause = header.lastIndexOf('cause');
      const stoppedAt = header.findLastIndex((name) => name.startsWith('stopped_at'));
      if (status < 0) throw new Error(`${file.path} is damaged: it has no column "status".`);
      file.scan(file.seek(from), (row) => {
        const point = row.number(0);
        if (point >= from + count || found === count) return false;
        if (!(point >= from) || row.count !== header.length)
          throw new Error(`${file.path} is damaged, or was sorted anew: see the row at byte ${row.offset}.`);
        for (let i = 0; i < columns.length; i++) values[found * columns.length + i] = row.number(columns[i]);
        points[found++] = point;
        if (row.starts[status + 1] - row.starts[status] === 'ok,'.length) return true;
        const time = row.number(stoppedAt);
        failures.push({
          point,
          status: row.text(status) === 'diverged' ? 'diverged' : 'failed',
          time: Number.isNaN(time) ? undefined : time,
          cause: row.text(cause),
        });
        return true;
      });
    });
  }
  return { points: points.slice(0, found), measures: values.slice(0, found * measures.length), failures };
}

/** Finds the folder that has a point's rows. */
export function partWith(parts: string[], point: number): string {
  const has = (file: CsvFile): boolean => file.seek(point) < file.seek(point + 1);
  const found = parts.find((part) => CsvFile.read(join(part, SUMMARY_FILE), has));
  if (found === undefined) throw new Error(`Point ${point} has no results yet.`);
  return found;
}

/** Picks the results of `count` points, from point `from` on, out of those of launches. */
export function within(all: PointResults[], width: number, from: number, count: number): PointResults {
  const points = new Uint32Array(count);
  const measures = new Float64Array(count * width);
  const isWanted = (point: number): boolean => point >= from && point < from + count;
  let found = 0;
  for (const part of all) {
    if (part.points[0] >= from + count || part.points[part.points.length - 1] < from) continue;
    part.points.forEach((point, i) => {
      if (!isWanted(point)) return;
      for (let k = 0; k < width; k++) measures[found * width + k] = part.measures[i * width + k];
      points[found++] = point;
    });
  }
  const failures = all.flatMap((part) => part.failures.filter(({ point }) => isWanted(point)));
  return { points: points.slice(0, found), measures: measures.slice(0, found * width), failures };
}
