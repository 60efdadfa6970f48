/** Makes a plan's macrocells into blocks, and says which of them has each source's and probe's cells. */
import { formatScaled } from '../../core/format';
import { shiftsOf, sizesOf, wholeBox, type Box, type Stretch } from '../../core/wave/boxes';
import { eachCombination, range, type Grid } from '../../core/wave/grid';
import { boxesOf, cutAxisOf, evenEdges, haloOf, localPartition, refined } from '../../core/wave/partition';
import type { Partition } from '../../core/wave/partition';
import type { WavePlan } from '../../core/wave/plan';
import { reachOf } from '../../core/wave/scheme';
import type { Taps } from '../../core/wave/taps';
import type { Block, Method } from './method';

/** The blocks of all devices. */
export interface Tiles {
  blocks: Block[];
  /** For each block, its device's place in the team. */
  homes: number[];
  depth: number;
}

const isCut = ({ axes }: Grid, own: Box, axis: number): boolean => own[axis][1] - own[axis][0] < axes[axis].cells;

/** For each axis, whether another block lies beyond the low and the high end of the held cells. */
export const jointsOf = (grid: Grid, { own, held }: Pick<Block, 'own' | 'held'>): [boolean, boolean][] =>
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

/** A cell's place, moved by whole periods to lie next to another. */
function placeNear(grid: Grid, cell: number, anchor: number[]): number[] {
  return placeOf(grid, cell).map((at, axis) => {
    const { low, cells } = grid.axes[axis];
    return low === 'periodic' ? at - cells * Math.round((at - anchor[axis]) / cells) : at;
  });
}

/** The cell that weighs most in a position. The block that owns it takes the whole sample, so that cuts do not change the sum. */
function anchorOf(grid: Grid, { cells, weights }: Taps): number[] {
  const heaviest = weights.reduce((best, weight, i) => (Math.abs(weight) > Math.abs(weights[best]) ? i : best), 0);
  return placeOf(grid, cells[heaviest]);
}

const contains = (box: Box, place: number[]): boolean =>
  box.every(([from, to], axis) => place[axis] >= from && place[axis] < to);

/** One position of a probe. `places` has each tap's cell, counted from the block's first held one. */
export interface Position {
  /** Within the block. */
  lane: number;
  /** Among the positions of all the plan's lanes. */
  index: number;
  taps: Taps;
  places: number[][];
}

export function* positionsOf({ grid, lanes }: WavePlan, block: Block): Generator<Position> {
  const { own, held, firstLane } = block;
  const cut = own.map((_, axis) => isCut(grid, own, axis));
  for (let lane = 0; lane < block.lanes; lane++) {
    const { positions } = lanes[firstLane + lane];
    for (const [position, taps] of positions.entries()) {
      const anchor = anchorOf(grid, taps);
      if (taps.cells.length === 0 || !contains(own, anchor)) continue;
      const centre = anchor.map((at, axis) => (cut[axis] ? at : (grid.axes[axis].cells - 1) / 2));
      const places = taps.cells.map((cell) => placeNear(grid, cell, centre).map((at, axis) => at - held[axis][0]));
      yield { lane, index: (firstLane + lane) * positions.length + position, taps, places };
    }
  }
}

/** Gives the places at which a block holds a cell, counted from its first: none, one, or on a periodic axis more. */
export function imagesOf(grid: Grid, { held }: Block): (cell: number) => number[][] {
  const shifts = grid.axes.map((axis, a) => shiftsOf(axis, held[a]));
  const sizes = sizesOf(held);
  return (cell) => {
    const images: number[][] = [];
    const along = placeOf(grid, cell).map((at, axis) =>
      shifts[axis].map((shift) => at + shift - held[axis][0]).filter((local) => local >= 0 && local < sizes[axis]),
    );
    eachCombination(along, (place) => images.push([...place]));
    return images;
  };
}

