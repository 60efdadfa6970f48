import { version } from '../../../package.json';
import { FORMAT_VERSION } from '../../core/experiment/common-keys';
import type { Experiment } from '../../core/experiment/experiment';
import type { Workload } from '../../core/experiment/launch-groups';
import type { CsvStyle, DeviceInfo, PointResults } from '../../core/messages';
import { SETTLED_MEASURE, type ResourceEstimate } from '../../core/experiment/model';
import { describeProblem, type Problem } from '../../core/problem';
import type { SolvedBy } from './releases';

/** The values that were chosen for keys which the experiment leaves out, and the error to expect. */
export interface ChosenResolution extends Pick<ResourceEstimate, 'chosen' | 'expectedError'> {
  /** Absent if the values hold for every point. */
  points?: number[];
  /** When the points were found to be steady, if they have no duration. */
  settledAt?: number;
}

/** Reads the time of settling from the measures of each point that has one. */
function settlingTimes({ model, settings }: Experiment, results: PointResults[]): Map<number, number> {
  const columns = model.measures(settings);
  const column = columns.indexOf(SETTLED_MEASURE);
  const times = (column < 0 ? [] : results).flatMap(({ points, measures }) =>
    Array.from(points, (point, i) => [point, measures[i * columns.length + column]] as const),
  );
  return new Map(times.filter(([, time]) => !Number.isNaN(time)));
}

/** Lists the chosen values of the points that this release solved, if the model chooses any. */
export function resolutionsOf(
  { experiment, launchGroups }: Workload,
  solvedBy: SolvedBy | undefined,
  results: PointResults[],
): ChosenResolution[] | undefined {
  const own = solvedBy && new Set(solvedBy[version]);
  const settled = settlingTimes(experiment, results);
  const resolutions = launchGroups.flatMap(({ points: all, resources: { chosen, expectedError } }) => {
    const points = own ? all.filter((point) => own.has(point)) : all;
    if (!chosen || points.length === 0) return [];
    const settledAt = settled.get(points[0]);
    return [
      {
        ...(points.length < experiment.points && { points: [...points] }),
        chosen,
        expectedError,
        ...(settledAt !== undefined && { settledAt }),
      },
    ];
  });
  return resolutions.length > 0 ? resolutions : undefined;
}

/** The facts that run.json records of a run. */
export interface RunFacts {
  points: { total: number; failed: number };
  /** Present if another release than the record's `program` solved any point. */
  solvedBy?: SolvedBy;
  resolutions?: ChosenResolution[];
  devices: DeviceInfo[];
  deviceReason: string;
  timings: { startedAt: string; solveSeconds: number; writeSeconds: number; totalSeconds: number };
  /** The warnings about the experiment, and then those that arose while it ran. */
  warnings: string[];
  csv: CsvStyle;
  files: string[];
}

/** Words a warning without its line in the user's file, which the results do not hold. */
export const warningText = ({ path, message }: Problem): string => describeProblem({ path, message });

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const recordOf = <Facts extends RunFacts>(facts: Facts) => ({
  version: FORMAT_VERSION,
  program: version,
  state: facts.points.failed === 0 ? 'complete' : 'complete with failures',
  ...facts,
});
