/** Holds every sample and spike of one point against those of a rerun. Neither is held whole in memory. */
import { join } from 'node:path';
import type { Movement } from '../../../core/bridge/runs';
import { SPIKES_FILE, TRACES_FILE } from '../../../core/experiment/model';
import { CsvFile, type CsvRow } from './csv-file';
import type { TableFiles } from './csv-file';
import { isProbeFile } from './point';

const PIECE_ROWS = 2 ** 14;

/** Gives a point's rows one by one, and then nothing. */
function cursor<T>(file: CsvFile, point: number, read: (row: CsvRow) => T): () => T | undefined {
  const end = file.seek(point + 1);
  let [offset, at] = [file.seek(point), 0];
  let piece: T[] = [];
  return () => {
    if (at === piece.length) {
      [piece, at] = [[], 0];
      offset = file.scan(offset, (row) => row.offset < end && piece.length < PIECE_ROWS && piece.push(read(row)) > 0);
    }
    return at < piece.length ? piece[at++] : undefined;
  };
}

function traceMovement(before: CsvFile, point: number, after: CsvFile, first: number): Movement['traces'] {
  const numbers = (row: CsvRow): number[] => before.header.map((_, i) => row.number(i));
  const [nextBefore, nextAfter] = [cursor(before, point, numbers), cursor(after, 0, numbers)];
  const sums = before.header
    .slice(first)
    .map((column) => ({ column, least: Infinity, greatest: -Infinity, squares: 0, most: 0, at: 0 }));
  let rows = 0;
  for (let a = nextBefore(), b = nextAfter(); a ?? b; a = nextBefore(), b = nextAfter(), rows++) {
    const time = a?.[before.time] ?? NaN;
    if (!a || !b || Math.abs(b[before.time] - time) > 1e-9 * time)
      throw new Error('The rerun was sampled at other times, so its traces cannot be compared.');
    for (let i = 0; i < sums.length; i++) {
      const [sum, value] = [sums[i], a[first + i]];
      const gap = Math.abs(b[first + i] - value);
      sum.least = Math.min(sum.least, value);
      sum.greatest = Math.max(sum.greatest, value);
      sum.squares += gap * gap;
      if (gap > sum.most) [sum.most, sum.at] = [gap, time];
    }
  }
  return sums.map(({ least, greatest, squares, ...rest }) => ({
    ...rest,
    range: greatest - least,
    rms: Math.sqrt(squares / rows),
  }));
}

function spikeMovement(before: CsvFile, point: number, after: CsvFile): Movement['spikes'] {
  const spike = (row: CsvRow) => ({ cell: `${row.text(1)} ${row.number(2)}`, time: row.number(before.time) });
  const cursors = [cursor(before, point, spike), cursor(after, 0, spike)];
  const heads = cursors.map((next) => next());
  /** The spikes by which one side is ahead in a cell. */
  const ahead = new Map<string, { side: number; times: number[] }>();
  const counts = [0, 0];
  let [pairs, shifts, mostShift] = [0, 0, 0];
  for (;;) {
    const side = Number((heads[1]?.time ?? Infinity) < (heads[0]?.time ?? Infinity));
    const head = heads[side];
    if (!head) break;
    heads[side] = cursors[side]();
    counts[side]++;
    const waiting = ahead.get(head.cell) ?? { side, times: [] };
    if (waiting.side === side) {
      waiting.times.push(head.time);
      ahead.set(head.cell, waiting);
      continue;
    }
    const shift = head.time - (waiting.times.shift() ?? NaN);
    [pairs, shifts, mostShift] = [pairs + 1, shifts + shift, Math.max(mostShift, shift)];
    if (waiting.times.length === 0) ahead.delete(head.cell);
  }
  return { before: counts[0], after: counts[1], cells: ahead.size, mostShift, meanShift: shifts / (pairs || 1) };
}

/** `other` is the folder of the rerun. */
export function movement(
  { parts: [part], files }: TableFiles,
  point: number,
  other: string,
): Omit<Movement, 'measures'> {
  const both = <T>(name: string, use: (before: CsvFile, after: CsvFile) => T): T =>
    CsvFile.read(join(part, name), (before) => CsvFile.read(join(other, name), (after) => use(before, after)));
  return {
    traces: files
      .filter(isProbeFile)
      .flatMap((name) => both(name, (a, b) => traceMovement(a, point, b, name === TRACES_FILE ? 2 : 3))),
    spikes: files.includes(SPIKES_FILE) ? both(SPIKES_FILE, (a, b) => spikeMovement(a, point, b)) : undefined,
  };
}
