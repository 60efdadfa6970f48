/** Where the samples of probes lie in a batch's buffer. */
import { stepOfSample, type Timing } from '../../../core/experiment/timing';
import { range } from '../../../core/range';
import type { WavePlan } from '../../../core/wave/plan';

/** A row holds one sample of every probe, as `partials` partial sums. A block's own begin at `firstPartial`. */
export interface SampleRow {
  partials: number;
  firstPartial: number;
}

/** The positions of all members. */
export const widthOf = ({ members }: WavePlan): number => members.length * members[0].positions.length;

/** Lists the samples of a batch that are written as rows, by their places in it. */
export const rowsAmong = (plan: WavePlan, first: number, count: number): number[] =>
  range(count).filter((sample) => {
    const step = stepOfSample(plan, first + sample);
    return step % plan.rowEvery === 0 || step === plan.steps;
  });

/** The row of a batch that holds the sample at a step, or -1 if that step is not sampled. */
export function sampleSlot(
  { steps, sampleEvery }: Pick<Timing, 'steps' | 'sampleEvery'>,
  firstSample: number,
  step: number,
): number {
  return step % sampleEvery === 0 || step === steps ? Math.ceil(step / sampleEvery) - firstSample : -1;
}
