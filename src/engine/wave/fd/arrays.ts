/** A block's sheets, as the solvers and the readers of fields see them. */
import type { WaveField } from '../../../core/wave/live';
import { wholeBox } from '../../../core/wave/boxes';
import type { Grid } from '../../../core/wave/grid';
import type { Excerpt } from '../batch';
import type { Block, CellArray } from '../method';
import { fieldsIn, openCells, type BufferName, type Layout } from './layout';

export const SHEET_OF_FIELD: Record<WaveField, string> = { pressure: 'pressure', peak: 'peak', rms: 'meanSquare' };

/** Where a buffer's first lane begins, and how far apart its lanes are, in values. */
export interface Placement {
  start: number;
  step: number;
}

export function arraysOf<Buffer>(
  grid: Grid,
  layout: Layout,
  locate: (buffer: BufferName) => Placement & { buffer: Buffer },
): CellArray<Buffer>[] {
  const { spans, sheets } = layout;
  const roles = new Map(fieldsIn(layout).map(({ name, role }) => [name, role === 'links' ? 'medium' : role]));
  return Object.entries(sheets).flatMap(([name, sheet]) => {
    const role = roles.get(name) ?? (sheet.buffer === 'state' ? 'state' : undefined);
    if (!role || role === 'uniform') return [];
    const { buffer, start, step } = locate(sheet.buffer);
    const along = grid.axes.map((_, axis) => sheet.steps[spans.findIndex(({ index }) => index === axis)]);
    const array = { name, role, components: 1, buffer, origin: start + sheet.origin, steps: [step, 0, ...along] };
    if (sheet.layersOf === undefined) return [array];
    const { index = 0, open } = spans[sheet.layersOf];
    const [from, to] = openCells(grid.axes[index], sheet.layersOf);
    const gap = (open[1] - open[0]) * sheet.steps[sheet.layersOf];
    return [
      { ...array, region: wholeBox(grid).with(index, [0, from]) },
      { ...array, region: wholeBox(grid).with(index, [to, grid.axes[index].cells]), origin: array.origin - gap },
    ];
  });
}

/** One axis of an excerpt within a block: entry i is own cell `(first + i·stride) % period - offset`, if that is below `limit`. */
export type Walk = Record<'count' | 'first' | 'stride' | 'period' | 'offset' | 'limit' | 'step', number>;

/** The lanes, then three axes with the last fastest. `origin` is that of the first own cell in the field's buffer. */
export function walksOf(
  { field, lattice, firstLane, lanes }: Excerpt,
  { sheets, spans, lengths }: Layout,
  block: Block,
): { buffer: BufferName; origin: number; walks: Walk[] } {
  const { buffer, steps, origin } = sheets[SHEET_OF_FIELD[field]];
  const still = { count: 1, first: 0, stride: 1, period: 2 ** 30, offset: 0, limit: 1, step: 0 };
  const axes = lattice.count.map((count, axis): Walk => {
    const span = spans.findIndex(({ index }) => index === axis);
    const { before = 0, cells = 1 } = spans[span].axis ?? {};
    const [from, to] = block.own[axis];
    const [first, stride] = [lattice.first[axis] + before, lattice.stride[axis]];
    return { count, first, stride, period: cells, offset: from, limit: to - from, step: steps[span] };
  });
  const acrossLanes = {
    ...still,
    count: lanes,
    first: firstLane,
    offset: block.firstLane,
    limit: block.lanes,
    step: lengths[buffer],
  };
  return {
    buffer,
    origin: axes.reduce((sum, { offset, step }, axis) => sum + (offset - block.held[axis][0]) * step, origin),
    walks: [acrossLanes, ...[still, still, ...axes].slice(-3)],
  };
}
