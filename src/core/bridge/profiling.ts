/** The performance panel's measurements. */
import type { KnownPeaks } from '../profile/report';
import type { SizeTiming } from '../profile/sizes';

export interface ProfilingCommands {
  /** Measures these devices if `fresh`, and else gives those that were measured before. */
  peaks(request: { names: string[]; fresh: boolean }): KnownPeaks;
  /** Sends each timing as it is taken. */
  timeSizes(problem: string): void;
}

export interface ProfilingEvents {
  sizeTiming: SizeTiming;
}
