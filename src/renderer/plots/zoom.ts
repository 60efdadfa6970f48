/** The arithmetic of zooming. */
import { clamp } from '../ui/numbers';

/** What an axis covers. `from` is at the left, or at the bottom. */
export interface AxisRange {
  from: number;
  to: number;
  log?: boolean;
  /** The smallest fraction of the range that a zoom may show. */
  least?: number;
}

export interface Viewport {
  x: AxisRange;
  y: AxisRange;
}

/** An axis that is left out keeps its own range. */
export type Zoom = Partial<Viewport>;

/** Tick labels would run out of digits in a smaller fraction of an axis. */
const LEAST_SHARE = 1e-5;

export function shareOf({ from, to, log }: AxisRange, value: number): number {
  return log ? Math.log(value / from) / Math.log(to / from) : (value - from) / (to - from);
}

export function valueAt({ from, to, log }: AxisRange, share: number): number {
  return log ? from * (to / from) ** share : from + share * (to - from);
}

/**
 * The part of `shown` between two fractions of it, moved to lie within `whole`. It is undefined if it covers `whole`.
 */
export function partOf(whole: AxisRange, shown: AxisRange, low: number, high: number): AxisRange | undefined {
  const [from, to] = [low, high].map((share) => shareOf(whole, valueAt(shown, share)));
  const size = Math.max(to - from, whole.least ?? LEAST_SHARE);
  if (!(size < 1 - 1e-9)) return undefined;
  const start = clamp((from + to - size) / 2, 0, 1 - size);
  return { from: valueAt(whole, start), to: valueAt(whole, start + size), log: whole.log };
}

/** Carries a zoom over to other axes, at the same fractions of them. A zoom thus follows axes that roll. */
export function rescaleZoom(zoom: Zoom, from: Viewport, to: Viewport): Zoom {
  const along = (axis: keyof Viewport): AxisRange | undefined => {
    const part = zoom[axis];
    const move = (value: number): number => valueAt(to[axis], shareOf(from[axis], value));
    return part && { ...to[axis], from: move(part.from), to: move(part.to) };
  };
  return { x: along('x'), y: along('y') };
}
