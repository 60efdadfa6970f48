/** A run's state, in a form that depends on neither its blocks nor its devices. */
import { sizesOf, volumeOf, wholeBox, type CellBox } from '../../../core/wave/grid/boxes';
import { floats, type Floats } from '../../../core/wave/math/floats';
import type { WavePlan } from '../../../core/wave/plan';
import type { BlockSolver, CellArray } from '../method/method';
import { clipped, keyOf } from './decomposition';
import { copyAll, denseSteps, stripOf, type Copy, type Strip } from './strips';

/** One array's values for some lanes and cells: by lane, then component, then cell. */
export interface StatePatch extends Pick<CellArray<unknown>, 'name' | 'region' | 'components'> {
  box: CellBox;
  firstMember: number;
  members: number;
  values: Floats;
}

export interface WaveState {
  step: number;
  patches: StatePatch[];
}

interface Located<Buffer> {
  patch: Omit<StatePatch, 'values'>;
  strip: Strip<Buffer>;
}

/** Each array's own cells in a part. `only` names the arrays, which may be of the medium too. */
function patchesOf<Buffer>(solver: BlockSolver<Buffer>, tick: number, only?: string[]): Located<Buffer>[] {
  const { own, held, firstMember, members } = solver.block;
  return solver.arrays(tick).flatMap((array) => {
    const { name, role, region, components } = array;
    const box = (only?.includes(name) ?? role !== 'medium') ? clipped(own, array) : undefined;
    if (!box) return [];
    return [
      {
        patch: { name, region, components, box, firstMember, members },
        strip: stripOf(array, held, box, [0, members]),
      },
    ];
  });
}

/** Some of a patch's cells and lanes. */
function stripIn(patch: StatePatch, box: CellBox, firstMember: number, members: number): Strip<Floats> {
  const { values: buffer, components } = patch;
  const steps = denseSteps([patch.members, components, ...sizesOf(patch.box)]);
  return stripOf({ buffer, origin: 0, components, steps }, patch.box, box, [firstMember - patch.firstMember, members]);
}

/** An array of one value a cell, for the whole grid and every lane. */
export function wholePatch(plan: WavePlan, { patches }: WaveState, name: string): StatePatch {
  const pieces = patches.filter((patch) => patch.name === name);
  if (pieces.length === 1) return pieces[0];
  const [box, members] = [wholeBox(plan.grid), plan.members.length];
  const whole = { name, components: 1, box, firstMember: 0, members, values: floats(plan, members * volumeOf(box)) };
  const within = (patch: StatePatch, piece: StatePatch): Strip<Floats> =>
    stripIn(patch, piece.box, piece.firstMember, piece.members);
  copyAll(pieces.map((piece) => ({ from: within(piece, piece), to: within(whole, piece) })));
  return whole;
}

/** What a part takes from a state into its own cells. An array that the state lacks stays as it is. */
export function restoring<Buffer>(
  solver: BlockSolver<Buffer>,
  tick: number,
  { patches }: WaveState,
): Copy<Floats, Buffer>[] {
  const { block } = solver;
  const arrays = new Map(solver.arrays(tick).map((array) => [keyOf(array), array]));
  return patches.flatMap((patch) => {
    const [array, box] = [arrays.get(keyOf(patch)), clipped(block.own, { region: patch.box })];
    const first = Math.max(patch.firstMember, block.firstMember);
    const members = Math.min(patch.firstMember + patch.members, block.firstMember + block.members) - first;
    if (!array || array.role === 'medium' || !box || members <= 0) return [];
    const to = stripOf(array, block.held, box, [first - block.firstMember, members]);
    return [{ from: stripIn(patch, box, first, members), to }];
  });
}

/** A checkpoint takes a state in pieces of this many values, so that it never holds a large grid twice. */
const PIECE_LENGTH = 2 ** 21;

const lengthOf = ({ patch }: Located<unknown>): number => patch.members * patch.components * volumeOf(patch.box);

/** Halves the lanes, or else the slowest axis that can be. */
function cut<Buffer>(whole: Located<Buffer>): Located<Buffer>[] {
  const { patch, strip } = whole;
  const along = strip.counts.findIndex((count, i) => i !== 1 && count > 1);
  if (lengthOf(whole) <= PIECE_LENGTH || along < 0) return [whole];
  const section = (skipped: number, count: number): Located<Buffer> => {
    const first = (along === 0 ? patch.firstMember : patch.box[along - 2][0]) + skipped;
    const own =
      along === 0 ? { firstMember: first, members: count } : { box: patch.box.with(along - 2, [first, first + count]) };
    const offset = strip.offset + skipped * strip.steps[along];
    return { patch: { ...patch, ...own }, strip: { ...strip, offset, counts: strip.counts.with(along, count) } };
  };
  const half = strip.counts[along] >> 1;
  return [...cut(section(0, half)), ...cut(section(half, strip.counts[along] - half))];
}

/** What `WaveSolver.save` is to give. A piece past the last has nothing. */
export function toSave<Buffer>(
  solvers: BlockSolver<Buffer>[],
  tick: number,
  only?: string[],
  piece?: number,
): Located<Buffer>[] {
  const all = solvers.flatMap((solver) => patchesOf(solver, tick, only));
  if (piece === undefined) return all;
  let [index, length] = [0, 0];
  return all.flatMap(cut).filter((each) => {
    if (length > 0 && length + lengthOf(each) > PIECE_LENGTH) [index, length] = [index + 1, 0];
    length += lengthOf(each);
    return index === piece;
  });
}
