/** Places a plan's blocks on a device. */
import { isDeepStrictEqual } from 'node:util';
import type { Partition } from '../../../core/wave/decomposition/partition';
import type { WavePlan } from '../../../core/wave/plan';
import type { Backend, Rank } from '../../solver';
import { blockSetOf, type BlockSet } from '../decomposition/blocks';
import { Decomposition } from '../decomposition/decomposition';
import { dgMethod } from '../dg/method';
import { fdMethod } from '../fd/method';
import type { GridBlock } from '../method/block';
import type { BlockSolver, Method } from '../method/method';

export type WaveRank = Rank<Partition>;

export const methodOf = ({ scheme }: WavePlan): Method => (scheme.dg ? dgMethod : fdMethod);

function blockSetFor(backend: Backend, plan: WavePlan, rank: WaveRank | undefined): BlockSet {
  const maxBytes = rank?.maxBytes ?? (backend.kind === 'gpu' ? backend.maxBytes : Infinity);
  return blockSetOf(plan, methodOf(plan), backend.kind, maxBytes, rank?.cuts);
}

/** Makes the solvers of the device's blocks. A device that is no rank of a process group has all the blocks. */
export async function place<Buffer, Solver extends BlockSolver<Buffer>>(
  backend: Backend,
  plan: WavePlan,
  rank: WaveRank | undefined,
  make: (block: GridBlock) => Promise<Solver>,
): Promise<Decomposition<Buffer, Solver>> {
  const blockSet = blockSetFor(backend, plan, rank);
  const index = rank?.index ?? 0;
  const made = await Promise.allSettled(blockSet.blocks.filter((_, i) => blockSet.ranks[i] === index).map(make));
  const solvers = made.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  const failure = made.find((outcome) => outcome.status === 'rejected');
  if (!failure) return new Decomposition(plan, blockSet, solvers, index);
  for (const solver of solvers) solver.dispose();
  throw failure.reason;
}

/** Whether the blocks that were made for one plan can run another. */
export const canReuse = (
  backend: Backend,
  { blockSet }: { blockSet: BlockSet },
  rank: WaveRank | undefined,
  before: WavePlan,
  after: WavePlan,
): boolean =>
  isDeepStrictEqual([before.scheme, before.sealed], [after.scheme, after.sealed]) &&
  methodOf(after).canReuse(before, after) &&
  isDeepStrictEqual(blockSet, blockSetFor(backend, after, rank));
