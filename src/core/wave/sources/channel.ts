import { stepFractionAt } from '../scheme/scheme';
import type { Signal } from './signals';

/** A signal with its delay. A point source's `isPointSource` the rate of pressure; a surface's shifts the pressure itself. */
export interface SourceChannel {
  at: Signal['at'];
  delay: number;
  isPointSource: boolean;
  /** For elements, which need a point source's sum: the signal that held up to each change so far. */
  earlier?: { until: number; at: Signal['at'] }[];
}

/** What a channel emits in a step. */
export const emittedBy = ({ at, delay, isPointSource }: SourceChannel, step: number, dt: number): number =>
  isPointSource ? at(step * dt - delay) * stepFractionAt(step) : at((step + 0.5) * dt - delay);
