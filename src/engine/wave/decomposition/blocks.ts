/** Turns a plan's macrocells into blocks with halos, each small enough for a device's buffers. */
import { formatScaled } from '../../../core/format';
import { range } from '../../../core/range';
import {
  boxesOf,
  cutAxisOf,
  equalEdges,
  haloOf,
  localPartition,
  refined,
  type Partition,
} from '../../../core/wave/decomposition/partition';
import { wholeBox, type CellBox, type CellRange } from '../../../core/wave/grid/boxes';
import type { WavePlan } from '../../../core/wave/plan';
import { stencilRadiusOf } from '../../../core/wave/scheme/scheme';
import { anchorOf, contains, isCut, placeNear, type GridBlock } from '../method/block';
import type { Method } from '../method/method';

/** The blocks of all devices. */
export interface BlockSet {
  blocks: GridBlock[];
  /** The rank that steps each block. */
  ranks: number[];
  depth: number;
}

/** Widens each box to hold all the cells of the probe positions that it samples. */
function withProbes({ grid, members }: WavePlan, owned: CellBox[]): CellBox[] {
  const boxes = owned.map((own) => own.map((cellRange): CellRange => [...cellRange]));
  if (owned.length === 1) return boxes;
  for (const cellWeights of [...new Set(members.map(({ positions }) => positions))].flat()) {
    if (cellWeights.cells.length === 0) continue;
    const anchor = anchorOf(grid, cellWeights);
    const box = boxes[owned.findIndex((own) => contains(own, anchor))];
    for (const cell of cellWeights.cells)
      placeNear(grid, cell, anchor).forEach((at, axis) => {
        box[axis] = [Math.min(box[axis][0], at), Math.max(box[axis][1], at + 1)];
      });
  }
  return boxes;
}

function heldOf({ grid, scheme }: WavePlan, method: Method, depth: number, own: CellBox, needed = own): CellBox {
  const halo = haloOf(grid, scheme, depth);
  const reach = stencilRadiusOf(scheme);
  const alignment = method.alignment(grid);
  return grid.axes.map(({ low, cells }, axis): CellRange => {
    if (!isCut(grid, own, axis)) return [0, cells];
    const from = needed[axis][0] - halo;
    const to = needed[axis][1] + halo;
    if (low === 'periodic') return [from, to];
    // A block near a side extends to it, since the side is mirrored from held cells and a margin must not pass it.
    const unit = alignment[axis];
    const first = unit * Math.floor(Math.min(from, cells - reach - 1) / unit);
    const end = unit * Math.ceil(Math.max(to, reach + 1) / unit);
    return [first < reach ? 0 : first, end > cells - reach ? cells : end];
  });
}

/** Cuts macrocells further until each buffer fits one binding. */
function fitted(plan: WavePlan, method: Method, given: Partition, maxBytes: number) {
  const axis = cutAxisOf(plan.grid);
  const bytesOf = (cellRange: CellRange): number => {
    const widest = boxesOf(given.edges.with(axis, cellRange)).map((own) => heldOf(plan, method, given.depth, own));
    return Math.max(...widest.map((held) => method.largestBytes(plan, held)));
  };
  for (let spare = 1; ; spare *= 1.1) {
    const partition = refined(given, axis, (cellRange) =>
      Math.min(Math.max(Math.ceil((spare * bytesOf(cellRange)) / maxBytes), 1), cellRange[1] - cellRange[0]),
    );
    const owned = boxesOf(partition.edges);
    const helds = withProbes(plan, owned).map((needed, i) => heldOf(plan, method, given.depth, owned[i], needed));
    const largest = Math.max(...helds.map((held) => method.largestBytes(plan, held)));
    if (largest <= maxBytes) return { ranks: partition.homes, owned, helds, largest };
    if (partition.edges[axis].length <= plan.grid.axes[axis].cells) continue;
    throw new Error(
      `A few planes of this grid take more than this GPU's limit for one buffer, ${formatScaled(maxBytes, 'B')}. Use the CPU.`,
    );
  }
}

/** Partitions a grid that one device steps alone, into the macrocells that the experiment asks for. */
function devicePartition(plan: WavePlan, method: Method, kind: 'cpu' | 'gpu', maxBytes: number): Partition {
  const { grid, scheme, macrocells } = plan;
  const edges = wholeBox(grid).map((cellRange, axis) => equalEdges(cellRange, macrocells?.[axis] ?? 1));
  const partition = localPartition(grid, scheme, edges, kind);
  // Where memory is short, halos are kept thin.
  const fits = boxesOf(edges).every(
    (own) => method.largestBytes(plan, heldOf(plan, method, partition.depth, own)) <= maxBytes,
  );
  return fits ? partition : { ...partition, depth: 1 };
}

/**
 * `maxBytes` is the limit for one buffer. If the members do not fit one buffer together, a macrocell becomes several
 * blocks.
 */
export function blockSetOf(
  plan: WavePlan,
  method: Method,
  kind: 'cpu' | 'gpu',
  maxBytes: number,
  partition = devicePartition(plan, method, kind, maxBytes),
): BlockSet {
  const { ranks, owned, helds, largest } = fitted(plan, method, partition, maxBytes);
  const each = Math.min(Math.floor(maxBytes / largest), plan.members.length);
  const firsts = range(Math.ceil(plan.members.length / each), 0, each);
  return {
    blocks: firsts.flatMap((firstMember) =>
      owned.map((own, i) => ({
        own,
        held: helds[i],
        firstMember,
        members: Math.min(each, plan.members.length - firstMember),
      })),
    ),
    ranks: firsts.flatMap(() => ranks),
    depth: partition.depth,
  };
}
