/**
 * Makes the formulas of a published model safe in float32. They were written for float64, which hides a 0/0 behind a
 * narrow guard and has room for huge intermediate values.
 */
import { pick } from '../../experiment/scope';
import { bridgeGaps } from '../../formula/bridges';
import { avoidOverflow } from '../../formula/overflow';
import { streamOf, uniform } from '../../random';
import { evaluator } from '../algebra/evaluate';
import { factorsOf, productOf, type TermFactor } from '../algebra/products';
import * as terms from '../algebra/terms';
import { apply, constant, div, isConstant, named, partsOf, sub, type Term } from '../algebra/terms';
import { isInVoltageAlone, isStatic } from '../contract';

/** The trials reach across the range of voltages, so that two terms which agree only in one piece are told apart. */
const TRIALS = Float64Array.of(0.3183, -7.389, 4.669, -1.618, -23.14, 31.41, -54.6, 66.7, -81.03, -109.7);
/** A guard that is narrower than this only steps around a singularity. */
const NARROW_GUARD = 1e-3;
/** Only a term with at most this many nodes is written out as a tree. */
const MAX_TREE = 600;
const LARGEST = 1e34;

const isParameter = (name: string): boolean => name.startsWith('parameter:');

/** Gives `a / b` as a term in parameters alone, if the two are proportional. */
function fixedRatio(a: Term, b: Term): Term | undefined {
  const ratio = div(a, b);
  const values = evaluator((name) => {
    const arbitrary = uniform(0, streamOf(name), 0, 0);
    return isParameter(name) ? 3 + arbitrary : TRIALS.map((trial) => trial + arbitrary);
  })(ratio);
  const found = [...TRIALS.keys()].map((i) => pick(values, i)).filter(Number.isFinite);
  if (found.length < TRIALS.length / 2 || !found.every((value) => Math.abs(value / found[0] - 1) < 1e-9))
    return undefined;
  return terms.substituting((name) => (isParameter(name) ? undefined : constant(TRIALS[0])))(ratio);
}

/** Rewrites one `a·u / (b·(exp(u) − 1))` among some factors with `exprelr(u)`. */
function withExprelr(factors: TermFactor[]): TermFactor[] | undefined {
  const varying = factors.filter(({ term }) => !isStatic(term));
  for (const bottom of varying.filter(({ term, inDenominator }) => inDenominator && /^(add|sub)$/.test(term.op))) {
    for (const exponential of terms.outermostParts([bottom.term], ({ op }) => op === 'exp')) {
      const [u] = exponential.args;
      const bottomScale = fixedRatio(bottom.term, sub(exponential, 1));
      for (const top of bottomScale ? varying.filter(({ inDenominator }) => !inDenominator) : []) {
        const topScale = fixedRatio(top.term, u);
        if (!topScale || !bottomScale) continue;
        const replacements = [div(topScale, bottomScale), apply('exprelr', u)];
        return [
          ...replacements.map((term) => ({ term, inDenominator: false })),
          ...factors.filter((factor) => factor !== top && factor !== bottom),
        ];
      }
    }
  }
  return undefined;
}

const isNarrow = (width: Term, distance: Term): boolean =>
  isConstant(width) && width.value > 0 && width.value <= NARROW_GUARD && distance.op === 'abs';

/** Drops `if (fabs(x) < 1e-6)` from around a branch that no longer needs it. */
function withoutGuard({ args: [condition, near, far] }: Term): Term | undefined {
  if (!/^is(Less|AtMost)$/.test(condition.op)) return undefined;
  const [low, high] = condition.args;
  const usual = isNarrow(high, low) ? far : isNarrow(low, high) ? near : undefined;
  return usual && factorsOf(usual).some(({ term }) => term.op === 'exprelr') ? usual : undefined;
}

/** Makes a function that removes each 0/0 of the usual form from a term, whatever its variable. */
export const removingSingularities = (): ((term: Term) => Term) =>
  terms.memoised((given, recur) => {
    if (isStatic(given)) return given;
    const term = terms.withArguments(given, recur);
    if (term.op === 'select') return withoutGuard(term) ?? term;
    const factors = /^(mul|div)$/.test(term.op) ? withExprelr(factorsOf(term)) : undefined;
    return factors ? productOf(factors) : term;
  });

/** Makes a function that bridges any other 0/0, and avoids overflow, in the parts of a term that hold only a voltage. */
export function bridging(reach: number): (term: Term) => Term {
  const voltages = new Float64Array(2 * reach + 1).map((_, i) => i - reach + 0.01);
  const valuesOf = evaluator(() => voltages);
  const anywhere = (term: Term, holds: (value: number, first: number) => boolean): boolean => {
    const values = valuesOf(term);
    return typeof values !== 'number' && values.some((value) => holds(value, values[0]));
  };
  const dividesByZero = ({ op, args }: Term): boolean =>
    op === 'div' && anywhere(args[1], (value, first) => value * first < 0);
  const overflows = (part: Term): boolean => anywhere(part, (value) => Math.abs(value) > LARGEST);
  return terms.replacing((term) => {
    if (!isInVoltageAlone(term) || term.size > MAX_TREE) return undefined;
    const [variable] = term.names;
    const parts = partsOf([term]);
    const hasPole = parts.some(dividesByZero);
    if (!hasPole && !parts.some(overflows)) return term;
    const formula = terms.formulaOf(term);
    return terms.termOf(avoidOverflow(hasPole ? bridgeGaps(formula, variable) : formula, variable, reach), named);
  });
}
