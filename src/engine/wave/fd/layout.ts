/** Where the arrays of a block of cells lie in memory. Both back ends use the same layout. */
import { range, roundUp } from '../../../core/range';
import { wholeBox, type CellRange } from '../../../core/wave/grid/boxes';
import type { Grid, GridAxis } from '../../../core/wave/grid/grid';
import { VECTOR } from '../../../core/wave/math/floats';
import { fieldsOf, type FieldRole, type SchemeField } from '../../../core/wave/scheme/fields';
import type { Scheme } from '../../../core/wave/scheme/scheme';
import { cutEndsOf, type GridBlock } from '../method/block';

/** The values in a GPU's cache line. */
export const LINE_VALUES = 32;
/** An axis shorter than this makes poor rows, and poor tiles. */
const SHORT_AXIS = 32;
/** Rows are not tiled, so the axes are not reordered to put an axis longer than this along them. */
const LONG_ROW = 2 ** 18;

export type BufferName = 'pressure' | 'state' | 'medium';

const BUFFERS = { field: 'pressure', state: 'state', map: 'state', medium: 'medium', links: 'medium' } as const;

/** One array. Cell (i, j, k) lies at `origin + i·steps[0] + j·steps[1] + k·steps[2]` within a member's buffer. */
export interface FdArray {
  buffer: BufferName;
  start: number;
  length: number;
  origin: number;
  steps: number[];
  /** If this is set, the array holds only the PMLs of that dimension, and leaves out the cells between them. */
  layersOf?: number;
}

/** A dimension of memory: the slowest (planes), the middle (rows) or the fastest (along a row). */
export interface FdDim {
  /**
   * The index of the grid's axis that lies along it, and that axis. A grid of under three axes has dimensions of one
   * cell without these.
   */
  index?: number;
  axis?: GridAxis;
  /** The cells that the block holds. */
  first: number;
  count: number;
  /** Whether another block lies beyond each end. */
  cutEnds: [boolean, boolean];
  /** The ghost cells on each side, which mirror the boundary or copy a neighbouring block. */
  margin: number;
  /** The block's cells from `open[0]` up to `open[1]` are in no PML. Both are whole vectors along a row. */
  open: [number, number];
  /** `count`, rounded up to whole vectors along a row. */
  extent: number;
}

export interface FdLayout {
  scheme: Scheme;
  dims: FdDim[];
  /** The slowest dimension that the grid has. The CPU's tiles lie across it. */
  outer: number;
  arrays: Record<string, FdArray>;
  /** The lengths of one member's buffers. */
  lengths: Record<BufferName, number>;
}

export const LAYER_STATE = ['low', 'part', 'high'] as const;

/** The grid's axis for each dimension. The axes keep their order unless the grid is thin. */
function orderOf({ axes }: Grid): (number | undefined)[] {
  const indices = range(axes.length);
  const longest = indices.reduce((best, i) => (axes[i].cells >= axes[best].cells ? i : best));
  const fastest =
    axes[axes.length - 1].cells < SHORT_AXIS && axes[longest].cells <= LONG_ROW ? longest : axes.length - 1;
  const others = indices.filter((i) => i !== fastest);
  if (others.length > 1 && axes[others[0]].cells < Math.min(SHORT_AXIS, axes[others[1]].cells)) others.reverse();
  return [others.at(0), others.at(1), fastest];
}

export const rowAxisOf = (grid: Grid): number | undefined => orderOf(grid)[2];

const unitOf = (dim: number): number => (dim === 2 ? VECTOR : 1);

/** The cells of an axis that are stepped without the PML's equations. */
export function openCells({ before, after, cells }: GridAxis, dim: number): CellRange {
  const unit = unitOf(dim);
  const from = roundUp(before, unit);
  return [from, Math.max(after > 0 ? unit * Math.floor((cells - after) / unit) : cells, from)];
}

function dimOf(axis: GridAxis, [first, end]: CellRange, dim: number, margin: number): Omit<FdDim, 'cutEnds'> {
  const extent = roundUp(end - first, unitOf(dim));
  const [from, to] = openCells(axis, dim).map((cell) => Math.min(Math.max(cell - first, 0), extent));
  const open: CellRange = [axis.before > 0 ? from : 0, axis.after > 0 ? to : extent];
  return { axis, first, count: end - first, margin, extent, open };
}

