/**
 * Rewrites a formula whose value fits float32 but whose parts overflow, as in `exp(u)/(1+exp(u))`, by the log-sum-exp
 * trick.
 */
import { present } from '../assert';
import { compile, OPERATIONS } from './evaluate';
import { call, namesIn, nodesOf, number, type Formula } from './tree';

/** This is below float32's largest value, since a shader compiler may reorder small factors. */
const LARGEST = 1e34;
const TRIAL_STRIDE = 5;

/** The value `mantissa · exp(exponent)`. */
interface Scaled {
  mantissa: Formula;
  exponent?: Formula;
}

const ZERO = number(0);
const ONE = number(1);

const isExtreme = (value: number): boolean =>
  Math.abs(value) > LARGEST || (value !== 0 && Math.abs(value) < 1 / LARGEST);

const joined = ({ mantissa, exponent }: Scaled): Formula =>
  exponent ? call('mul', mantissa, call('exp', exponent)) : mantissa;

/** Adds or subtracts two terms, with the larger exponent factored out of both. */
function summed(name: string, a: Scaled, b: Scaled): Scaled {
  if (!a.exponent && !b.exponent) return { mantissa: call(name, a.mantissa, b.mantissa) };
  const most = call('max', a.exponent ?? ZERO, b.exponent ?? ZERO);
  const terms = [a, b].map(({ mantissa, exponent = ZERO }) =>
    joined({ mantissa, exponent: call('sub', exponent, most) }),
  );
  return { mantissa: call(name, ...terms), exponent: most };
}

function scaled(formula: Formula): Scaled {
  if (formula.kind === 'number' && isExtreme(formula.value))
    return { mantissa: number(Math.sign(formula.value)), exponent: number(Math.log(Math.abs(formula.value))) };
  if (formula.kind !== 'call') return { mantissa: formula };
  const { name, args } = formula;
  const parts = args.map(scaled);
  const [a, b] = parts;
  switch (name) {
    case 'exp':
      return { mantissa: ONE, exponent: joined(a) };
    case 'cosh': {
      const half = (exponent: Formula): Scaled => ({ mantissa: number(0.5), exponent });
      return summed('add', half(joined(a)), half(call('neg', joined(a))));
    }
    case 'neg':
      return { ...a, mantissa: call(name, a.mantissa) };
    case 'add':
    case 'sub':
      return summed(name, a, b);
    case 'mul':
    case 'div':
      return {
        mantissa: call(name, a.mantissa, b.mantissa),
        exponent: b.exponent ? call(name === 'mul' ? 'add' : 'sub', a.exponent ?? ZERO, b.exponent) : a.exponent,
      };
    case 'pow':
      return {
        mantissa: call(name, a.mantissa, joined(b)),
        exponent: a.exponent && call('mul', a.exponent, joined(b)),
      };
    default:
      return { mantissa: call(name, ...parts.map(joined)) };
  }
}

const isExponential = (node: Formula): boolean => node.kind === 'call' && ['exp', 'cosh'].includes(node.name);

function canOverflow(formula: Formula): boolean {
  if (formula.kind !== 'call') return formula.kind === 'number' && isExtreme(formula.value);
  return (
    isExponential(formula) || (formula.name === 'div' ? canOverflow(formula.args[0]) : formula.args.some(canOverflow))
  );
}

/**
 * Whether a node multiplies or divides two parts that may overflow. Any other overflow is harmless, as in
 * `1/(1+exp(u))`, or means that the value itself is too large.
 */
const isAtRisk = (node: Formula): boolean =>
  node.kind === 'call' && ['mul', 'div'].includes(node.name) && node.args.every(canOverflow);

/** Evaluates a formula as if every part of it overflowed and underflowed as float32 does. */
function valueInFloat32Range(formula: Formula, valueOf: (name: string) => number): number {
  if (formula.kind === 'name') return valueOf(formula.name);
  let value = formula.kind === 'number' ? formula.value : 0;
  if (formula.kind === 'call') {
    const { name, args } = formula;
    const first = valueInFloat32Range(args[0], valueOf);
    value = present(OPERATIONS.get(name), name)(first, args.length > 1 ? valueInFloat32Range(args[1], valueOf) : first);
  }
  return isExtreme(value) ? value * (Math.abs(value) > 1 ? Infinity : 0) : value;
}

const trialsWithin = (reach: number): number[] =>
  Array.from({ length: (2 * reach) / TRIAL_STRIDE + 1 }, (_, i) => i * TRIAL_STRIDE - reach);

/** Compiles a formula in float64, with every name but the variable set to 1. */
const exactly = (formula: Formula, variable: string): ((x: number) => number) =>
  compile(formula, (name) => (x) => (name === variable ? x : 1));

/** Whether a formula's magnitude exceeds `bound` anywhere within `reach` of 0. */
export function exceeds(formula: Formula, variable: string, reach: number, bound: number): boolean {
  const at = exactly(formula, variable);
  return trialsWithin(reach).some((x) => Math.abs(at(x)) > bound);
}

/**
 * Cancels exponents before `exp` is applied. That costs more exponentials, so it is done only if the formula would
 * overflow within `reach` of 0, or if another name decides whether it does.
 */
export function avoidOverflow(formula: Formula, variable: string, reach: number): Formula {
  const risks = nodesOf(formula).filter(isAtRisk);
  if (risks.length === 0) return formula;
  const safe = joined(scaled(formula));
  const exponentials = risks.flatMap(nodesOf).filter(isExponential);
  if (exponentials.flatMap(namesIn).some((name) => name !== variable)) return safe;
  const at = exactly(safe, variable);
  const goesWrong = (x: number): boolean => {
    const exact = at(x);
    const narrow = valueInFloat32Range(formula, (name) => (name === variable ? x : 1));
    return Math.abs(exact) < LARGEST && !(Math.abs(narrow - exact) < 1e-6 * Math.abs(exact) + 1e-20);
  };
  return trialsWithin(reach).some(goesWrong) ? safe : formula;
}
