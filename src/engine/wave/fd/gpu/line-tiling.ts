/** How a 1D grid is shared among workgroups, and how the invocations of a workgroup pass values to each other. */
import { range } from '../../../../core/range';
import { fold, type GridAxis } from '../../../../core/wave/grid/grid';
import { VECTOR } from '../../../../core/wave/math/floats';
import type { FdLayout } from '../layout';
import { wantsPasses } from './passes';

/** Every WebGPU device allows these two limits. */
const MAX_GROUP_SIZE = 256;
const WORKGROUP_VALUES = 4096;
/** More vectors than this would not stay in an invocation's registers. */
const MAX_OWN = 8;
/** The fastest tile on an H100: a subgroup for each of a multiprocessor's four schedulers. */
const TILE = { groupSize: 128, own: 2 };
/**
 * The halo widths to try, in invocations and deepest first. A deep halo saves dispatches, and is free while most of the
 * GPU is idle.
 */
const HALOS = [60, 56, 48, 32];
const THIN_HALO = 16;
const IDLE_GROUPS = 32;

/** The index of a cell's pressure in workgroup memory, and the sign with which it is read. */
type PassedValue = [place: number, sign: number];

interface TileCut {
  groupSize: number;
  /** The vectors of one invocation. */
  own: number;
  /** The invocations that the grid needs without overlap, and the invocations of the halo at each cut end of a tile. */
  invocations: number;
  halo: number;
  tiles: number;
}

export interface LineTiling extends TileCut {
  /** The most steps of a pass. */
  depth: number;
  /** The indices of its own values that each invocation writes to workgroup memory. */
  passed: number[];
  /** For each invocation of the first tile, of any other and of the last: the values before its own, then those after. */
  halos: PassedValue[][];
  /** The last invocation's own values that lie in the margin. */
  overhang: { value: number; source: PassedValue }[];
}

function withHalos(cut: TileCut, axis: GridAxis, margin: number): LineTiling {
  const { groupSize, own, invocations, halo, tiles } = cut;
  const length = VECTOR * own;
  const passed: number[] = [];
  const sourceOf = (start: number, wanted: number): PassedValue => {
    const { cell, sign } = fold(axis, wanted);
    const local = Math.floor(cell / length) - start;
    // At order 2, only a soft side's own fixed node would read its image.
    if (sign === 0 || (sign < 0 && margin === 1) || local < 0 || local >= groupSize) return [0, 0];
    if (!passed.includes(cell % length)) passed.push(cell % length);
    return [passed.indexOf(cell % length) * groupSize + local, sign];
  };
  const last = invocations - groupSize;
  const halos = (tiles > 1 ? [0, groupSize - 2 * halo, last] : [0]).flatMap((start) =>
    range(groupSize, start * length, length).map((first) =>
      [...range(margin, first - margin), ...range(margin, first + length)].map((cell): PassedValue =>
        cell < axis.cells + margin ? sourceOf(start, cell) : [0, 0],
      ),
    ),
  );
  const overhang = range(Math.min(margin, invocations * length - axis.cells), axis.cells).map((cell) => ({
    value: cell % length,
    source: sourceOf(last, cell),
  }));
  if (passed.length === 0) passed.push(0);
  return { ...cut, depth: tiles > 1 ? Math.floor((halo * length) / margin) : Infinity, passed, halos, overhang };
}

function tiled(cells: number, halo: number): TileCut {
  const invocations = Math.ceil(cells / VECTOR / TILE.own);
  const tiles = 1 + Math.ceil((invocations - TILE.groupSize) / (TILE.groupSize - 2 * halo));
  return { ...TILE, invocations, halo, tiles };
}

/**
 * Returns undefined unless the grid is 1D, and for a long periodic one. A block of a cut grid reads zeros beyond its
 * cut ends, which its deeper halo allows for.
 */
export function lineTilingOf(layout: FdLayout, members: number, software: boolean): LineTiling | undefined {
  const { axis: whole, count, cutEnds, margin } = layout.dims[2];
  const longest = MAX_OWN * MAX_GROUP_SIZE * VECTOR;
  if (layout.outer !== 2 || !whole || (whole.low === 'periodic' && whole.cells > longest)) return undefined;
  const [low, high] = [whole.low, whole.high].map((side, end) => (cutEnds[end] ? 'absorbing' : side));
  const axis = { ...whole, low, high, cells: count };

  const own = Math.ceil(count / VECTOR / MAX_GROUP_SIZE);
  const groupSize = Math.ceil(count / VECTOR / own);
  const single =
    count <= longest && withHalos({ groupSize, own, invocations: groupSize, halo: 0, tiles: 1 }, axis, margin);
  const fitting = single && 2 * single.passed.length * groupSize <= WORKGROUP_VALUES ? single : undefined;
  if (low === 'periodic' || count <= TILE.groupSize * TILE.own * VECTOR) return fitting;
  const deep = HALOS.map((halo) => tiled(count, halo)).find(({ tiles }) => members * tiles <= IDLE_GROUPS);
  if (fitting && !wantsPasses(!software && deep !== undefined)) return fitting;
  return withHalos(deep ?? tiled(count, THIN_HALO), axis, margin);
}
