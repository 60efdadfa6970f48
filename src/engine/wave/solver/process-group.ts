import type { Floats } from '../../../core/wave/math/floats';
import type { WavePlan } from '../../../core/wave/plan';
import { ProcessGroupSolver } from '../../group-solver';
import type { WaveState } from '../decomposition/state';
import type { Hyperslab } from '../method/hyperslab';
import type { WaveBatch, WaveSolver } from './solver';

/**
 * Merges the ranks' arrays by a bitwise or. Each value is one rank's, and the others have 0 there. Adding would lose
 * the sign of a zero.
 */
function overlay([first, ...others]: Floats[]): Floats {
  const bitsOf = ({ buffer, byteOffset, byteLength }: Floats) => new Int32Array(buffer, byteOffset, byteLength / 4);
  const bits = bitsOf(first);
  for (const other of others.map(bitsOf)) for (let i = 0; i < bits.length; i++) bits[i] |= other[i];
  return first;
}

/** The solver of a grid whose macrocells lie on the ranks of a process group. */
export class WaveGroupSolver extends ProcessGroupSolver<WavePlan, WaveBatch, WaveState> implements WaveSolver {
  private restored: Promise<unknown> = Promise.resolve();

  override async advance(steps: number): Promise<WaveBatch> {
    return (await Promise.all([super.advance(steps), this.restored]))[0];
  }

  async setWindow(window: [number, number]): Promise<void> {
    await this.group.call('setWindow', window);
  }

  async read(hyperslab: Hyperslab): Promise<Floats> {
    return overlay(await this.group.call<Floats>('read', hyperslab));
  }

  /** A failure to restore is reported by the next batch. */
  restore(state: WaveState): void {
    this.restored = this.group.call('restore', state);
    this.restored.catch(() => undefined);
  }

  protected joinBatches(batches: WaveBatch[]): WaveBatch {
    return { ...batches[0], samples: overlay(batches.map(({ samples }) => samples)) };
  }

  protected joinStates(states: WaveState[]): WaveState {
    return { step: states[0].step, patches: states.flatMap(({ patches }) => patches) };
  }
}
