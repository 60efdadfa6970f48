/** The taps of sources and probes, as rows of weights in a block's own addresses. */
import type { WavePlan } from '../../../core/wave/plan';
import { DRIVEN } from '../../../core/wave/taps';
import { imagesOf, positionsOf } from '../blocks';
import { keptDrives, keptProbes } from '../kept-tables';
import type { Block } from '../method';
import type { Layout } from './layout';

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
  drives: TapTable;
  probes: TapTable;
  /**
   * A position is sampled in parts, one for each outer cell that it touches, so that its sum does not depend on
   * which thread has which. This says to which of all the lanes' positions each part belongs.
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

export function tapTablesOf(plan: WavePlan, block: Block, layout: Layout): TapTables {
  const { spans, outer, sheets } = layout;
  const steps = plan.grid.axes.map((_, axis) => sheets.pressure.steps[spans.findIndex(({ index }) => index === axis)]);
  const keyOf = (lane: number, place: number[]): number => lane * spans[outer].count + place[spans[outer].index ?? 0];
  const offsetOf = (place: number[]): number => place.reduce((sum, at, axis) => sum + at * steps[axis], 0);

  const drivesTable = (): TapTable => {
    const drives = new TableBuilder();
    const images = imagesOf(plan.grid, block);
    for (let lane = 0; lane < block.lanes; lane++) {
      for (const { taps, channel } of plan.lanes[block.firstLane + lane].drives) {
        DRIVEN.forEach((driven, into) =>
          taps[driven]?.cells.forEach((cell, i) => {
            for (const place of images(cell))
              drives.add(keyOf(lane, place), offsetOf(place), 4 * channel + into, taps[driven]?.weights[i] ?? 0);
          }),
        );
      }
    }
    return drives.build();
  };
  const probesTable = (): Omit<TapTables, 'drives'> => {
    const probes = new TableBuilder();
    const positionOfPart: number[] = [];
    for (const { lane, index, taps, places } of positionsOf(plan, block)) {
      const parts = new Map<number, number>();
      places.forEach((place, i) => {
        const key = keyOf(lane, place);
        const part = parts.get(key) ?? positionOfPart.push(index) - 1;
        parts.set(key, part);
        probes.add(key, part, offsetOf(place), taps.weights[i]);
      });
    }
    return { probes: probes.build(), positionOfPart: Int32Array.from(positionOfPart) };
  };
  return { drives: keptDrives(plan, layout, drivesTable), ...keptProbes(plan, layout, probesTable) };
}
