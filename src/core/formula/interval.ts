/** Interval arithmetic: bounds on a formula's values while each of its names stays within bounds. */
import { present } from '../assert';
import { OPERATIONS } from './evaluate';
import type { Formula } from './tree';

export type Interval = readonly [least: number, most: number];
type IntervalRule = (a: Interval, b: Interval) => Interval;

const ANYTHING: Interval = [-Infinity, Infinity];

function hull(...values: number[]): Interval {
  const least = Math.min(...values);
  return Number.isNaN(least) ? ANYTHING : [least, Math.max(...values)];
}

const holdsZero = ([least, most]: Interval): boolean => least <= 0 && most >= 0;
const reaches = ([least, most]: Interval, first: number, period: number): boolean =>
  Math.ceil((least - first) / period) <= (most - first) / period;

const magnitude = (a: Interval): Interval => hull(Math.abs(a[0]), Math.abs(a[1]), holdsZero(a) ? 0 : Math.abs(a[0]));

function cosine(a: Interval): Interval {
  const [least, most] = hull(Math.cos(a[0]), Math.cos(a[1]));
  return [reaches(a, Math.PI, 2 * Math.PI) ? -1 : least, reaches(a, 0, 2 * Math.PI) ? 1 : most];
}

/** For an operation whose extremes lie at the ends of its arguments' intervals. */
const atEnds =
  (operation: (a: number, b: number) => number): IntervalRule =>
  (a, b) =>
    hull(operation(a[0], b[0]), operation(a[0], b[1]), operation(a[1], b[0]), operation(a[1], b[1]));

const quotient = atEnds((a, b) => a / b);
const power = atEnds(Math.pow);

/** The operations that are not monotonic in each argument. */
const RULES: Record<string, IntervalRule | undefined> = {
  abs: magnitude,
  cos: cosine,
  sin: (a) => cosine([a[0] - Math.PI / 2, a[1] - Math.PI / 2]),
  tan: (a) => (reaches(a, Math.PI / 2, Math.PI) ? ANYTHING : hull(Math.tan(a[0]), Math.tan(a[1]))),
  cosh: (a) => hull(...magnitude(a).map(Math.cosh)),
  sqrt: (a) => hull(Math.sqrt(Math.max(a[0], 0)), Math.sqrt(Math.max(a[1], 0))),
  div: (a, b) => (holdsZero(b) ? ANYTHING : quotient(a, b)),
  pow(a, b) {
    if (b[0] === b[1] && b[0] % 2 === 0) return power(magnitude(a), b);
    return a[0] < 0 && holdsZero(a) && !(b[0] === b[1] && b[0] > 0) ? ANYTHING : power(a, b);
  },
};

/** Turns a tree into a function that gives bounds on its value. `bind` gives the present bounds of a name. */
export function compileInterval(formula: Formula, bind: (name: string) => () => Interval): () => Interval {
  if (formula.kind === 'name') return bind(formula.name);
  if (formula.kind === 'number') {
    const value: Interval = [formula.value, formula.value];
    return () => value;
  }
  const rule = RULES[formula.name] ?? atEnds(present(OPERATIONS.get(formula.name), `function ${formula.name}`));
  const [a, b = (): Interval => [0, 0]] = formula.args.map((arg) => compileInterval(arg, bind));
  return () => rule(a(), b());
}
