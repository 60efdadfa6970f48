import { version } from '../../../package.json';
import { FORMAT_VERSION } from '../../core/experiment/experiment';
import type { CsvStyle, DeviceInfo } from '../../core/messages';
import { describeProblem, type Problem } from '../../core/problem';
import type { SolvedBy } from './releases';

/** What run.json says of a run. */
export interface RunFacts {
  points: { total: number; failed: number };
  /** Present if another release than the record's `program` solved any point. */
  solvedBy?: SolvedBy;
  devices: DeviceInfo[];
  deviceReason: string;
  timings: { startedAt: string; solveSeconds: number; writeSeconds: number; totalSeconds: number };
  /** Those about the experiment, and then those that arose while it ran. */
  warnings: string[];
  csv: CsvStyle;
  files: string[];
}

/** A warning without its place in the user's file, which the results do not hold. */
export const warningText = ({ path, message }: Problem): string => describeProblem({ path, message });

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const recordOf = <Facts extends RunFacts>(facts: Facts) => ({
  version: FORMAT_VERSION,
  program: version,
  state: facts.points.failed === 0 ? 'complete' : 'complete with failures',
  ...facts,
});
