import { join } from 'node:path';
import { cellsFor } from '../harness';
import { spread } from '../race/problem';
import { driveOf, squidRhythm } from '../references/squid';
import { percentOff, remembered, type BenchJob } from './job';
import { pickRows } from './rows';

const CELLS = 30_002;
const DURATION = 10_000;
const SAMPLED = 8;

const rhythmOf = remembered((cell) => squidRhythm(driveOf(cell, CELLS)));

function expectedSpikes(): number {
  const counts = Array.from({ length: SAMPLED }, (_, i) => {
    const { count, time, period } = rhythmOf(((i + 0.5) * (CELLS - 1)) / SAMPLED);
    // On average, half a period is left over at the end.
    return count + (DURATION - time) / period - 0.5;
  });
  return (CELLS * counts.reduce((sum, count) => sum + count)) / SAMPLED;
}

/** The time from a spike to the nearest one of the reference. */
function lateness([, , cell, at]: string[]): number {
  const { time, period } = rhythmOf(Number(cell));
  const periods = (Number(at) - time) / period;
  return period * Math.abs(periods - Math.round(periods));
}

export const pond: BenchJob = {
  title: '30,002 squid cells for 10 s, with their 20 million spikes',
  experiment: cellsFor(CELLS, DURATION),
  check(rowsOf, folder) {
    const [header, summary] = rowsOf('summary.csv');
    const counted = Number(summary[header.indexOf('cells.spike_count')]);
    const { count, rows } = pickRows(join(folder, 'spikes.csv'), spread(counted / 50, counted - 1, SAMPLED));
    return [
      { label: 'Rows missing or extra', error: Math.abs(count - counted), limit: 0 },
      { label: 'Number of spikes, %', error: percentOff([count], [expectedSpikes()]), limit: 0.1 },
      { label: 'Times of spikes, ms', error: Math.max(...[...rows.values()].map(lateness)), limit: 0.5 },
    ];
  },
};
