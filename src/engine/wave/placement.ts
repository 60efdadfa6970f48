/** Which of a plan's blocks a device has. */
import { isDeepStrictEqual } from 'node:util';
import type { Partition } from '../../core/wave/partition';
import type { WavePlan } from '../../core/wave/plan';
import type { Backend, Rank } from '../solver';
import { tilesOf, type Tiles } from './blocks';
import type { Block, Part } from './method';
import { methodOf } from './methods';
import { Mosaic } from './mosaic';

export type WaveSeat = Rank<Partition>;

function tilesFor(backend: Backend, plan: WavePlan, seat: WaveSeat | undefined): Tiles {
  const maxBytes = seat?.maxBytes ?? (backend.kind === 'gpu' ? backend.maxBytes : Infinity);
  return tilesOf(plan, methodOf(plan), backend.kind, maxBytes, seat?.cuts);
}

/** Makes the device's parts. Without a seat in a team it has them all. */
export async function place<Buffer, Own extends Part<Buffer>>(
  backend: Backend,
  plan: WavePlan,
  seat: WaveSeat | undefined,
  make: (block: Block) => Promise<Own>,
): Promise<Mosaic<Buffer, Own>> {
  const [tiles, home] = [tilesFor(backend, plan, seat), seat?.index ?? 0];
  const made = await Promise.allSettled(tiles.blocks.filter((_, i) => tiles.homes[i] === home).map(make));
  const parts = made.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []));
  const failure = made.find((outcome) => outcome.status === 'rejected');
  if (!failure) return new Mosaic(plan, tiles, parts, home);
  for (const part of parts) part.dispose();
  throw failure.reason;
}

/** Whether the parts that were made for one plan serve another. */
export const serves = (
  backend: Backend,
  { tiles }: { tiles: Tiles },
  seat: WaveSeat | undefined,
  before: WavePlan,
  after: WavePlan,
): boolean =>
  isDeepStrictEqual([before.scheme, before.sealed], [after.scheme, after.sealed]) &&
  methodOf(after).serves(before, after) &&
  isDeepStrictEqual(tiles, tilesFor(backend, after, seat));
