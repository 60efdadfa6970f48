/** A run's state, in a form that depends on neither its blocks nor its devices. */
import { sizesOf, volumeOf, wholeBox, type CellBox } from '../../../core/wave/grid/boxes';
import { floats, type Floats } from '../../../core/wave/math/floats';
import { denseStrides } from '../../../core/wave/math/strides';
import type { WavePlan } from '../../../core/wave/plan';
import type { BlockSolver, CellArray } from '../method/method';
import { clipped, keyOf } from './decomposition';
import { copyAll, viewOf, type Copy, type StridedView } from './strided-views';

/** One array's values for some members and cells: by member, then component, then cell. */
export interface StatePatch extends Pick<CellArray<unknown>, 'name' | 'region' | 'components'> {
  box: CellBox;
  /** The first member and the count of members, under the keys that checkpoints store. */
  firstLane: number;
  lanes: number;
  values: Floats;
}

export interface WaveState {
  step: number;
  patches: StatePatch[];
}

interface Located<Buffer> {
  patch: Omit<StatePatch, 'values'>;
  view: StridedView<Buffer>;
}

/** Locates a block's own cells in each of its arrays. `only` names the arrays, which may be of the medium too. */
function patchesOf<Buffer>(solver: BlockSolver<Buffer>, substep: number, only?: string[]): Located<Buffer>[] {
  const { own, held, firstMember, members } = solver.block;
  return solver.arrays(substep).flatMap((array) => {
    const { name, role, region, components } = array;
    const box = (only?.includes(name) ?? role !== 'medium') ? clipped(own, array) : undefined;
    if (!box) return [];
    return [
      {
        patch: { name, region, components, box, firstLane: firstMember, lanes: members },
        view: viewOf(array, held, box, [0, members]),
      },
    ];
  });
}

/** Some of a patch's cells and members. */
function viewIn(patch: StatePatch, box: CellBox, firstMember: number, members: number): StridedView<Floats> {
  const { values: buffer, components } = patch;
  const steps = denseStrides([patch.lanes, components, ...sizesOf(patch.box)]);
  return viewOf({ buffer, origin: 0, components, steps }, patch.box, box, [firstMember - patch.firstLane, members]);
}

/** Joins the patches of an array with one value a cell into one patch, for the whole grid and every member. */
export function wholePatch(plan: WavePlan, { patches }: WaveState, name: string): StatePatch {
  const pieces = patches.filter((patch) => patch.name === name);
  if (pieces.length === 1) return pieces[0];
  const box = wholeBox(plan.grid);
  const members = plan.members.length;
  const whole = {
    name,
    components: 1,
    box,
    firstLane: 0,
    lanes: members,
    values: floats(plan, members * volumeOf(box)),
  };
  const within = (patch: StatePatch, piece: StatePatch): StridedView<Floats> =>
    viewIn(patch, piece.box, piece.firstLane, piece.lanes);
  copyAll(pieces.map((piece) => ({ from: within(piece, piece), to: within(whole, piece) })));
  return whole;
}

/** The copies that restore a block's own cells from a state. An array that the state lacks stays as it is. */
export function restoring<Buffer>(
  solver: BlockSolver<Buffer>,
  substep: number,
  { patches }: WaveState,
): Copy<Floats, Buffer>[] {
  const { block } = solver;
  const arrays = new Map(solver.arrays(substep).map((array) => [keyOf(array), array]));
  return patches.flatMap((patch) => {
    const array = arrays.get(keyOf(patch));
    const box = clipped(block.own, { region: patch.box });
    const first = Math.max(patch.firstLane, block.firstMember);
    const members = Math.min(patch.firstLane + patch.lanes, block.firstMember + block.members) - first;
    if (!array || array.role === 'medium' || !box || members <= 0) return [];
    const to = viewOf(array, block.held, box, [first - block.firstMember, members]);
    return [{ from: viewIn(patch, box, first, members), to }];
  });
}

/** A checkpoint takes a state in pieces of this many values, so that it never holds a large grid twice. */
const PIECE_LENGTH = 2 ** 21;

const lengthOf = ({ patch }: Located<unknown>): number => patch.lanes * patch.components * volumeOf(patch.box);

/** Halves a patch until each piece is short enough: first by members, and then along the slowest axis. */
function cut<Buffer>(whole: Located<Buffer>): Located<Buffer>[] {
  const { patch, view } = whole;
  const along = view.counts.findIndex((count, i) => i !== 1 && count > 1);
  if (lengthOf(whole) <= PIECE_LENGTH || along < 0) return [whole];
  const section = (skipped: number, count: number): Located<Buffer> => {
    const first = (along === 0 ? patch.firstLane : patch.box[along - 2][0]) + skipped;
    const own =
      along === 0 ? { firstLane: first, lanes: count } : { box: patch.box.with(along - 2, [first, first + count]) };
    const offset = view.offset + skipped * view.steps[along];
    return { patch: { ...patch, ...own }, view: { ...view, offset, counts: view.counts.with(along, count) } };
  };
  const half = view.counts[along] >> 1;
  return [...cut(section(0, half)), ...cut(section(half, view.counts[along] - half))];
}

/** Locates the patches that `WaveSolver.save` returns. A piece past the last has none. */
export function toSave<Buffer>(
  solvers: BlockSolver<Buffer>[],
  substep: number,
  only?: string[],
  piece?: number,
): Located<Buffer>[] {
  const all = solvers.flatMap((solver) => patchesOf(solver, substep, only));
  if (piece === undefined) return all;
  let index = 0;
  let length = 0;
  return all.flatMap(cut).filter((each) => {
    if (length > 0 && length + lengthOf(each) > PIECE_LENGTH) {
      index = index + 1;
      length = 0;
    }
    length += lengthOf(each);
    return index === piece;
  });
}
