/** A block's sources and probes, as rows of sums. */
import { present } from '../../../core/assert';
import type { WavePlan } from '../../../core/wave/plan';
import { imagesOf, positionsOf } from '../blocks';
import { keptDrives, keptProbes } from '../kept-tables';
import type { Block } from '../method';
import { addressOf, type Layout } from './layout';

/** Row r sums `weight` times the value at `index`, over the entries from `start[r]` up to `start[r + 1]`. */
export interface TapTable {
  /** Ascending. */
  key: Float64Array;
  target: Uint32Array;
  start: Uint32Array;
  index: Uint32Array;
  weight: Float64Array;
}

export interface TapTables {
  /** A row adds signals to one value of a level. */
  drives: TapTable;
  /** A row is one element's part of a position. */
  probes: TapTable;
  positionOfPart: Int32Array;
}

interface Row {
  key: number;
  target: number;
  /** An index, then its weight. */
  entries: number[];
}

function tableOf(rows: Row[]): TapTable {
  rows.sort((a, b) => a.key - b.key || a.target - b.target);
  const start = new Uint32Array(rows.length + 1);
  rows.forEach(({ entries }, row) => (start[row + 1] = start[row] + entries.length / 2));
  const [index, weight] = [new Uint32Array(start[rows.length]), new Float64Array(start[rows.length])];
  rows.forEach(({ entries }, row) => {
    for (let i = 0, at = start[row]; i < entries.length; at++) [index[at], weight[at]] = [entries[i++], entries[i++]];
  });
  const [key, target] = [Float64Array.from(rows, (row) => row.key), Uint32Array.from(rows, (row) => row.target)];
  return { key, target, start, index, weight };
}

/** Orders the rows by their element. */
type KeyOf = (lane: number, place: number[]) => number;

function drivesOf(plan: WavePlan, block: Block, { values, lengths }: Layout, keyOf: KeyOf): TapTable {
  const images = imagesOf(plan.grid, block);
  const drives: Row[] = [];
  plan.lanes.slice(block.firstLane, block.firstLane + block.lanes).forEach((own, lane) => {
    const rows = new Map<number, Row>();
    for (const { taps, channel } of own.drives) {
      const { cells, nodes = [], weights } = present(taps.pressure, 'the taps');
      let found: { key: number; first: number }[] = [];
      cells.forEach((cell, i) => {
        if (cell !== cells[i - 1])
          found = images(cell).map((place) => ({
            key: keyOf(lane, place),
            first: lane * lengths.level + addressOf(values, place),
          }));
        for (const { key, first } of found) {
          const target = first + nodes[i] * values.step;
          const row = rows.get(target) ?? { key, target, entries: [] };
          if (row.entries.push(channel, weights[i]) > 2) continue;
          rows.set(target, row);
          drives.push(row);
        }
      });
    }
  });
  return tableOf(drives);
}

function probesOf(plan: WavePlan, block: Block, { values, lengths }: Layout, keyOf: KeyOf): Omit<TapTables, 'drives'> {
  const probes: Row[] = [];
  const positions: number[] = [];
  for (const { lane, index, taps, places } of positionsOf(plan, block)) {
    const { cells, nodes = [], weights } = taps;
    places.forEach((place, i) => {
      if (cells[i] !== cells[i - 1])
        probes.push({ key: keyOf(lane, place), target: positions.push(index) - 1, entries: [] });
      const at = lane * lengths.level + addressOf(values, place) + nodes[i] * values.step;
      probes[probes.length - 1].entries.push(at, weights[i]);
    });
  }
  return { probes: tableOf(probes), positionOfPart: Int32Array.from(positions) };
}

export const tapTablesOf = (plan: WavePlan, block: Block, layout: Layout, keyOf: KeyOf): TapTables => ({
  drives: keptDrives(plan, layout, () => drivesOf(plan, block, layout, keyOf)),
  ...keptProbes(plan, layout, () => probesOf(plan, block, layout, keyOf)),
});
