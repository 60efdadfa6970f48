/**
 * Runge-Kutta in nested (Horner) form. For a linear system, q + dt·L(q + dt/2·L(q + dt/3·L(q + dt/4·Lq))) is the
 * classical step, and needs no sum of the stages.
 */
import type { Floats } from '../math/floats';
import type { SourceChannel } from '../sources/channel';

/** The share of a step that a stage adds to the values at the step's start. */
export const stageFractionAt = (stages: number, stage: number): number => 1 / (stages - stage);

/**
 * For each stage, the weights of a signal at the start, middle and end of the step that reproduce the classical method.
 */
const MIXES: Record<number, number[][]> = {
  2: [
    [1, 0, 0],
    [0, 1, 0],
  ],
  4: [
    [1, 0, 0],
    [1 / 2, 1 / 2, 0],
    [1 / 3, 2 / 3, 0],
    [1 / 6, 4 / 6, 1 / 6],
  ],
};

/** The time integral of each point source's signal, and the step up to which it is known. */
const sums = new WeakMap<SourceChannel, { step: number; sum: number }>();

/** Writes what a channel adds in each stage of the steps from `start` to `end`, `stride` apart from `at` on. */
export function emitStages(
  channel: SourceChannel,
  { dt, stages, start, end }: Record<'dt' | 'stages' | 'start' | 'end', number>,
  into: Floats,
  at: number,
  stride: number,
): void {
  const { delay, isPointSource, earlier = [] } = channel;
  const known = sums.get(channel);
  let { step, sum } = !isPointSource
    ? { step: start, sum: 0 }
    : known && known.step <= start
      ? known
      : { step: 0, sum: 0 };
  for (let next = at, change = 0; step < end; step++) {
    while (change < earlier.length && earlier[change].until <= step) change++;
    const signal = change < earlier.length ? earlier[change].at : channel.at;
    const first = signal(step * dt - delay);
    const middle = signal((step + 0.5) * dt - delay);
    const last = signal((step + 1) * dt - delay);
    let summed = sum;
    for (let stage = 0; stage < stages; stage++) {
      const mix = MIXES[stages][stage];
      const share = stageFractionAt(stages, stage);
      const value = mix[0] * first + mix[1] * middle + mix[2] * last;
      if (step >= start) into[(next += stride) - stride] = share * (isPointSource ? summed : value);
      summed = sum + share * value;
    }
    sum = summed;
  }
  sums.set(channel, { step, sum });
}
