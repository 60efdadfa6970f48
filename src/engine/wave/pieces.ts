/** Cuts a state into pieces of a bounded size, so that a checkpoint never holds a large grid twice. */
import { volumeOf } from '../../core/wave/boxes';
import type { Part } from './method';
import { patchesOf, type Patch } from './state';
import type { Strip } from './strips';

const PIECE_LENGTH = 2 ** 21;

interface Located<Buffer> {
  patch: Omit<Patch, 'values'>;
  strip: Strip<Buffer>;
}

const lengthOf = ({ patch }: Located<unknown>): number => patch.lanes * patch.components * volumeOf(patch.box);

/** Halves the lanes, or else the slowest axis that can be. */
function cut<Buffer>(whole: Located<Buffer>): Located<Buffer>[] {
  const { patch, strip } = whole;
  const along = strip.counts.findIndex((count, i) => i !== 1 && count > 1);
  if (lengthOf(whole) <= PIECE_LENGTH || along < 0) return [whole];
  const part = (skipped: number, count: number): Located<Buffer> => {
    const first = (along === 0 ? patch.firstLane : patch.box[along - 2][0]) + skipped;
    const own =
      along === 0 ? { firstLane: first, lanes: count } : { box: patch.box.with(along - 2, [first, first + count]) };
    const offset = strip.offset + skipped * strip.steps[along];
    return { patch: { ...patch, ...own }, strip: { ...strip, offset, counts: strip.counts.with(along, count) } };
  };
  const half = strip.counts[along] >> 1;
  return [...cut(part(0, half)), ...cut(part(half, strip.counts[along] - half))];
}

/** What `WaveSolver.save` is to give. A piece past the last has nothing. */
export function toSave<Buffer>(
  parts: Part<Buffer>[],
  tick: number,
  only?: string[],
  piece?: number,
): Located<Buffer>[] {
  const all = parts.flatMap((part) => patchesOf(part, tick, only));
  if (piece === undefined) return all;
  let [index, length] = [0, 0];
  return all.flatMap(cut).filter((each) => {
    if (length > 0 && length + lengthOf(each) > PIECE_LENGTH) [index, length] = [index + 1, 0];
    length += lengthOf(each);
    return index === piece;
  });
}
