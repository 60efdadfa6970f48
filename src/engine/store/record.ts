import { version } from '../../../package.json';
import { FORMAT_VERSION } from '../../core/experiment/experiment';
import type { CsvStyle, DeviceInfo } from '../../core/messages';

/** What run.json says of a run. */
export interface RunFacts {
  points: { total: number; failed: number };
  devices: DeviceInfo[];
  deviceReason: string;
  timings: { startedAt: string; solveSeconds: number; writeSeconds: number; totalSeconds: number };
  csv: CsvStyle;
  files: string[];
}

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export const recordOf = <Facts extends RunFacts>(facts: Facts) => ({
  version: FORMAT_VERSION,
  program: version,
  state: facts.points.failed === 0 ? 'complete' : 'complete with failures',
  ...facts,
});
