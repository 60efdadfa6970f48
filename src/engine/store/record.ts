import { version } from '../../../package.json';
import { FORMAT_VERSION } from '../../core/experiment/common-keys';
import type { Workload } from '../../core/experiment/launch-groups';
import type { CsvStyle, DeviceInfo } from '../../core/messages';
import type { ResourceEstimate } from '../../core/experiment/model';
import { describeProblem, type Problem } from '../../core/problem';
import type { SolvedBy } from './releases';

/** The values that were chosen for keys which the experiment leaves out, and the error to expect. */
export interface ChosenResolution extends Pick<ResourceEstimate, 'chosen' | 'expectedError'> {
  /** Absent if the values hold for every point. */
  points?: number[];
}

/** Lists the chosen values of the points that this release solved, if the model chooses any. */
export function resolutionsOf(
  { experiment, launchGroups }: Workload,
  solvedBy: SolvedBy | undefined,
): ChosenResolution[] | undefined {
  const own = solvedBy && new Set(solvedBy[version]);
  const resolutions = launchGroups.flatMap(({ points: all, resources: { chosen, expectedError } }) => {
    const points = own ? all.filter((point) => own.has(point)) : all;
    if (!chosen || points.length === 0) return [];
    return [{ ...(points.length < experiment.points && { points: [...points] }), chosen, expectedError }];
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
