/** Takes products and quotients apart into their factors, and puts them together again. */
import { constant, div, isConstant, mul, neg, ONE, same, type Term } from './terms';

export interface TermFactor {
  term: Term;
  inDenominator: boolean;
}

/** A product is taken apart no further than this, since one with shared parts may have exponentially many factors. */
const MAX_LEVELS = 10;

export function factorsOf(term: Term, inDenominator = false, level = 0): TermFactor[] {
  const [a, b] = term.args;
  const within = (part: Term, flipped = false): TermFactor[] => factorsOf(part, inDenominator !== flipped, level + 1);
  if (level < MAX_LEVELS) {
    if (term.op === 'neg') return [{ term: constant(-1), inDenominator }, ...within(a)];
    if (term.op === 'mul') return [...within(a), ...within(b)];
    if (term.op === 'div') return [...within(a), ...within(b, true)];
  }
  return [{ term, inDenominator }];
}

/** Multiplies the numbers together, and divides at most once. */
export function productOf(factors: TermFactor[]): Term {
  const number = factors
    .filter(({ term }) => isConstant(term))
    .reduce((product, { term, inDenominator }) => (inDenominator ? product / term.value : product * term.value), 1);
  const side = (inDenominator: boolean, first: Term): Term =>
    factors
      .filter((factor) => factor.inDenominator === inDenominator && !isConstant(factor.term))
      .reduce((product, { term }) => mul(product, term), first);
  const magnitude = div(side(false, constant(Math.abs(number))), side(true, ONE));
  return number < 0 ? neg(magnitude) : magnitude;
}

/** Strikes out the factors that stand both above and below the line. A term that has none is returned as it is. */
export function cancelled(term: Term): Term {
  const factors = factorsOf(term);
  const left: TermFactor[] = [];
  for (const factor of factors) {
    const twin = left.findIndex(
      (other) => other.inDenominator !== factor.inDenominator && same(other.term, factor.term),
    );
    if (twin >= 0 && !isConstant(factor.term)) left.splice(twin, 1);
    else left.push(factor);
  }
  return left.length < factors.length ? productOf(left) : term;
}

/** Multiplies the first factor of a product, which is most often a parameter, so that the scale costs a step nothing. */
export function scaled(term: Term, scale: Term, level = 0): Term {
  const [a, b] = term.args;
  if (level >= MAX_LEVELS) return mul(term, scale);
  if (term.op === 'mul') return mul(scaled(a, scale, level + 1), b);
  if (term.op === 'div') return div(scaled(a, scale, level + 1), b);
  return term.op === 'neg' ? neg(scaled(a, scale, level + 1)) : mul(term, scale);
}
