/** A run's state, in a form that depends on neither its blocks nor its devices. */
import { sizesOf, volumeOf, wholeBox, type Box } from '../../core/wave/boxes';
import type { WavePlan } from '../../core/wave/plan';
import { floats, type Floats } from './floats';
import type { CellArray, Part } from './method';
import { clipped, keyOf } from './mosaic';
import { copyAll, denseSteps, stripOf, type Copy, type Strip } from './strips';

/** One array's values for some lanes and cells: by lane, then component, then cell. */
export interface Patch extends Pick<CellArray<unknown>, 'name' | 'region' | 'components'> {
  box: Box;
  firstLane: number;
  lanes: number;
  values: Floats;
}

export interface WaveState {
  step: number;
  patches: Patch[];
}

/** Each array's own cells in a part. `only` names the arrays, which may be of the medium too. */
export function patchesOf<Buffer>(
  part: Part<Buffer>,
  tick: number,
  only?: string[],
): { patch: Omit<Patch, 'values'>; strip: Strip<Buffer> }[] {
  const { own, held, firstLane, lanes } = part.block;
  return part.arrays(tick).flatMap((array) => {
    const { name, role, region, components } = array;
    const box = (only?.includes(name) ?? role !== 'medium') ? clipped(own, array) : undefined;
    if (!box) return [];
    return [
      { patch: { name, region, components, box, firstLane, lanes }, strip: stripOf(array, held, box, [0, lanes]) },
    ];
  });
}

/** Some of a patch's cells and lanes. */
function stripIn(patch: Patch, box: Box, firstLane: number, lanes: number): Strip<Floats> {
  const { values: buffer, components } = patch;
  const steps = denseSteps([patch.lanes, components, ...sizesOf(patch.box)]);
  return stripOf({ buffer, origin: 0, components, steps }, patch.box, box, [firstLane - patch.firstLane, lanes]);
}

/** An array of one value a cell, for the whole grid and every lane. */
export function wholePatch(plan: WavePlan, { patches }: WaveState, name: string): Patch {
  const pieces = patches.filter((patch) => patch.name === name);
  if (pieces.length === 1) return pieces[0];
  const [box, lanes] = [wholeBox(plan.grid), plan.lanes.length];
  const whole = { name, components: 1, box, firstLane: 0, lanes, values: floats(plan, lanes * volumeOf(box)) };
  const within = (patch: Patch, piece: Patch): Strip<Floats> => stripIn(patch, piece.box, piece.firstLane, piece.lanes);
  copyAll(pieces.map((piece) => ({ from: within(piece, piece), to: within(whole, piece) })));
  return whole;
}

/** What a part takes from a state into its own cells. An array that the state lacks stays as it is. */
export function restoring<Buffer>(part: Part<Buffer>, tick: number, { patches }: WaveState): Copy<Floats, Buffer>[] {
  const { block } = part;
  const arrays = new Map(part.arrays(tick).map((array) => [keyOf(array), array]));
  return patches.flatMap((patch) => {
    const [array, box] = [arrays.get(keyOf(patch)), clipped(block.own, { region: patch.box })];
    const first = Math.max(patch.firstLane, block.firstLane);
    const lanes = Math.min(patch.firstLane + patch.lanes, block.firstLane + block.lanes) - first;
    if (!array || array.role === 'medium' || !box || lanes <= 0) return [];
    const to = stripOf(array, block.held, box, [first - block.firstLane, lanes]);
    return [{ from: stripIn(patch, box, first, lanes), to }];
  });
}
