/**
 * Tunes the perfectly matched layers (PMLs) to the medium at the grid's sides, and to the frequencies that will reach
 * them.
 */
import { latticeOf } from '../grid/grid';
import { shortestWave, type Scheme } from '../scheme/scheme';
import type { Medium } from './medium';

/** A side is sampled at up to this many nodes along each axis. */
const SIDE_NODES = 256;
/** A layer works for speeds within about this factor of the one that it is tuned to. */
const LATITUDE = 3;

export interface PmlTuning {
  /** For each axis, the speeds to which its low and its high layer are tuned. */
  speeds: number[][];
  /** The lowest speed on any absorbing side, or Infinity if there is no such side. */
  slowest: number;
}

export function pmlTuningOf(medium: Medium): PmlTuning {
  const { first, stride, count } = latticeOf(medium.grid, SIDE_NODES);
  let slowest = Infinity;
  const speeds = medium.grid.axes.map(({ low, high, nodes }, axis) =>
    [low, high].map((side, end) => {
      if (side !== 'absorbing') return 0;
      const { speed, solid } = medium.over({
        first: first.with(axis, end * (nodes - 1)),
        stride,
        count: count.with(axis, 1),
      });
      const open = solid.includes(0) ? speed.filter((_, i) => solid[i] === 0) : speed;
      const [least, most] = [Math.min, Math.max].map((better) => open.reduce((best, value) => better(best, value)));
      slowest = Math.min(slowest, least);
      return Math.min(most, Math.max(LATITUDE * least, most / LATITUDE));
    }),
  );
  return { speeds, slowest };
}

/**
 * The PML's polynomial damping profile, in units of c/h, at a depth from 0 to 1. It takes 20 nepers from a wave each
 * way.
 */
export const pmlDamping = (depth: number, thickness: number): number => (90 * depth ** 3.5) / thickness;

/** The PML's damping in an element, of which the first has depth 1. It takes 10 nepers from a wave each way. */
export const elementPmlDamping = (depth: number, thickness: number): number =>
  (10 * (depth ** 4 - (depth - 1) ** 4)) / thickness ** 4;

/**
 * The PML also stretches its coordinate by a real factor, 1 + this time × its damping. That absorbs grazing waves, but
 * would reflect waves whose period is much shorter than this time. `highest` is the highest frequency that is emitted.
 */
export function stretchTime({ slowest }: PmlTuning, spacing: number, scheme: Scheme, highest: number): number {
  const resolved = slowest / (shortestWave(scheme) * spacing);
  return 0.15 / Math.min(Math.max(highest, resolved / 5), resolved);
}
