/** Finds where a measure crosses a level, by cutting a bracket into several parts a round. */
import { evenSteps, type SweepSpan } from '../../../../core/experiment/spans';

export interface Search extends SweepSpan {
  /** Left out, it is halfway between the least and the most of the first round. */
  level?: number;
  /** The search ends at a bracket this narrow. */
  within: number;
  /** The most values in a round, with the bracket's ends. */
  count: number;
  whole: boolean;
}

export type Finding = { level: number; rounds: number } & (
  | {
      kind: 'found';
      /** The nearest values at which the measure is below the level, and at which it reaches it. */
      below: number;
      reached: number;
      /** How many crossings the first round had. This is the one nearest to `from`. */
      crossings: number;
    }
  /** The level is not bracketed. `least` and `most` are NaN if no point has the measure. */
  | { kind: 'never' | 'always'; least: number; most: number; tried: number }
  /** No crossing lies among the values that ran to their end. `at` is one that diverged, next to them if there are any. */
  | { kind: 'diverged'; at: number }
  /** The ends of a bracket gave other answers when they ran again. */
  | { kind: 'unsteady' }
);

function valuesIn(span: SweepSpan, { count, whole }: Search): number[] {
  const values = [...evenSteps(span, count)];
  return [...new Set(whole ? values.map(Math.round) : values)];
}

export const firstRound = (search: Search): number[] => valuesIn(search, search);

/** A point's measure. NaN is a point without the measure, which counts as below any level. */
export type Outcome = number | 'diverged';

/**
 * `measure` runs a round. A crossing may hide between a value that ran and its neighbour that diverged, so such a pair
 * is cut like a bracket, and the search goes on to the next pair if it holds none.
 */
export async function bisect(search: Search, measure: (values: number[]) => Promise<Outcome[]>): Promise<Finding> {
  let { level } = search;
  let rounds = 0;
  let crossings = 0;

  const searchAmong = async (values: number[]): Promise<Finding> => {
    const outcomes = await measure(values);
    const isFirst = ++rounds === 1;
    const known = outcomes.filter((outcome) => outcome !== 'diverged').filter((value) => !Number.isNaN(value));
    const least = known.length > 0 ? Math.min(...known) : NaN;
    const most = known.length > 0 ? Math.max(...known) : NaN;
    const bar = level ?? (least + most) / 2;
    if (least < most || !outcomes.includes('diverged')) level = bar;
    const sides = outcomes.map((outcome) => (outcome === 'diverged' ? outcome : outcome >= bar ? 'reached' : 'below'));
    const changes = [...sides.keys()].filter((i) => i > 0 && sides[i] !== sides[i - 1]);
    const isCrossing = (i: number): boolean => sides[i] !== 'diverged' && sides[i - 1] !== 'diverged';
    crossings ||= changes.filter(isCrossing).length;

    let finding: Finding | undefined;
    // Later rounds follow one pair only, or a ragged edge of divergence would multiply them.
    const pairs = isFirst ? changes : [...changes.filter(isCrossing), ...changes].slice(0, 1);
    for (const i of pairs) {
      const [from, to] = values.slice(i - 1, i + 1);
      const finer = valuesIn({ from, to, log: search.log }, search);
      if (Math.abs(to - from) > search.within && finer.length > 2) {
        finding = await searchAmong(finer);
      } else if (isCrossing(i)) {
        const [below, reached] = sides[i] === 'reached' ? [from, to] : [to, from];
        finding = { kind: 'found', level: bar, rounds, below, reached, crossings };
      } else {
        finding = { kind: 'diverged', level: bar, rounds, at: sides[i] === 'diverged' ? to : from };
      }
      if (finding.kind !== 'diverged' || isCrossing(i)) return finding;
    }
    if (finding) return finding;
    if (!isFirst) return { kind: 'unsteady', level: bar, rounds };
    if (sides[0] === 'diverged') return { kind: 'diverged', level: bar, rounds, at: values[0] };
    return { kind: sides[0] === 'reached' ? 'always' : 'never', level: bar, rounds, least, most, tried: values.length };
  };
  return searchAmong(firstRound(search));
}