export const layerCells = ({ open, extent }: FdDim): number => extent - (open[1] - open[0]);

/** Whether a block has no halo, through which a wave could enter. */
export const isWhole = ({ dims }: FdLayout): boolean => dims.every(({ cutEnds }) => !cutEnds.includes(true));

/** The scheme's fields that have any of these roles. */
export const fieldsIn = ({ scheme, dims }: FdLayout, ...roles: FieldRole[]): SchemeField[] =>
  fieldsOf(scheme, dims.filter(({ axis }) => axis).length, ...roles);

/** A key that is equal for layouts that compile to the same code, wherever in the grid they lie. */
export const codeKeyOf = ({ dims, ...rest }: FdLayout, variant: unknown): string =>
  JSON.stringify([rest, dims.map(({ index, count, open }) => [index, count, open]), variant]);

/** With `homogeneous`, the layout has the array that gpu/homogeneous.ts describes. */
export function layoutOf(
  grid: Grid,
  scheme: Scheme,
  block: Pick<GridBlock, 'own' | 'held'> = { own: wholeBox(grid), held: wholeBox(grid) },
  homogeneous = false,
): FdLayout {
  const cutEnds = cutEndsOf(grid, block);
  const order = orderOf(grid);
  const outer = order.findIndex((index) => index !== undefined);
  const dims = order.map((index, dim): FdDim => {
    if (index === undefined) return { first: 0, count: 1, cutEnds: [false, false], margin: 0, extent: 1, open: [0, 1] };
    return { index, cutEnds: cutEnds[index], ...dimOf(grid.axes[index], block.held[index], dim, scheme.order / 2) };
  });

  const [planes, rows, row] = dims;
  // Rows begin on a cache sector, and long ones on a cache line. A row's left margin ends the row before it.
  const alignment = row.extent >= 256 ? LINE_VALUES : 8;
  const pitch = roundUp(VECTOR + row.extent + row.margin, alignment);
  const steps = [pitch * (rows.count + 2 * rows.margin), pitch, 1];
  const layout: FdLayout = { scheme, dims, outer, arrays: {}, lengths: { pressure: 0, state: 0, medium: 0 } };
  const add = (
    buffer: BufferName,
    name: string,
    length: number,
    array: Omit<FdArray, 'buffer' | 'start' | 'length'>,
  ): void => {
    const start = layout.lengths[buffer];
    layout.arrays[name] = { ...array, buffer, start, length, origin: start + array.origin };
    layout.lengths[buffer] += roundUp(length, alignment);
  };
  const whole = (buffer: BufferName, name: string): void =>
    add(buffer, name, alignment + steps[0] * (planes.count + 2 * planes.margin), {
      steps,
      origin: alignment + planes.margin * steps[0] + rows.margin * pitch,
    });

  // The first array of each buffer has the same origin.
  for (const { name, role } of fieldsOf(scheme, grid.axes.length)) {
    if (role === 'uniform') add('medium', name, VECTOR, { origin: 0, steps: [0, 0, 0] });
    else whole(BUFFERS[role], name);
    if (homogeneous && name === 'stiffness')
      add('medium', 'homogeneous', Math.ceil(layout.lengths.medium / LINE_VALUES), { origin: 0, steps: [0, 0, 0] });
  }
  if (dims.some((dim) => layerCells(dim) > 0)) add('medium', 'lag', VECTOR, { origin: 0, steps: [0, 0, 0] });
  dims.forEach((dim, s) => {
    if (layerCells(dim) === 0) return;
    const [a, b, c] = dims.map((other) => (other === dim ? layerCells(dim) : other.extent));
    // A value that a whole row shares is stored as a vector, so that every load is a vector load.
    const step = s === 2 ? 1 : VECTOR;
    for (const name of LAYER_STATE) {
      add('state', `${name}${s}`, a * b * c, { origin: 0, steps: [b * c, c, 1], layersOf: s });
      add('medium', `${name}Absorption${s}`, step * dim.extent, { origin: 0, steps: [0, 0, 0].with(s, step) });
    }
  });
  return layout;
}
