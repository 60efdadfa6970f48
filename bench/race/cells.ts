/** Squid cells under steady currents, judged against a fourth-order Runge-Kutta solve in float64. */
import { formatCount } from '../../src/core/format';
import { standardCells } from '../../src/core/neuron/model';
import { DT, driveOf, squidAfter } from '../references/squid';
import { spread, type Problem } from './problem';

const SAMPLED = 16;

export function cells(count: number, duration: number): Problem {
  const [steps, sampled] = [Math.round(duration / DT), spread(0, count - 1, SAMPLED)];
  let exact: ReturnType<typeof squidAfter>[] | undefined;
  return {
    title: `${formatCount(count)} squid ${count > 1 ? 'cells' : 'cell'} for ${duration} ms`,
    element: 'cell',
    work: count * steps,
    experiment: {
      ...standardCells(count),
      steps,
      probes: { v: { target: 'cells', cell: sampled } },
      // A lone cell is run for its trace and its spikes.
      ...(count > 1 ? { sampleInterval: duration } : { record: {} }),
    },
    args: ['cells', count, steps, DT, ...sampled].map(String),
    answers: (rowsOf) =>
      rowsOf('probes/v.csv')
        .slice(-sampled.length)
        .map((row) => Number(row.at(-1))),
    // An error of voltage over the voltage's slope is the time by which the cells are early or late.
    error(answers) {
      exact ??= sampled.map((cell) => squidAfter(driveOf(cell, count), steps));
      return Math.hypot(...exact.map(({ v }, i) => answers[i] - v)) / Math.hypot(...exact.map(({ slope }) => slope));
    },
    errorUnit: 'ms',
  };
}
