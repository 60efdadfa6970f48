/** A block's arrays, as the solvers and the readers of fields see them. */
import { wholeBox } from '../../../core/wave/grid/boxes';
import type { Grid } from '../../../core/wave/grid/grid';
import { dot } from '../../../core/wave/math/vectors';
import type { Hyperslab } from '../method/hyperslab';
import type { GridBlock } from '../method/block';
import type { CellArray, PlacedBuffer } from '../method/method';
import type { Addressing } from '../method/weight-tables';
import { fieldsIn, openCells, type BufferName, type FdLayout } from './layout';

export function cellArraysOf<Buffer>(
  grid: Grid,
  layout: FdLayout,
  locate: (buffer: BufferName) => PlacedBuffer<Buffer>,
): CellArray<Buffer>[] {
  const { dims, arrays } = layout;
  const roles = new Map(fieldsIn(layout).map(({ name, role }) => [name, role === 'links' ? 'medium' : role]));
  return Object.entries(arrays).flatMap(([name, array]) => {
    const role = roles.get(name) ?? (array.buffer === 'state' ? 'state' : undefined);
    if (!role || role === 'uniform') return [];
    const { buffer, start, step } = locate(array.buffer);
    const along = grid.axes.map((_, axis) => array.steps[dims.findIndex(({ index }) => index === axis)]);
    const cells = { name, role, components: 1, buffer, origin: start + array.origin, steps: [step, 0, ...along] };
    if (array.layersOf === undefined) return [cells];
    const { index = 0, open } = dims[array.layersOf];
    const [from, to] = openCells(grid.axes[index], array.layersOf);
    const gap = (open[1] - open[0]) * array.steps[array.layersOf];
    return [
      { ...cells, region: wholeBox(grid).with(index, [0, from]) },
      { ...cells, region: wholeBox(grid).with(index, [to, grid.axes[index].cells]), origin: cells.origin - gap },
    ];
  });
}

/** One axis of a hyperslab within a block: entry i is own cell `(first + i·stride) % period - offset`, if that is below `limit`. */
export type FdSelection = Record<'count' | 'first' | 'stride' | 'period' | 'offset' | 'limit' | 'step', number>;

/**
 * The selections along the members and then three axes, with the last fastest. `origin` is the first own cell in the
 * field's buffer.
 */
export function selectionsOf(
  { field, lattice, firstMember, members }: Hyperslab,
  { arrays, dims, lengths }: FdLayout,
  block: GridBlock,
): { buffer: BufferName; origin: number; selections: FdSelection[] } {
  const { buffer, steps, origin } = arrays[field === 'rms' ? 'meanSquare' : field];
  const single = { count: 1, first: 0, stride: 1, period: 2 ** 30, offset: 0, limit: 1, step: 0 };
  const axes = lattice.count.map((count, axis): FdSelection => {
    const dim = dims.findIndex(({ index }) => index === axis);
    const { before = 0, cells = 1 } = dims[dim].axis ?? {};
    const [from, to] = block.own[axis];
    const first = lattice.first[axis] + before;
    const stride = lattice.stride[axis];
    return { count, first, stride, period: cells, offset: from, limit: to - from, step: steps[dim] };
  });
  const acrossMembers = {
    ...single,
    count: members,
    first: firstMember,
    offset: block.firstMember,
    limit: block.members,
    step: lengths[buffer],
  };
  return {
    buffer,
    origin: axes.reduce((sum, { offset, step }, axis) => sum + (offset - block.held[axis][0]) * step, origin),
    selections: [acrossMembers, ...[single, single, ...axes].slice(-3)],
  };
}

/** Addresses count from a member's first cell. A key is a member and a cell along the outer dimension. */
export function addressingOf({ axes }: Grid, { dims, outer, arrays }: FdLayout): Addressing {
  const steps = axes.map((_, axis) => arrays.pressure.steps[dims.findIndex(({ index }) => index === axis)]);
  return {
    keyOf: (member, place) => member * dims[outer].count + place[dims[outer].index ?? 0],
    addressOf: (_, place) => dot(place, steps),
    nodeStep: 0,
  };
}
