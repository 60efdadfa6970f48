/** Finds where a measure crosses a level, by cutting a bracket into several parts a round. */
import { evenSteps, type Span } from '../../core/experiment/spans';

export interface Search extends Span {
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
  /** The ends of a bracket gave other answers when they ran again. */
  | { kind: 'unsteady' }
);

function valuesIn(span: Span, { count, whole }: Search): number[] {
  const values = [...evenSteps(span, count)];
  return [...new Set(whole ? values.map(Math.round) : values)];
}

export const firstRound = (search: Search): number[] => valuesIn(search, search);

/** `measure` runs a round, and gives NaN for a point without the measure, which counts as below any level. */
export async function bisect(search: Search, measure: (values: number[]) => Promise<number[]>): Promise<Finding> {
  let { level } = search;
  let values = firstRound(search);
  let crossings: number | undefined;
  for (let rounds = 1; ; rounds++) {
    const measured = await measure(values);
    const known = measured.filter((value) => !Number.isNaN(value));
    const [least, most] = known.length > 0 ? [Math.min(...known), Math.max(...known)] : [NaN, NaN];
    const bar = (level ??= (least + most) / 2);
    const reaches = measured.map((value) => value >= bar);
    const changes = [...reaches.keys()].filter((i) => i > 0 && reaches[i] !== reaches[i - 1]);
    if (changes.length === 0 && rounds > 1) return { kind: 'unsteady', level, rounds };
    if (changes.length === 0)
      return { kind: reaches[0] ? 'always' : 'never', level, rounds, least, most, tried: values.length };
    crossings ??= changes.length;
    const [i] = changes;
    const [from, to] = [values[i - 1], values[i]];
    values = valuesIn({ from, to, log: search.log }, search);
    if (Math.abs(to - from) <= search.within || values.length <= 2) {
      const [below, reached] = reaches[i] ? [from, to] : [to, from];
      return { kind: 'found', level, rounds, below, reached, crossings };
    }
  }
}
