/** The CPU goes through a block in segments of rows. A thread's task is a run of segments. */
import { product } from '../../../../core/product';
import { range } from '../../../../core/range';
import type { DriverCalls } from '../../method/cpu-block';
import type { ExchangeInterval } from '../../method/method';
import type { DgLayout } from '../layout';

/** A segment of this many values stays in a core's own cache from the pass along one axis to the next. */
const SEGMENT_VALUES = 2 ** 14;
const LEAST_CELLS = 64;
/** A task of fewer values than this is not worth a thread. */
const TASK_VALUES = 2 ** 15;
/** Up to this many tasks a thread balance the load. */
const SPARE = 4;

export interface Segments {
  /** The cells in a segment, the segments in a row, and the segments of a member. */
  cells: number;
  inRow: number;
  count: number;
}

export function segmentsOf({ dims, values }: DgLayout): Segments {
  const cells = Math.max(2 ** Math.round(Math.log2(SEGMENT_VALUES / values.components)), LEAST_CELLS);
  const inRow = Math.ceil(dims[dims.length - 1].count / cells);
  return { cells, inRow, count: inRow * product(dims.slice(0, -1).map(({ count }) => count)) };
}

/** The index of the segment that holds a cell, counted through all members. */
export function segmentOf({ dims }: DgLayout, { cells, inRow }: Segments, member: number, place: number[]): number {
  const row = place.slice(0, -1).reduce((index, cell, axis) => index * dims[axis].count + cell, member);
  return row * inRow + Math.floor(place[place.length - 1] / cells);
}

const valueCount = ({ dims, values }: DgLayout): number => values.components * product(dims.map(({ count }) => count));

export const threadsFor = (layout: DgLayout, members: number, threads: number): number =>
  Math.max(Math.min(threads, Math.floor((members * valueCount(layout)) / TASK_VALUES)), 1);

const CALL_WIDTH = 6;

/** The driver's calls for an interval, and how many must have ended before each. Their substeps count from the batch's start. */
export function callsOf(layout: DgLayout, members: number, threads: number, interval: ExchangeInterval): DriverCalls {
  const { count } = segmentsOf(layout);
  const { start } = interval;
  const [from, to] = [interval.from, interval.to].map((substep) => substep - start * layout.stages);
  if (threads === 1 || members >= SPARE * threads || valueCount(layout) < 2 * TASK_VALUES)
    return {
      width: CALL_WIDTH,
      calls: Int32Array.from(
        range(members).flatMap((member) => [0, member * count, (member + 1) * count, start, from, to]),
      ),
    };
  const tasks = Math.min(
    threads * Math.min(Math.floor(threadsFor(layout, members, Infinity) / threads), SPARE),
    members * count,
  );
  const edge = (task: number): number => Math.round((task * members * count) / tasks);
  const calls = new Int32Array((to - from) * tasks * CALL_WIDTH);
  const after = new Int32Array((to - from) * tasks);
  for (let call = 0; call < after.length; call++) {
    const substep = from + Math.floor(call / tasks);
    const task = call % tasks;
    calls.set([0, edge(task), edge(task + 1), start, substep, substep + 1], call * CALL_WIDTH);
    after[call] = call - task;
  }
  return { calls, width: CALL_WIDTH, after };
}
