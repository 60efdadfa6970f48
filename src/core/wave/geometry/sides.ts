/** How a figure continues at the sides of the grid and beyond them. */
import { range } from '../../range';
import { EPSILON, type Grid, type GridAxis } from '../grid/grid';
import { isKept, mapped, union, type AxisMap, type Bounded, type Figure } from './figure';

/** A figure that comes this near to a side reaches it. */
const GAP = 0.5;

const clamped = (from: number, to: number): AxisMap => ({
  kept: [from, to],
  at: (x) => Math.min(Math.max(x, from), to),
  kinks: (low, high) => [from, to].filter((kink) => kink > low && kink < high),
});

/** Extends a figure to each side that it nearly reaches, so that rounding the grid's size opens no gap. */
export function closedAtSides({ figure, least, most }: Bounded, { axes }: Grid): Bounded {
  const lasts = axes.map(({ nodes }) => nodes - 1);
  const closed = {
    least: least.map((value, axis) => (value <= GAP && most[axis] >= GAP ? -Infinity : value)),
    most: most.map((value, axis) =>
      value >= lasts[axis] - GAP && least[axis] <= lasts[axis] - GAP ? Infinity : value,
    ),
  };
  if ([...closed.least, ...closed.most].every(Number.isFinite)) return { figure, least, most };
  const inward = lasts.map((last) => clamped(GAP, last - GAP));
  const drawnOut = (inner: Figure): Figure => ({
    ...union(inner, mapped(inner, inward)),
    within(low, high) {
      if (isKept(inward, low, high)) return inner.within(low, high);
      const part = inner.within(
        low.map((x, axis) => Math.min(x, lasts[axis] - GAP)),
        high.map((x) => Math.max(x, GAP)),
      );
      return typeof part === 'boolean' ? part : drawnOut(part);
    },
  });
  return { ...closed, figure: drawnOut(figure) };
}

/**
 * Maps any coordinate to the one within the grid that has its medium. A PML continues its side, a wall mirrors, and a
 * periodic axis repeats.
 */
export function folding({ low, high, nodes }: GridAxis): AxisMap {
  const last = nodes - 1;
  const at = (given: number, near: number): number => {
    if (low === 'periodic') return given - last * Math.floor(near / last);
    let x = given;
    while (x < 0 || x > last) {
      const edge = x < 0 ? 0 : last;
      x = (x < 0 ? low : high) === 'absorbing' ? edge : 2 * edge - x;
    }
    return x;
  };
  const kinks = (from: number, to: number): number[] => {
    const first = Math.floor(from / last) + 1;
    return range(Math.max(Math.ceil(to / last) - first, 0), first * last, last);
  };
  // A periodic axis's last node is its first, also where a region covers only one of the two.
  return { kept: [0, low === 'periodic' ? last - EPSILON : last], at, kinks };
}
