/** The calls that a reader thread serves. Any of them may take long. */
import { existsSync } from 'node:fs';
import { version } from '../../../../package.json';
import type { PointRequest, StandIn } from '../../../core/bridge/runs';
import type { CsvStyle, PointResults } from '../../../core/messages';
import { isProbeFile, isSpikesFile, type RefinementKind } from '../../../core/experiment/model';
import { movementOf } from '../../../core/study/accuracy/movement';
import { widened } from '../journal';
import { pointToCheck, refinementsOf } from '../../../core/study/accuracy/refinements';
import { verdictOf } from '../../../core/study/accuracy/verdict';
import { OccupiedError } from '../work';
import { passesExcel, savePoint, saveRun, saveTable, tablesPastExcel } from './copy';
import { contentsOf, releaseOf } from './folder';
import type { TableFiles } from './csv-file';
import { readPoint } from './point';
import { experimentOf, keepInputs, readableIn, readInputs, refusalOf, sourceIn, type StoredSource } from './source';
import { readThresholds, recordIn } from './studies';
import { partWith, readSummary, within, type SummaryRequest } from './summary';
import { launchesIn, withSpooledPoint } from './spooled';

const firstPart = (folder: string): string => contentsOf(folder).parts.at(0) ?? folder;
const source = (folder: string): Promise<StoredSource> => sourceIn(firstPart(folder));

/** If this release refuses a run's experiment, returns the part that it can read, which serves to show the results. */
async function standIn(folder: string, of: StoredSource): Promise<StandIn | undefined> {
  const refusal = refusalOf(of);
  if (refusal === undefined) return undefined;
  // A run that never started has no results to show.
  if (contentsOf(folder).form === 'empty') throw new Error(refusal);
  const { text, paths } = await readableIn(firstPart(folder));
  return { refusal, text, inputs: readInputs(paths) };
}

/** Gives the tables that hold a point: a folder's, a shard's, or some that are made from the spool. */
async function withPoint<T>(
  folder: string,
  point: number,
  wanted: (file: string) => boolean,
  use: (tables: TableFiles) => T | Promise<T>,
): Promise<T> {
  const { form, parts, files } = contentsOf(folder);
  if (form !== 'begun') return use({ parts: [partWith(parts, point)], files });
  try {
    const { model, settings } = experimentOf(await readableIn(parts[0]));
    return await withSpooledPoint({ work: parts[0], tables: model.tables(settings), point }, wanted, use);
  } catch (error) {
    if (existsSync(parts[0]) && contentsOf(folder).form === 'begun') throw error;
    // The run has finished meanwhile.
    return withPoint(folder, point, wanted, use);
  }
}

const isPlotted = (file: string): boolean => isProbeFile(file) || isSpikesFile(file);

function summary(folder: string, request: SummaryRequest): PointResults {
  const { form, parts } = contentsOf(folder);
  if (form !== 'begun') return readSummary(parts, request);
  const width = request.measures.length;
  return within(
    launchesIn(parts[0]).map((launch) => widened(launch, width)),
    width,
    request.from,
    request.count,
  );
}

export const readerApi = {
  contentsOf,
  source,
  standIn,
  readInputs,
  keepInputs,
  passesExcel,
  tablesPastExcel,
  summary,
  /**
   * Refuses a point that another release solved, since a rerun would differ for that reason and not only by its finer
   * step.
   */
  refinements(folder: string, of: StoredSource, point: number) {
    const release = releaseOf(folder, point) ?? version;
    if (release !== version)
      throw new Error(
        `Spikewave ${release} solved this point, and a rerun by ${version} may differ for that reason alone. Run the experiment again, and check the new run.`,
      );
    const experiment = experimentOf(of);
    if (experiment.study && contentsOf(folder).form === 'begun')
      throw new Error('A threshold can be checked once its run has finished.');
    return refinementsOf(pointToCheck(experiment, point));
  },
  /** Refuses a folder whose experiment cannot be read. */
  async overview(folder: string) {
    const { form } = contentsOf(folder);
    return { form, points: form === 'empty' ? 0 : experimentOf(await readableIn(firstPart(folder))).points };
  },
  point: (folder: string, request: PointRequest) =>
    withPoint(folder, request.point, isPlotted, (tables) => readPoint(tables, request)),
  /** `rerun` is the folder of a refinement of the point. */
  accuracyVerdict(folder: string, of: StoredSource, point: number, rerun: string, kind: RefinementKind) {
    const experiment = pointToCheck(experimentOf(of), point);
    const measures = experiment.model.measures(experiment.settings);
    const before = summary(folder, { measures, from: point, count: 1 });
    const after = summary(rerun, { measures, from: 0, count: 1 });
    const failure = [...before.failures, ...after.failures].at(0);
    if (failure)
      throw new Error(`The ${before.failures.length > 0 ? 'run' : 'rerun'} ${failure.status}: ${failure.cause}.`);
    return withPoint(folder, point, isPlotted, ({ parts: [part] }) => {
      const own = recordIn(part, experiment, point, before.measures);
      return verdictOf(experiment, kind, movementOf(experiment, own, recordIn(rerun, experiment, 0, after.measures)));
    });
  },
  async thresholds(folder: string) {
    return readThresholds(contentsOf(folder).parts, experimentOf(await readableIn(firstPart(folder))));
  },
  saveTable(folder: string, { file, point, csv }: { file: string; point?: number; csv: CsvStyle }, target: string) {
    if (point === undefined) return saveTable(contentsOf(folder), file, target, csv);
    const isWanted = (other: string): boolean => other === file;
    return withPoint(folder, point, isWanted, (tables) => savePoint(tables, file, point, target, csv));
  },
  /** Gives false where the target holds results, and replacing them was not asked for. */
  async saveRun(folder: string, target: string, csv: CsvStyle, force: boolean): Promise<boolean> {
    try {
      await saveRun(contentsOf(folder), target, csv, force);
      return true;
    } catch (error) {
      if (error instanceof OccupiedError) return false;
      throw error;
    }
  },
};

export type ReaderApi = typeof readerApi;
