/** What a cursor reads, and how that is worded. */
import { formatNumber, formatQuantity, prettyUnit } from '../../core/format';
import { unitFor } from '../ui/numbers';
import type { PlotQuantity } from './saving';
import { shareOf, type Viewport } from './zoom';

export interface CursorValue extends PlotQuantity {
  value: number;
  /** Text that is shown in place of the number. */
  text?: string;
  colour?: string;
}

export interface Reading {
  /** Where the cursor comes to rest. Without `y` it is a line only. */
  x: number;
  y?: number;
  /** The value along x comes first. */
  values: CursorValue[];
}

const SECONDS: Record<string, number | undefined> = { s: 1, ms: 1e-3 };

/** The first value gets more digits, since a late time differs from the next only in its last digits. */
export function formatCursorValue({ value, unit, text }: CursorValue, first: boolean): string {
  const shown = unitFor(Math.abs(value) < 1e-15 ? 0 : Math.abs(value), unit);
  return text ?? `${formatNumber(value / shown.factor, first ? 7 : 5)} ${prettyUnit(shown.unit)}`.trim();
}

/**
 * Subtracts the first reading from the second, for the values that both have. A time difference comes with its
 * frequency.
 */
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

/** Finds the nearest of ascending values by binary search. Returns its index, or -1 if there are none. */
export function nearestIndex(values: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = values.length - 1;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (values[middle] < value) low = middle;
    else high = middle;
  }
  return high > low && value - values[low] <= values[high] - value ? low : high;
}

/** The index of the marker that is nearest on the screen, or -1 if none is in view. */
export function nearestMarker(
  xs: ArrayLike<number>,
  ys: ArrayLike<number>,
  x: number,
  y: number,
  shown: Viewport,
): number {
  const across = shareOf(shown.x, x);
  const up = shareOf(shown.y, y);
  let nearest = -1;
  let least = Infinity;
  for (let i = 0; i < xs.length; i++) {
    const right = shareOf(shown.x, xs[i]);
    const high = shareOf(shown.y, ys[i]);
    const off = (right - across) ** 2 + (high - up) ** 2;
    if (off < least && right >= 0 && right <= 1 && high >= 0 && high <= 1) {
      nearest = i;
      least = off;
    }
  }
  return nearest;
}