/** Each box, widened to take in the cells of the positions that it samples. */
function withProbes({ grid, lanes }: WavePlan, owned: Box[]): Box[] {
  const boxes = owned.map((own) => own.map((stretch): Stretch => [...stretch]));
  if (owned.length === 1) return boxes;
  for (const taps of [...new Set(lanes.map(({ positions }) => positions))].flat()) {
    if (taps.cells.length === 0) continue;
    const anchor = anchorOf(grid, taps);
    const box = boxes[owned.findIndex((own) => contains(own, anchor))];
    for (const cell of taps.cells)
      placeNear(grid, cell, anchor).forEach((at, axis) => {
        box[axis] = [Math.min(box[axis][0], at), Math.max(box[axis][1], at + 1)];
      });
  }
  return boxes;
}

function heldOf({ grid, scheme }: WavePlan, method: Method, depth: number, own: Box, needed = own): Box {
  const [halo, reach, alignment] = [haloOf(grid, scheme, depth), reachOf(scheme), method.alignment(grid)];
  return grid.axes.map(({ low, cells }, axis): Stretch => {
    if (!isCut(grid, own, axis)) return [0, cells];
    const [from, to] = [needed[axis][0] - halo, needed[axis][1] + halo];
    if (low === 'periodic') return [from, to];
    // A side is mirrored from held cells, and a margin must not pass one.
    const unit = alignment[axis];
    const first = unit * Math.floor(Math.min(from, cells - reach - 1) / unit);
    const end = unit * Math.ceil(Math.max(to, reach + 1) / unit);
    return [first < reach ? 0 : first, end > cells - reach ? cells : end];
  });
}

/** Cuts macrocells further until each buffer fits one binding. */
function fitted(plan: WavePlan, method: Method, given: Partition, maxBytes: number) {
  const axis = cutAxisOf(plan.grid);
  const bytesOf = (stretch: Stretch): number => {
    const widest = boxesOf(given.edges.with(axis, stretch)).map((own) => heldOf(plan, method, given.depth, own));
    return Math.max(...widest.map((held) => method.largestBytes(plan, held)));
  };
  for (let spare = 1; ; spare *= 1.1) {
    const partition = refined(given, axis, (stretch) =>
      Math.min(Math.max(Math.ceil((spare * bytesOf(stretch)) / maxBytes), 1), stretch[1] - stretch[0]),
    );
    const owned = boxesOf(partition.edges);
    const helds = withProbes(plan, owned).map((needed, i) => heldOf(plan, method, given.depth, owned[i], needed));
    const largest = Math.max(...helds.map((held) => method.largestBytes(plan, held)));
    if (largest <= maxBytes) return { homes: partition.homes, owned, helds, largest };
    if (partition.edges[axis].length <= plan.grid.axes[axis].cells) continue;
    throw new Error(
      `A few planes of this grid take more than this GPU's limit for one buffer, ${formatScaled(maxBytes, 'B')}. Use the CPU.`,
    );
  }
}

/** The macrocells that one device has to itself: as many as asked for, or as its bindings need. */
function ownPartition(plan: WavePlan, method: Method, kind: 'cpu' | 'gpu', maxBytes: number): Partition {
  const { grid, scheme, macrocells } = plan;
  const edges = wholeBox(grid).map((stretch, axis) => evenEdges(stretch, macrocells?.[axis] ?? 1));
  const partition = localPartition(grid, scheme, edges, kind);
  // Where memory is short, halos are kept thin.
  const roomy = boxesOf(edges).every(
    (own) => method.largestBytes(plan, heldOf(plan, method, partition.depth, own)) <= maxBytes,
  );
  return roomy ? partition : { ...partition, depth: 1 };
}

/** `maxBytes` is the limit for one buffer. Lanes that do not fit one together make several blocks of a macrocell. */
export function tilesOf(
  plan: WavePlan,
  method: Method,
  kind: 'cpu' | 'gpu',
  maxBytes: number,
  partition = ownPartition(plan, method, kind, maxBytes),
): Tiles {
  const { homes, owned, helds, largest } = fitted(plan, method, partition, maxBytes);
  const each = Math.min(Math.floor(maxBytes / largest), plan.lanes.length);
  const firsts = range(Math.ceil(plan.lanes.length / each), 0, each);
  return {
    blocks: firsts.flatMap((firstLane) =>
      owned.map((own, i) => ({ own, held: helds[i], firstLane, lanes: Math.min(each, plan.lanes.length - firstLane) })),
    ),
    homes: firsts.flatMap(() => homes),
    depth: partition.depth,
  };
}
