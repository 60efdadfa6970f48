import type { JsonObject } from '../src/core/schema/fields';
import { cellsFor, ratios, report, ROUNDS, summarise, wholeRun, type WholeRun } from './harness';

const DURATION = 200;
const current = { 'stimuli.drive.amplitude': { from: 8, to: 12, count: 100 } };

/** A 100 × 100 sweep of one cell against one run of 10,000 cells, with spike times written in both. */
export async function sweepBench(device: string): Promise<void> {
  const second: Record<string, JsonObject> = {
    gNa: { 'populations.cells.cell.channels.na.gmax': { from: 110, to: 130, count: 100 } },
    temperature: { temperature: { from: 4, to: 8.6, count: 100 } },
  };
  for (const [name, axis] of Object.entries(second)) {
    const [sweeps, singles]: WholeRun[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      sweeps.push(await wholeRun({ ...cellsFor(1, DURATION), sweep: { ...current, ...axis } }, device));
      singles.push(await wholeRun(cellsFor(10_000, DURATION), device));
    }
    const ratio = (key: 'processSeconds' | 'solveSeconds'): string =>
      summarise(
        ratios(
          sweeps.map((run) => run[key]),
          singles.map((run) => run[key]),
        ),
      );
    report(`Current × ${name} against 10,000 cells, whole process`, ratio('processSeconds'));
    report('The same, solving alone', ratio('solveSeconds'));
  }
}
