/** How the signals and samples of a device's blocks lie in a batch. */
import type { WavePlan } from '../../core/wave/plan';
import { capacityOf } from './batch';
import type { Part } from './method';

export interface Wiring {
  /** For each value in a row of samples, the position that it adds to. */
  positionOfPart: Int32Array;
  /** Where each block's values begin in that row. */
  firstParts: number[];
  capacity: ReturnType<typeof capacityOf>;
}

export function wire(plan: WavePlan, parts: Part<unknown>[], mostSteps: number): Wiring {
  const lists = parts.map((part) => part.wire(plan));
  let length = 0;
  const firstParts = lists.map((list) => (length += list.length) - list.length);
  const positionOfPart = new Int32Array(length);
  lists.forEach((list, i) => positionOfPart.set(list, firstParts[i]));
  return { positionOfPart, firstParts, capacity: capacityOf(plan, length, Math.min(mostSteps, plan.steps)) };
}
