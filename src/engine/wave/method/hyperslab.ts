/** Hyperslabs: the strided boxes in which fields are read back from a solver. */
import { product } from '../../../core/product';
import type { Lattice, WaveField } from '../../../core/wave/live';
import type { WavePlan } from '../../../core/wave/plan';

/** One field's values at a lattice of nodes, for a range of members. */
export interface Hyperslab {
  field: WaveField | 'positive' | 'negative' | `${'real' | 'imaginary'}${number}`;
  lattice: Lattice;
  firstMember: number;
  members: number;
}

export const HYPERSLAB_LENGTH = 2 ** 20;

export const lengthOf = ({ lattice, members }: Hyperslab): number => members * product(lattice.count);
export const hyperslabsOf = ({ pictures }: WavePlan): Hyperslab[] =>
  pictures.map((picture) => ({ ...picture, firstMember: 0, members: 1 }));
