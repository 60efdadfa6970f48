/**
 * Finds the slices that no wave has reached. All their values are exactly 0, and a step would leave them so, so
 * skipping it changes no bit.
 */
import type { Floats } from '../../../../core/wave/math/floats';

/** The wake step of a slice that is still at rest. */
export const NEVER = 2 ** 32 - 1;

/** For each member and then each slice, the first step at which the slice is not at rest. All begin awake. */
export const allocateWakeSteps = (count: number): Uint32Array =>
  new Uint32Array(new SharedArrayBuffer(Uint32Array.BYTES_PER_ELEMENT * count));

/** Whether a slice and both its neighbours in the ring of `count` slices are at rest. The member's begin at `first`. */
export const staysAtRest = (
  wakeSteps: Uint32Array,
  first: number,
  count: number,
  slice: number,
  step: number,
): boolean =>
  wakeSteps[first + slice] > step &&
  wakeSteps[first + ((slice + 1) % count)] > step &&
  wakeSteps[first + ((slice + count - 1) % count)] > step;

export function isAllZero(values: Floats, from: number, to: number): boolean {
  for (let at = from; at < to; at++) if (values[at] !== 0) return false;
  return true;
}
