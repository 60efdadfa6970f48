import { stepFractionAt } from '../scheme/scheme';
import type { Signal } from './signals';

/** A signal with its delay. A point source forces the rate of pressure, and a surface adds to the pressure itself. */
export interface SourceChannel {
  at: Signal['at'];
  delay: number;
  isPointSource: boolean;
  /** The signal that held before each change so far. Discontinuous Galerkin needs these to integrate a point source. */
  earlier?: { until: number; at: Signal['at'] }[];
}

/** The value that a channel emits in a finite-difference step. */
export const emittedBy = ({ at, delay, isPointSource }: SourceChannel, step: number, dt: number): number =>
  isPointSource ? at(step * dt - delay) * stepFractionAt(step) : at((step + 0.5) * dt - delay);
