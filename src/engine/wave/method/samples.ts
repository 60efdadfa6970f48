/** Where the samples of probes lie in a batch's buffer. */
import type { Timing } from '../../../core/experiment/timing';

/** A row holds one sample of every probe, as `partials` partial sums. A block's own begin at `firstPartial`. */
export interface SampleRow {
  partials: number;
  firstPartial: number;
}

/** The row of a batch that holds the sample at a step, or -1 if that step is not sampled. */
export function sampleSlot(
  { steps, sampleEvery }: Pick<Timing, 'steps' | 'sampleEvery'>,
  firstSample: number,
  step: number,
): number {
  return step % sampleEvery === 0 || step === steps ? Math.ceil(step / sampleEvery) - firstSample : -1;
}
