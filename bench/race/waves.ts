/** A standing wave of 1 Pa between soft sides, judged against the closed form of the difference scheme. */
import { formatCount } from '../../src/core/format';
import { spread, type Problem } from './problem';

const WEIGHTS = { 2: [1], 8: [8 / 5, -1 / 5, 8 / 315, -1 / 560] };
/** With a spacing of 1 m, a power of two keeps the Courant number exact. */
const SPEED = 1024;
const SAMPLED = 16;

interface Standing {
  rank: number;
  side: number;
  order: 2 | 8;
  steps: number;
  courant: number;
  /** The half-waves along each axis. */
  halves: number;
}

export function waves({ rank, side, order, steps, courant, halves }: Standing): Problem {
  const along = <T>(each: (axis: string) => T): T[] => ['x', 'y', 'z'].slice(0, rank).map(each);
  const [dt, phase] = [courant / SPEED, (Math.PI * halves) / (side - 1)];
  const sampled = spread(Math.round(0.45 * side), Math.round(0.55 * side), SAMPLED);
  const fall = WEIGHTS[order].reduce((sum, weight, i) => sum + weight * Math.sin(((i + 1) * phase) / 2) ** 2, 0);
  const swing = Math.cos(2 * steps * Math.asin(courant * Math.sqrt(rank * fall)));
  return {
    title: `${side}${['', '²', '³'][rank - 1]} points at order ${order}, for ${formatCount(steps)} steps`,
    element: 'point',
    work: side ** rank * steps,
    experiment: {
      model: 'wave',
      ...{ order, steps, dt, sampleInterval: steps * dt },
      grid: { points: along(() => side), spacing: 1 },
      medium: { speed: SPEED },
      boundaries: 'soft',
      initial: { pressure: along((axis) => `sin(${phase}*${axis})`).join('*') },
      probes: Object.fromEntries(sampled.map((point) => [`p${point}`, { position: along(() => point) }])),
    },
    args: ['waves', rank, side, order, steps, courant, halves, ...sampled].map(String),
    answers: (rowsOf) => rowsOf('traces.csv').slice(-1).flat().slice(2).map(Number),
    error: (answers) =>
      Math.max(...sampled.map((point, i) => Math.abs(answers[i] - swing * Math.sin(phase * point) ** rank))),
    errorUnit: 'Pa',
  };
}
