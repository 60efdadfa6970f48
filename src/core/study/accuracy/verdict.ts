/** Says in plain words how far results moved in a rerun. */
import type { Experiment } from '../../experiment/experiment';
import { splitUnit, type RefinementKind } from '../../experiment/model';
import { formatCount, formatNumber, formatQuantity, plural, prettyUnit } from '../../format';
import type { Movement } from './movement';

const LEVELS = ['did not move', 'hardly moved', 'moved a little', 'moved clearly'] as const;

export const RERUNS: Record<RefinementKind, string> = {
  step: 'At half the step',
  precision: 'In float64',
  spacing: 'At half the spacing',
};

const ADVICE: Record<RefinementKind, string> = {
  step: 'Shorten dt, and check again.',
  precision: 'Rounding matters here: set precision to f64.',
  spacing: 'Use the finer spacing, and check again.',
};

export interface AccuracyVerdict {
  kind: RefinementKind;
  level: (typeof LEVELS)[number] | 'not checked';
  /** One sentence: 'At half the step, the results hardly moved.' */
  headline: string;
  /** The figures behind the headline in words, or why there are none. */
  details: string;
  movement?: Movement;
}

/** The verdict on one kind of result. `level` counts in `LEVELS`. */
interface Finding {
  level: number;
  sentences: string[];
}

/** Up to the first limit a change is hardly one, and past the second it is clear. */
const SHARES = [0.005, 0.05];
const SPIKE_SHIFTS_MS = [0.05, 1];

const levelOf = (size: number, [slight, clear]: number[]): number =>
  size === 0 ? 0 : size <= slight ? 1 : size <= clear ? 2 : 3;
const percent = (share: number): string => (share < 1e-6 ? 'less than 0.0001%' : `${formatNumber(100 * share, 2)}%`);
const worstOf = <T extends { share: number }>(all: T[]): T => all.reduce((a, b) => (b.share > a.share ? b : a));

function amount(value: number, unit: string, digits: number): string {
  if (Number.isNaN(value)) return 'none';
  if (['m', 's', 'Hz', 'Pa'].includes(unit)) return formatQuantity(value, unit, digits);
  return `${formatNumber(value, digits)} ${prettyUnit(unit)}`.trim();
}

function ofSpikes({ before, after, cells, mostShift, meanShift }: NonNullable<Movement['spikes']>): Finding {
  if (before + after === 0) return { level: 0, sentences: ['Neither run has a spike.'] };
  const counts =
    cells === 0
      ? `Every cell fires as often as before: ${plural(before, 'spike')} in all.`
      : `There are ${plural(after, 'spike')} in place of ${formatCount(before)}, and the count changed in ${plural(cells, 'cell')}.`;
  const times =
    mostShift === 0
      ? 'Spike times are the same.'
      : `Spike times moved by ${formatNumber(meanShift, 2)} ms on average, and by ${formatNumber(mostShift, 2)} ms at most.`;
  const level = Math.max(levelOf(mostShift, SPIKE_SHIFTS_MS), levelOf(cells / Math.max(before, after), SHARES));
  return { level, sentences: Math.min(before, after) > 0 ? [counts, times] : [counts] };
}

function ofTraces({ model }: Experiment, traces: Movement['traces']): Finding {
  const sizes = traces.map(({ column, range }) => ({ column, size: range }));
  const { column, share, most, at } = worstOf(
    traces.map((each) => ({
      ...each,
      share:
        each.rms &&
        each.rms / model.refining.scaleOf({ column: each.column, size: Math.max(each.range, each.most) }, sizes),
    })),
  );
  if (share === 0) return { level: 0, sentences: ['Every sample of the traces is the same.'] };
  const { name, unit } = splitUnit(column);
  const subject = traces.length > 1 ? `Of the traces, ${name} moved most:` : `The trace ${name} moved`;
  const largest = `${amount(most, unit, 2)}, at ${amount(at, model.timeUnit, 4)}`;
  return {
    level: levelOf(share, SHARES),
    sentences: [`${subject} by ${percent(share)} of its range (RMS). The largest gap is ${largest}.`],
  };
}

function ofMeasures({ model, study }: Experiment, measures: Movement['measures']): Finding {
  const sizes = measures.map(({ column, before }) => ({ column, size: Math.abs(before) }));
  const { column, before, after, share, isRelative } = worstOf(
    measures.map((each) => {
      const size = Math.max(Math.abs(each.before), Math.abs(each.after));
      const gap = Math.abs(each.after - each.before);
      const scale = model.refining.scaleOf({ column: each.column, size }, sizes);
      const same = Object.is(each.before, each.after) || gap === 0;
      return { ...each, share: same ? 0 : gap / scale || 1, isRelative: scale === size };
    }),
  );
  const level = levelOf(share, SHARES);
  const { name, unit } = splitUnit(column);
  const digits = Math.min(Math.max(Math.ceil(-Math.log10(share)) + 2, 3), 15);
  const [from, to] = [before, after].map((value) => amount(value, study?.sought[0].unit ?? unit, digits));
  const change = `from ${from} to ${to}${isRelative ? ` (${percent(share)})` : ''}`;
  if (study) {
    const same = `The threshold is ${from} in both, to within the bracket of the search.`;
    return { level, sentences: [share === 0 ? same : `The threshold moved ${change}.`] };
  }
  if (share === 0) return { level, sentences: ['Every measure is the same.'] };
  if (share < 1e-4) return { level, sentences: ['No measure moved by as much as 0.01%.'] };
  return { level, sentences: [`Of the measures, ${name} moved most: ${change}.`] };
}

export const unchecked = (kind: RefinementKind, problem: string): AccuracyVerdict => ({
  kind,
  level: 'not checked',
  headline: `${RERUNS[kind]} it cannot be checked.`,
  details: problem,
});

export function verdictOf(experiment: Experiment, kind: RefinementKind, movement: Movement): AccuracyVerdict {
  const { model, settings, study } = experiment;
  const { spikes, traces, measures } = movement;
  if (study && measures.every(({ before, after }) => Number.isNaN(before) && Number.isNaN(after)))
    return unchecked(kind, 'Neither the run nor the rerun has a threshold in the span.');
  const findings = [
    ...(spikes ? [ofSpikes(spikes)] : []),
    ...(traces.length > 0 ? [ofTraces(experiment, traces)] : []),
    ...(measures.length > 0 ? [ofMeasures(experiment, measures)] : []),
  ];
  if (findings.length === 0) return unchecked(kind, 'The run records nothing that could be compared. Add a probe.');
  const level = LEVELS[Math.max(...findings.map((finding) => finding.level))];
  const sentences = findings.flatMap((finding) => finding.sentences);
  if (!study && !spikes && traces.length === 0)
    sentences.push('The run has no spike times or traces, which would show more.');
  if (level === 'moved clearly') sentences.push(model.refining.caveat?.(settings, kind) ?? ADVICE[kind]);
  return { kind, level, headline: `${RERUNS[kind]}, the results ${level}.`, details: sentences.join(' '), movement };
}
