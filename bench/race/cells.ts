/** Squid cells under steady currents, judged against a fourth-order Runge-Kutta solve in float64. */
import { formatCount } from '../../src/core/format';
import { standardCells } from '../../src/core/neuron/model';
import { spread, type Problem } from './problem';

const DT = 0.01;
const SAMPLED = 16;

const rising = (x: number): number => (x === 0 ? 1 : -x / Math.expm1(-x));

const ratesAt = (v: number): number[][] => [
  [rising((v + 40) / 10), 4 * Math.exp(-(v + 65) / 18)],
  [0.07 * Math.exp(-(v + 65) / 20), 1 / (1 + Math.exp(-(v + 35) / 10))],
  [0.1 * rising((v + 55) / 10), 0.125 * Math.exp(-(v + 65) / 80)],
];

function slopes([v, ...gates]: number[], drive: number): number[] {
  const [m, h, n] = gates;
  const current = 120 * m * m * m * h * (v - 50) + 36 * n * n * n * n * (v + 77) + 0.3 * (v + 54.3);
  return [drive - current, ...ratesAt(v).map(([alpha, beta], i) => alpha * (1 - gates[i]) - beta * gates[i])];
}

function reference(drive: number, steps: number): { v: number; slope: number } {
  let state = [-65, ...ratesAt(-65).map(([alpha, beta]) => alpha / (alpha + beta))];
  const moved = (by: number[], time: number): number[] => state.map((value, i) => value + time * by[i]);
  for (let step = 0; step < steps; step++) {
    const a = slopes(state, drive);
    const b = slopes(moved(a, DT / 2), drive);
    const c = slopes(moved(b, DT / 2), drive);
    const d = slopes(moved(c, DT), drive);
    state = state.map((value, i) => value + (DT / 6) * (a[i] + 2 * b[i] + 2 * c[i] + d[i]));
  }
  return { v: state[0], slope: slopes(state, drive)[0] };
}

export function cells(count: number, duration: number): Problem {
  const [steps, sampled] = [Math.round(duration / DT), spread(0, count - 1, SAMPLED)];
  let exact: ReturnType<typeof reference>[] | undefined;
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
      exact ??= sampled.map((cell) => reference(8 + (4 * cell) / Math.max(count - 1, 1), steps));
      return Math.hypot(...exact.map(({ v }, i) => answers[i] - v)) / Math.hypot(...exact.map(({ slope }) => slope));
    },
    errorUnit: 'ms',
  };
}
