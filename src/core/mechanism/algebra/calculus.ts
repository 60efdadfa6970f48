/** Differentiates terms, and splits those that are linear. */
import { present } from '../../assert';
import { add, apply, div, isZero, memoised, mul, neg, ONE, same, select, sub, ZERO, type Term } from './terms';

const square = (x: Term): Term => mul(x, x);
const inverseRoot = (x: Term): Term => div(1, apply('sqrt', sub(1, square(x))));

/** The slope of each function of one argument x, whose value there is y. */
const SLOPES: Record<string, ((x: Term, y: Term) => Term) | undefined> = {
  // The bound keeps the slope of a saturated sigmoid at 0, where its exponential has overflowed.
  exp: (_, y) => apply('min', y, 1e18),
  log: (x) => div(1, x),
  ln: (x) => div(1, x),
  log10: (x) => div(Math.LOG10E, x),
  log2: (x) => div(Math.LOG2E, x),
  sqrt: (_, y) => div(0.5, y),
  abs: (x) => select(apply('isLess', x, 0), -1, 1),
  sin: (x) => apply('cos', x),
  cos: (x) => neg(apply('sin', x)),
  tan: (_, y) => add(1, square(y)),
  asin: inverseRoot,
  acos: (x) => neg(inverseRoot(x)),
  atan: (x) => div(1, add(1, square(x))),
  sinh: (x) => apply('cosh', x),
  cosh: (x) => apply('sinh', x),
  tanh: (_, y) => sub(1, square(y)),
  // The closed form cancels near 0, where the series takes over.
  exprelr: (x, y) =>
    select(apply('isLess', apply('abs', x), 0.05), sub(div(x, 6), 0.5), mul(y, sub(div(sub(1, y), x), 1))),
};

const STEPWISE = ['floor', 'ceil', 'isLess', 'isAtMost'];

/** Makes a function that gives the partial derivative of a term by a name. */
export const differentiating = (name: Term): ((term: Term) => Term) =>
  memoised((term, slopeOf) => {
    const { op, args } = term;
    if (!term.names.has(name.name) || STEPWISE.includes(op)) return ZERO;
    if (op === 'name') return ONE;
    const [a, b, c] = args;
    switch (op) {
      case 'add':
      case 'sub':
        return apply(op, slopeOf(a), slopeOf(b));
      case 'neg':
        return neg(slopeOf(a));
      case 'mul':
        return add(mul(slopeOf(a), b), mul(a, slopeOf(b)));
      case 'div':
      case 'steadyState':
        return div(sub(slopeOf(a), mul(term, slopeOf(b))), b);
      case 'pow':
        return add(
          mul(mul(b, same(b, ONE) ? ONE : apply('pow', a, sub(b, 1))), slopeOf(a)),
          mul(mul(term, apply('log', a)), slopeOf(b)),
        );
      case 'min':
        return select(apply('isLess', a, b), slopeOf(a), slopeOf(b));
      case 'max':
        return select(apply('isLess', b, a), slopeOf(a), slopeOf(b));
      case 'select':
        return select(a, slopeOf(b), slopeOf(c));
      case 'ifTrue':
      case 'ifFalse':
        return apply(op, a, slopeOf(b));
      default:
        return mul(present(SLOPES[op], `the slope of ${op}`)(a, term), slopeOf(a));
    }
  });

/** The term `offset + slope·x`, where neither part holds x. */
export interface Line {
  offset: Term;
  slope: Term;
}

/** Splits a term that is linear in a name, and gives undefined for any other. */
export function lineOf(whole: Term, name: Term): Line | undefined {
  return memoised<Line | undefined>((term, recur) => {
    if (!term.names.has(name.name)) return { offset: term, slope: ZERO };
    if (term.op === 'name') return { offset: ZERO, slope: ONE };
    const lines = term.args.flatMap((argument) => recur(argument) ?? []);
    if (lines.length < term.args.length) return undefined;
    const [a, b, c] = lines;
    const partwise = (part: (key: keyof Line) => Term): Line => ({ offset: part('offset'), slope: part('slope') });
    switch (term.op) {
      case 'add':
      case 'sub':
      case 'neg':
        return partwise((key) => apply(term.op, ...lines.map((line) => line[key])));
      case 'mul':
        if (isZero(a.slope)) return partwise((key) => mul(a.offset, b[key]));
        return isZero(b.slope) ? partwise((key) => mul(a[key], b.offset)) : undefined;
      case 'div':
        return isZero(b.slope) ? partwise((key) => div(a[key], b.offset)) : undefined;
      case 'select':
        return isZero(a.slope) ? partwise((key) => select(a.offset, b[key], c[key])) : undefined;
      default:
        return undefined;
    }
  })(whole);
}
