/** The taps of sources and probes, as rows of weights in a block's own addresses. */
import { product } from '../../core/product';
import type { WavePlan } from '../../core/wave/plan';
import { DRIVEN } from '../../core/wave/taps';
import type { Layout } from './layout';

/** Some lanes of a plan, and the cells of each that one set of buffers holds. */
export interface Block {
  layout: Layout;
  firstLane: number;
  lanes: number;
}

/** Rows in order of `key`, which is the block's lane times its count of outer cells, plus the row's outer cell. */
export interface TapTable {
  key: Int32Array;
  /** For a drive, the offset of its cell from the sheet's origin. For a probe, the place of its part in a sample. */
  target: Int32Array;
  /** Where each row's entries begin, and where the last one's end. */
  start: Int32Array;
  /** For a drive, four times the channel, plus the place in `DRIVEN` of what it adds to. For a probe, the offset of a cell. */
  index: Int32Array;
  weight: Float64Array;
}

export interface TapTables {
  drives: TapTable[];
  probes: TapTable[];
  /**
   * A position is sampled in parts, one for each outer cell that it touches, so that its sum does not depend on
   * which thread or block has which. This says to which of all the lanes' positions each part belongs.
   */
  positionOfPart: Int32Array;
}

class TableBuilder {
  private readonly entries = {
    key: [] as number[],
    target: [] as number[],
    index: [] as number[],
    weight: [] as number[],
  };

  add(key: number, target: number, index: number, weight: number): void {
    const { entries } = this;
    entries.key.push(key);
    entries.target.push(target);
    entries.index.push(index);
    entries.weight.push(weight);
  }

  /** Its arrays are on shared memory, so that threads need no copies. */
  build(): TapTable {
    const { key, target, index, weight } = this.entries;
    const order = key.map((_, i) => i).sort((a, b) => key[a] - key[b] || target[a] - target[b]);
    const starts: number[] = [];
    order.forEach((entry, i) => {
      if (i === 0 || key[entry] !== key[order[i - 1]] || target[entry] !== target[order[i - 1]]) starts.push(i);
    });
    const integers = (values: number[]): Int32Array => {
      const shared = new Int32Array(new SharedArrayBuffer(4 * values.length));
      shared.set(values);
      return shared;
    };
    const weights = new Float64Array(new SharedArrayBuffer(8 * order.length));
    weights.set(order.map((entry) => weight[entry]));
    return {
      key: integers(starts.map((i) => key[order[i]])),
      target: integers(starts.map((i) => target[order[i]])),
      start: integers([...starts, order.length]),
      index: integers(order.map((entry) => index[entry])),
      weight: weights,
    };
  }
}

export function tapTablesOf({ grid, lanes }: WavePlan, blocks: Block[]): TapTables {
  const [drives, probes] = [0, 1].map(() => blocks.map(() => new TableBuilder()));
  const counts = grid.axes.map(({ cells }) => cells);
  const strides = counts.map((_, axis) => product(counts.slice(axis + 1)));
  const positionOfPart: number[] = [];

  lanes.forEach((lane, l) => {
    const own = blocks.flatMap(({ firstLane, lanes: count }, b) =>
      l >= firstLane && l < firstLane + count ? [b] : [],
    );
    const locate = (cell: number): { block: number; key: number; offset: number } => {
      const along = (index: number | undefined): number =>
        index === undefined ? 0 : Math.floor(cell / strides[index]) % counts[index];
      const block =
        own.findLast((b) => {
          const { spans, outer } = blocks[b].layout;
          return along(spans[outer].index) >= spans[outer].first;
        }) ?? 0;
      const { layout, firstLane } = blocks[block];
      const local = layout.spans.map(({ index, first }) => along(index) - first);
      const offset = local.reduce((sum, place, span) => sum + place * layout.sheets.pressure.steps[span], 0);
      return { block, offset, key: (l - firstLane) * layout.spans[layout.outer].count + local[layout.outer] };
    };
    for (const { taps, channel } of lane.drives) {
      DRIVEN.forEach((driven, into) =>
        taps[driven]?.cells.forEach((cell, i) => {
          const { block, key, offset } = locate(cell);
          drives[block].add(key, offset, 4 * channel + into, taps[driven]?.weights[i] ?? 0);
        }),
      );
    }
    lane.positions.forEach((taps, position) => {
      const parts = new Map<number, number>();
      taps.cells.forEach((cell, i) => {
        const { block, key, offset } = locate(cell);
        const name = key * blocks.length + block;
        const part = parts.get(name) ?? positionOfPart.push(l * lane.positions.length + position) - 1;
        parts.set(name, part);
        probes[block].add(key, part, offset, taps.weights[i]);
      });
    });
  });
  const built = (builders: TableBuilder[]): TapTable[] => builders.map((builder) => builder.build());
  return { drives: built(drives), probes: built(probes), positionOfPart: Int32Array.from(positionOfPart) };
}
