/** How the CPU goes through a block: in pieces of rows, of which threads take several at a time. */
import { product } from '../../../../core/product';
import { range } from '../../../../core/wave/grid';
import type { Leg } from '../../method';
import type { Layout } from '../layout';

/** A piece's values stay in a core's own cache from the pass along one axis to the next. */
const PIECE_VALUES = 2 ** 14;
const LEAST_CELLS = 64;
/** Less than this is not worth a thread. */
const TASK_VALUES = 2 ** 15;
/** More tasks than threads even out their speeds. */
const SPARE = 4;

export interface Pieces {
  /** The cells of one, how many make a row, and how many a lane. */
  cells: number;
  inRow: number;
  count: number;
}

export function piecesOf({ spans, values }: Layout): Pieces {
  const cells = Math.max(2 ** Math.round(Math.log2(PIECE_VALUES / values.components)), LEAST_CELLS);
  const inRow = Math.ceil(spans[spans.length - 1].count / cells);
  return { cells, inRow, count: inRow * product(spans.slice(0, -1).map(({ count }) => count)) };
}

/** The piece that has a cell, counted through all lanes. */
export function pieceOf({ spans }: Layout, { cells, inRow }: Pieces, lane: number, place: number[]): number {
  const row = place.slice(0, -1).reduce((index, cell, axis) => index * spans[axis].count + cell, lane);
  return row * inRow + Math.floor(place[place.length - 1] / cells);
}

const valueCount = ({ spans, values }: Layout): number => values.components * product(spans.map(({ count }) => count));

export const threadsFor = (layout: Layout, lanes: number, threads: number): number =>
  Math.max(Math.min(threads, Math.floor((lanes * valueCount(layout)) / TASK_VALUES)), 1);

export const CALL_WIDTH = 6;

/** The driver's calls for a leg, and how many must have ended before each. Their ticks count from the batch's start. */
export function callsOf(
  layout: Layout,
  lanes: number,
  threads: number,
  leg: Leg,
): { calls: Int32Array; after?: Int32Array } {
  const [{ count }, { start }] = [piecesOf(layout), leg];
  const [from, to] = [leg.from, leg.to].map((tick) => tick - start * layout.stages);
  if (threads === 1 || lanes >= SPARE * threads || valueCount(layout) < 2 * TASK_VALUES)
    return {
      calls: Int32Array.from(range(lanes).flatMap((lane) => [0, lane * count, (lane + 1) * count, start, from, to])),
    };
  const tasks = Math.min(
    threads * Math.min(Math.floor(threadsFor(layout, lanes, Infinity) / threads), SPARE),
    lanes * count,
  );
  const edge = (task: number): number => Math.round((task * lanes * count) / tasks);
  const [calls, after] = [new Int32Array((to - from) * tasks * CALL_WIDTH), new Int32Array((to - from) * tasks)];
  for (let call = 0; call < after.length; call++) {
    const [tick, task] = [from + Math.floor(call / tasks), call % tasks];
    calls.set([0, edge(task), edge(task + 1), start, tick, tick + 1], call * CALL_WIDTH);
    after[call] = call - task;
  }
  return { calls, after };
}
