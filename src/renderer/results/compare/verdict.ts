/** Says in plain words how far results moved. */
import type { Movement } from '../../../core/bridge/runs';
import { formatCount, formatNumber, plural } from '../../../core/format';
import { describeValue, measureOf, splitUnit } from '../labels';

export const LEVELS = ['did not move', 'hardly moved', 'moved a little', 'moved clearly'];

export interface Verdict {
  /** Counts in `LEVELS`. */
  level: number;
  sentences: string[];
}

/** Up to the first a change is hardly one, and past the second it is clear. Shifts of spikes are in ms. */
const [SHARES, SHIFTS] = [
  [0.005, 0.05],
  [0.05, 1],
];
/** A trace or a measure this much weaker than others of its unit is rounding noise, or a wave that has not come. */
const FAINT = 1e-3;

const levelOf = (size: number, [slight, clear]: number[]): number =>
  size === 0 ? 0 : size <= slight ? 1 : size <= clear ? 2 : 3;
const percent = (share: number): string => (share < 1e-6 ? 'less than 0.0001%' : `${formatNumber(100 * share, 2)}%`);
const worstOf = <T extends { share: number }>(all: T[]): T => all.reduce((a, b) => (b.share > a.share ? b : a));

/** The size against which a change in a column counts. */
function scaleOf(sizes: { column: string; size: number }[], column: string, own: number): number {
  const { unit } = splitUnit(column);
  const peers = unit === 'Pa' ? sizes.filter((each) => splitUnit(each.column).unit === unit && each.size > 0) : [];
  return Math.max(own, ...peers.map(({ size }) => FAINT * size));
}

function ofSpikes({ before, after, cells, mostShift, meanShift }: NonNullable<Movement['spikes']>): Verdict {
  if (before + after === 0) return { level: 0, sentences: ['Neither run has a spike.'] };
  const counts =
    cells === 0
      ? `Every cell fires as often as before: ${plural(before, 'spike')} in all.`
      : `There are ${plural(after, 'spike')} in place of ${formatCount(before)}, and the count changed in ${plural(cells, 'cell')}.`;
  const times =
    mostShift === 0
      ? 'Spike times are the same.'
      : `Spike times moved by ${formatNumber(meanShift, 2)} ms on average, and by ${formatNumber(mostShift, 2)} ms at most.`;
  const level = Math.max(levelOf(mostShift, SHIFTS), levelOf(cells / Math.max(before, after), SHARES));
  return { level, sentences: Math.min(before, after) > 0 ? [counts, times] : [counts] };
}

function ofTraces(traces: Movement['traces'], timeUnit: string): Verdict {
  const sizes = traces.map(({ column, range }) => ({ column, size: range }));
  const { column, share, most, at } = worstOf(
    traces.map((each) => ({
      ...each,
      share: each.rms && each.rms / scaleOf(sizes, each.column, Math.max(each.range, each.most)),
    })),
  );
  if (share === 0) return { level: 0, sentences: ['Every sample of the traces is the same.'] };
  const { name, unit } = splitUnit(column);
  const subject = traces.length > 1 ? `Of the traces, ${name} moved most:` : `The trace ${name} moved`;
  const largest = `${describeValue(most, unit, 2)}, at ${describeValue(at, timeUnit, 4)}`;
  return {
    level: levelOf(share, SHARES),
    sentences: [`${subject} by ${percent(share)} of its range (RMS). The largest gap is ${largest}.`],
  };
}

function ofMeasures(measures: Movement['measures']): Verdict {
  const sizes = measures.map(({ column, before }) => ({ column, size: Math.abs(before) }));
  const { column, before, after, share } = worstOf(
    measures.map((each) => {
      const [size, gap] = [Math.max(Math.abs(each.before), Math.abs(each.after)), Math.abs(each.after - each.before)];
      // A CV is a share already, and near 0 in a regular train.
      const against = each.column.endsWith('_cv') ? 1 : scaleOf(sizes, each.column, size);
      return { ...each, share: Object.is(each.before, each.after) || gap === 0 ? 0 : gap / against || 1 };
    }),
  );
  if (share === 0) return { level: 0, sentences: ['Every measure is the same.'] };
  if (share < 1e-4) return { level: 1, sentences: ['No measure moved by as much as 0.01%.'] };
  const { name, unit } = measureOf(column);
  const digits = Math.max(Math.ceil(-Math.log10(share)) + 2, 3);
  const [from, to] = [before, after].map((value) =>
    Number.isNaN(value) ? 'none' : describeValue(value, unit, digits),
  );
  const how = Number.isNaN(before + after) || column.endsWith('_cv') ? '' : ` (${percent(share)})`;
  return {
    level: levelOf(share, SHARES),
    sentences: [`Of the measures, “${name}” moved most: from ${from} to ${to}${how}.`],
  };
}

/** Nothing if the run records nothing that could be compared. */
export function verdictOf({ spikes, traces, measures }: Movement, timeUnit: string): Verdict | undefined {
  const parts = [
    ...(spikes ? [ofSpikes(spikes)] : []),
    ...(traces.length > 0 ? [ofTraces(traces, timeUnit)] : []),
    ...(measures.length > 0 ? [ofMeasures(measures)] : []),
  ];
  if (parts.length === 0) return undefined;
  if (!spikes && traces.length === 0)
    parts.push({ level: 0, sentences: ['The run has no spike times or traces, which would show more.'] });
  return {
    level: Math.max(...parts.map(({ level }) => level)),
    sentences: parts.flatMap(({ sentences }) => sentences),
  };
}
