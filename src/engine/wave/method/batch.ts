/** What the wave solvers of both back ends take and give. */
import { product } from '../../../core/product';
import type { Lattice, WaveField } from '../../../core/wave/live';
import type { WavePlan } from '../../../core/wave/plan';

/** Some points of some lanes. */
export interface Excerpt {
  field: WaveField;
  lattice: Lattice;
  firstMember: number;
  members: number;
}

export const EXCERPT_LENGTH = 2 ** 20;

export const lengthOf = ({ lattice, members }: Excerpt): number => members * product(lattice.count);
export const excerptsOf = ({ pictures }: WavePlan): Excerpt[] =>
  pictures.map((picture) => ({ ...picture, firstMember: 0, members: 1 }));

/** Where the sample at a step lies among those of a batch, or -1 if there is none. */
export function sampleSlot(
  { steps, sampleEvery }: Pick<WavePlan, 'steps' | 'sampleEvery'>,
  firstSample: number,
  step: number,
): number {
  return step % sampleEvery === 0 || step === steps ? Math.ceil(step / sampleEvery) - firstSample : -1;
}
