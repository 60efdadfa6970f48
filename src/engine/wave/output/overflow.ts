/** The step is stable by construction, so only a pressure beyond the range of the numbers can stop a run. */
import type { Failure } from '../../../core/messages';

/** The bound is finite, since a GPU need not keep NaN or infinity. */
const BOUND = 1e36;

export const isBounded = (size: number): boolean => size <= BOUND;

export function overflows(values: ArrayLike<number>, from: number, to: number): boolean {
  for (let i = from; i < to; i++) if (!isBounded(Math.abs(values[i]))) return true;
  return false;
}

export const overflowAt = (point: number, time: number): Failure => ({
  point,
  status: 'diverged',
  time,
  cause: 'the pressure grew too large to compute. Lower the amplitudes',
});
