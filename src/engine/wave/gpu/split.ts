/** Cuts a plan into blocks whose buffers each fit one binding, and says what they copy from each other. */
import { formatScaled } from '../../../core/format';
import { range } from '../../../core/wave/grid';
import type { WavePlan } from '../../../core/wave/plan';
import { layoutOf, outerAxisOf, VECTOR, type Layout } from '../layout';
import type { Block } from '../tap-tables';

const largestBytes = ({ lengths }: Layout): number => 4 * Math.max(...Object.values(lengths));

function cutLayouts({ grid, scheme }: WavePlan, maxBytes: number): Layout[] {
  const { cells } = outerAxisOf(grid);
  // A block is at least a vector thick, which covers its neighbour's margin.
  const most = Math.max(Math.floor(cells / VECTOR), 1);
  const least = Math.ceil(largestBytes(layoutOf(grid, scheme)) / maxBytes);
  for (let pieces = Math.min(least, most); ; pieces = Math.min(Math.ceil(pieces * 1.1), most)) {
    const edgeAt = (piece: number): number => (piece === pieces ? cells : VECTOR * Math.floor((piece * most) / pieces));
    const layouts = range(pieces).map((piece) => layoutOf(grid, scheme, [edgeAt(piece), edgeAt(piece + 1)]));
    if (layouts.every((layout) => largestBytes(layout) <= maxBytes)) return layouts;
    if (pieces < most) continue;
    throw new Error(
      `A few planes of this grid take more than this GPU's limit for one buffer, ${formatScaled(maxBytes, 'B')}. Use the CPU.`,
    );
  }
}

/** A saved state keeps the blocks that it has. */
export function splitPlan(
  plan: WavePlan,
  maxBytes: number,
  saved?: { cut: [number, number]; firstLane: number; lanes: unknown[] }[],
): Block[] {
  if (saved)
    return saved.map(({ cut, firstLane, lanes }) => ({
      layout: layoutOf(plan.grid, plan.scheme, cut),
      firstLane,
      lanes: lanes.length,
    }));
  const layouts = cutLayouts(plan, maxBytes);
  const each = layouts.length > 1 ? 1 : Math.floor(maxBytes / largestBytes(layouts[0]));
  return range(Math.ceil(plan.lanes.length / each), 0, each).flatMap((firstLane) =>
    layouts.map((layout) => ({ layout, firstLane, lanes: Math.min(each, plan.lanes.length - firstLane) })),
  );
}

/** A copy of pressures, in values, into the margin of one block from the edge of another. */
export interface Exchange {
  from: number;
  fromOffset: number;
  to: number;
  toOffset: number;
  length: number;
}

export function exchangesOf(blocks: Block[]): Exchange[] {
  const spanOf = ({ layout }: Block) => layout.spans[layout.outer];
  const offsetOf = ({ layout }: Block, cell: number): number => {
    const { origin, steps } = layout.sheets.pressure;
    // A whole plane begins with its first row of margin, and a row with its own margin.
    const lead = layout.outer === 0 ? layout.spans[1].margin * steps[1] + VECTOR : 0;
    return origin + cell * steps[layout.outer] - lead;
  };
  return blocks.flatMap((low, a) => {
    const { axis, first, count, margin } = spanOf(low);
    const end = axis?.low === 'periodic' ? (first + count) % axis.cells : first + count;
    const b = blocks.findIndex(
      (other) => other !== low && other.firstLane === low.firstLane && spanOf(other).first === end,
    );
    if (b < 0) return [];
    const length = margin * low.layout.sheets.pressure.steps[low.layout.outer];
    return [
      { from: a, fromOffset: offsetOf(low, count - margin), to: b, toOffset: offsetOf(blocks[b], -margin), length },
      { from: b, fromOffset: offsetOf(blocks[b], 0), to: a, toOffset: offsetOf(low, count), length },
    ];
  });
}
