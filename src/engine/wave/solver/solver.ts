/** The contract of the wave solvers on both back ends. */
import type { Floats } from '../../../core/wave/math/floats';
import type { WavePlan } from '../../../core/wave/plan';
import type { Solver } from '../../solver';
import type { WaveState } from '../decomposition/state';
import type { Hyperslab } from '../method/hyperslab';

export interface WaveBatch {
  end: number;
  firstSample: number;
  sampleCount: number;
  /** For each sample, the positions of the first member, then those of the next. */
  samples: Floats;
  /** For each sample, member and probe, its `DIGEST`. With these, `samples` has only those that are written as rows. */
  digests?: Float64Array;
  /** The plan's pictures, one after another. */
  snapshot?: Floats;
}

export interface WaveSolver extends Solver<WavePlan, WaveBatch, WaveState> {
  /**
   * Reads at most `HYPERSLAB_LENGTH` values, while no batch and at most one other read is under way. RMS values are
   * still squared.
   */
  read(hyperslab: Hyperslab): Promise<Floats>;
  /**
   * Saves the state. `only` names the arrays to give, which may be of the medium too. With `piece`, it gives only that
   * bounded part.
   */
  save(only?: string[], piece?: number): Promise<WaveState>;
  /** Moves the window of time that maps cover, before it has opened and while no batch is under way. */
  setWindow(window: [number, number]): void | Promise<void>;
  /** Restores the arrays of a state that was saved at the present step. */
  restore(state: WaveState): void;
}
