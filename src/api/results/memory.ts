/** The results of an evaluation, with the same tables and fields as a folder would have. */
import { present } from '../../core/assert';
import { axisValue } from '../../core/experiment/axes';
import type { Experiment } from '../../core/experiment/experiment';
import { SUMMARY_FILE, withUnit } from '../../core/experiment/model';
import type { StudyTable } from '../../core/study/study';
import type { Evaluation } from '../../engine/schedule/evaluate';
import { resolutionsOf } from '../../engine/store/record';
import { columnsOf } from './columns';
import { resultsOf, type Columns, type Results } from './results';

function summaryOf(experiment: Experiment, { measures, failures }: Evaluation, only: number | undefined): Columns {
  const { model, settings, axes } = experiment;
  const points = only === undefined ? new Int32Array(experiment.points).map((_, i) => i) : Int32Array.of(only);
  const failed = new Map(failures.map((failure) => [failure.point, failure]));
  const names = model.measures(settings);
  const numbers = (name: string, at: (point: number) => number) => [name, Float64Array.from(points, at)] as const;
  return {
    point: points,
    ...Object.fromEntries(
      axes.map((axis) => numbers(withUnit(axis.path, axis.unit), (point) => axisValue(axis, point))),
    ),
    status: Array.from(points, (point) => failed.get(point)?.status ?? 'ok'),
    ...Object.fromEntries([
      ...names.map((name, i) => numbers(name, (point) => measures[point * names.length + i])),
      numbers(withUnit('stopped_at', model.timeUnit), (point) => failed.get(point)?.time ?? NaN),
    ]),
    cause: Array.from(points, (point) => failed.get(point)?.cause ?? ''),
  };
}

/** In memory a study has a row for every point. */
function studyColumns({ columns }: StudyTable, only: number | undefined): Columns {
  const range = only === undefined ? [] : [only, only + 1];
  const copies = Object.entries(columns).map(([name, values]) => [name, values.slice(...range)] as const);
  return { ...Object.fromEntries(copies), point: new Int32Array(columns.point.slice(...range) as Float64Array) };
}

export function resultsInMemory(evaluation: Evaluation, warnings: string[]): Results {
  const { solved, study } = evaluation;
  const { experiment } = solved;
  const { model, settings, points } = experiment;
  const { rows, arrays, failures, choice, seconds } = evaluation;
  const devices = [...new Set(choice.devices.map(({ name }) => name))];
  const measured = { ...evaluation, points: Uint32Array.from({ length: points }, (_, point) => point) };
  const resolutions = resolutionsOf(solved, undefined, [measured]) ?? [];
  return resultsOf(
    { points, failures, warnings, resolutions, devices, seconds },
    {
      files: [...(study ? [study.table.file] : []), SUMMARY_FILE, ...rows.keys(), ...arrays.keys()],
      columns(file, point) {
        if (file === study?.table.file) return studyColumns(study.table, point);
        const table = model.tables(settings).find((each) => each.file === file);
        if (!table) return summaryOf(experiment, evaluation, point);
        return columnsOf(table.columns, present(rows.get(file), file), points, point);
      },
      bytes: (file) => present(arrays.get(file), file).slice(),
    },
  );
}
