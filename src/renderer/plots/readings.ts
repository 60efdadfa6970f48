/** What a cursor reads, and how that is worded. */
import { formatNumber, formatQuantity, prettyUnit } from '../../core/format';
import { unitFor } from '../ui/numbers';
import type { PlotQuantity } from './saving';
import { shareOf, type Viewport } from './zoom';

export interface CursorValue extends PlotQuantity {
  value: number;
  /** Shown in place of the number. */
  text?: string;
  colour?: string;
}

export interface Reading {
  /** Where the cursor comes to rest. Without `y` it is a line only. */
  x: number;
  y?: number;
  /** That along x comes first. */
  values: CursorValue[];
}

const SECONDS: Record<string, number | undefined> = { s: 1, ms: 1e-3 };

/** Places along x get more digits, since a late time differs from the next only in its last ones. */
export function formatCursorValue({ value, unit, text }: CursorValue, first: boolean): string {
  const shown = unitFor(Math.abs(value) < 1e-15 ? 0 : Math.abs(value), unit);
  return text ?? `${formatNumber(value / shown.factor, first ? 7 : 5)} ${prettyUnit(shown.unit)}`.trim();
}

/** The second less the first, for what both have. A difference in time comes with its frequency. */
export function differenceOf(first: Reading, second: Reading): CursorValue[] {
  return second.values.flatMap((later, i): CursorValue[] => {
    // Each mark may rest on another of many series.
    const alone = first.values.length === 2 && second.values.length === 2;
    const earlier = alone ? first.values[i] : first.values.find(({ name }) => name === later.name);
    if (!earlier || earlier.unit !== later.unit || later.text !== undefined) return [];
    const change = { ...later, name: `Δ${later.name}`, value: later.value - earlier.value };
    const hertz = 1 / Math.abs(change.value * (SECONDS[later.unit] ?? 0));
    if (i > 0 || !Number.isFinite(hertz)) return [change];
    return [change, { name: '1/Δ', unit: 'Hz', value: hertz, text: formatQuantity(hertz, 'Hz', 4) }];
  });
}

/** The index of the nearest of ascending values, or -1 if there are none. */
export function nearestIndex(values: ArrayLike<number>, value: number): number {
  let [low, high] = [0, values.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (values[middle] < value) low = middle;
    else high = middle;
  }
  return high > low && value - values[low] <= values[high] - value ? low : high;
}

/** The index of the point that looks nearest, or -1 if none is in view. */
export function nearestPoint(
  xs: ArrayLike<number>,
  ys: ArrayLike<number>,
  x: number,
  y: number,
  shown: Viewport,
): number {
  const [across, up] = [shareOf(shown.x, x), shareOf(shown.y, y)];
  let [nearest, least] = [-1, Infinity];
  for (let i = 0; i < xs.length; i++) {
    const [right, high] = [shareOf(shown.x, xs[i]), shareOf(shown.y, ys[i])];
    const off = (right - across) ** 2 + (high - up) ** 2;
    if (off < least && right >= 0 && right <= 1 && high >= 0 && high <= 1) [nearest, least] = [i, off];
  }
  return nearest;
}
