/** A block of the grid, and where the cells of sources and probes lie within it. */
import { eachCombination } from '../../../core/range';
import { shiftsOf, sizesOf, type CellBox } from '../../../core/wave/grid/boxes';
import type { Grid } from '../../../core/wave/grid/grid';
import type { CellWeights } from '../../../core/wave/grid/weights';
import type { WaveMember, WavePlan } from '../../../core/wave/plan';

/** One macrocell for a range of members, with buffers of its own. */
export interface GridBlock {
  /** The cells that the block owns, and gives the results of. */
  own: CellBox;
  /**
   * The owned cells and the halo of neighbours' cells around them. Beyond an end that is not a side of the grid lies a
   * margin of `stencilRadiusOf` ghost cells, which the solver fills. An axis that the block owns from end to end is not
   * cut.
   */
  held: CellBox;
  firstMember: number;
  members: number;
}

export const membersOf = ({ members }: WavePlan, block: GridBlock): WaveMember[] =>
  members.slice(block.firstMember, block.firstMember + block.members);

export const isCut = ({ axes }: Grid, own: CellBox, axis: number): boolean =>
  own[axis][1] - own[axis][0] < axes[axis].cells;

/** For each axis, whether another block lies beyond the low and the high end of the held cells. */
export const cutEndsOf = (grid: Grid, { own, held }: Pick<GridBlock, 'own' | 'held'>): [boolean, boolean][] =>
  grid.axes.map(({ low, cells }, axis) => {
    const ring = low === 'periodic' && isCut(grid, own, axis);
    return [ring || held[axis][0] > 0, ring || held[axis][1] < cells];
  });

function placeOf({ axes }: Grid, cell: number): number[] {
  const place = axes.map(() => 0);
  for (let axis = axes.length - 1, rest = cell; axis >= 0; rest = Math.floor(rest / axes[axis--].cells))
    place[axis] = rest % axes[axis].cells;
  return place;
}

/** A cell's indices, shifted by whole periods to lie nearest to `anchor`. */
export function placeNear(grid: Grid, cell: number, anchor: number[]): number[] {
  return placeOf(grid, cell).map((at, axis) => {
    const { low, cells } = grid.axes[axis];
    return low === 'periodic' ? at - cells * Math.round((at - anchor[axis]) / cells) : at;
  });
}

/**
 * The cell with the largest weight in a probe's position. The block that owns it takes the whole sample, so that cuts
 * do not change the sum.
 */
export function anchorOf(grid: Grid, { cells, weights }: CellWeights): number[] {
  const heaviest = weights.reduce((best, weight, i) => (Math.abs(weight) > Math.abs(weights[best]) ? i : best), 0);
  return placeOf(grid, cells[heaviest]);
}

export const contains = (box: CellBox, place: number[]): boolean =>
  box.every(([from, to], axis) => place[axis] >= from && place[axis] < to);

/** One position of a probe. `places` has each weight's cell, counted from the block's first held one. */
export interface ProbePosition {
  /** The member's index within the block. */
  member: number;
  /** The position's index among those of all the plan's members. */
  index: number;
  cellWeights: CellWeights;
  places: number[][];
}

export function* positionsOf({ grid, members }: WavePlan, block: GridBlock): Generator<ProbePosition> {
  const { own, held, firstMember } = block;
  const cut = own.map((_, axis) => isCut(grid, own, axis));
  for (let member = 0; member < block.members; member++) {
    const { positions } = members[firstMember + member];
    for (const [position, cellWeights] of positions.entries()) {
      const anchor = anchorOf(grid, cellWeights);
      if (cellWeights.cells.length === 0 || !contains(own, anchor)) continue;
      const centre = anchor.map((at, axis) => (cut[axis] ? at : (grid.axes[axis].cells - 1) / 2));
      const places = cellWeights.cells.map((cell) =>
        placeNear(grid, cell, centre).map((at, axis) => at - held[axis][0]),
      );
      yield { member, index: (firstMember + member) * positions.length + position, cellWeights, places };
    }
  }
}

/**
 * Returns a function that lists the places at which a block holds a cell, counted from its first. A periodic axis may
 * give more than one.
 */
export function imagesOf(grid: Grid, { held }: GridBlock): (cell: number) => number[][] {
  const shifts = grid.axes.map((axis, a) => shiftsOf(axis, held[a]));
  const sizes = sizesOf(held);
  // A large source has a million cells, so the usual case makes no lists.
  if (grid.axes.every(({ low }) => low !== 'periodic')) {
    return (cell) => {
      const place = placeOf(grid, cell);
      for (let axis = 0; axis < place.length; axis++) {
        place[axis] -= held[axis][0];
        if (place[axis] < 0 || place[axis] >= sizes[axis]) return [];
      }
      return [place];
    };
  }
  return (cell) => {
    const images: number[][] = [];
    const along = placeOf(grid, cell).map((at, axis) =>
      shifts[axis].map((shift) => at + shift - held[axis][0]).filter((local) => local >= 0 && local < sizes[axis]),
    );
    eachCombination(along, (place) => images.push([...place]));
    return images;
  };
}
