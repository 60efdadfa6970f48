/** Keeps a formula whose value fits float32 from overflowing on the way to it, as `exp(u)/(1+exp(u))` would. */
import { present } from '../assert';
import { compile, OPERATIONS } from './evaluate';
import { call, namesIn, nodesOf, number, type Formula } from './tree';

/** Short of float32's range, since a compiler may move small factors about. */
const LARGEST = 1e34;
const TRIAL_STRIDE = 5;

/** `digits · exp(exponent)`. */
interface Scaled {
  digits: Formula;
  exponent?: Formula;
}

const [ZERO, ONE] = [number(0), number(1)];

const isExtreme = (value: number): boolean => value !== 0 && Math.abs(Math.log(Math.abs(value))) > Math.log(LARGEST);

const joined = ({ digits, exponent }: Scaled): Formula =>
  exponent ? call('mul', digits, call('exp', exponent)) : digits;

/** The larger exponent is taken out of both terms. */
function summed(name: string, a: Scaled, b: Scaled): Scaled {
  if (!a.exponent && !b.exponent) return { digits: call(name, a.digits, b.digits) };
  const most = call('max', a.exponent ?? ZERO, b.exponent ?? ZERO);
  const terms = [a, b].map(({ digits, exponent = ZERO }) => joined({ digits, exponent: call('sub', exponent, most) }));
  return { digits: call(name, ...terms), exponent: most };
}

function scaled(formula: Formula): Scaled {
  if (formula.kind === 'number' && isExtreme(formula.value))
    return { digits: number(Math.sign(formula.value)), exponent: number(Math.log(Math.abs(formula.value))) };
  if (formula.kind !== 'call') return { digits: formula };
  const { name, args } = formula;
  const parts = args.map(scaled);
  const [a, b] = parts;
  switch (name) {
    case 'exp':
      return { digits: ONE, exponent: joined(a) };
    case 'cosh': {
      const half = (exponent: Formula): Scaled => ({ digits: number(0.5), exponent });
      return summed('add', half(joined(a)), half(call('neg', joined(a))));
    }
    case 'neg':
      return { ...a, digits: call(name, a.digits) };
    case 'add':
    case 'sub':
      return summed(name, a, b);
    case 'mul':
    case 'div':
      return {
        digits: call(name, a.digits, b.digits),
        exponent: b.exponent ? call(name === 'mul' ? 'add' : 'sub', a.exponent ?? ZERO, b.exponent) : a.exponent,
      };
    case 'pow':
      return { digits: call(name, a.digits, joined(b)), exponent: a.exponent && call('mul', a.exponent, joined(b)) };
    default:
      return { digits: call(name, ...parts.map(joined)) };
  }
}

const isExponential = (node: Formula): boolean => node.kind === 'call' && ['exp', 'cosh'].includes(node.name);

function canSoar(formula: Formula): boolean {
  if (formula.kind !== 'call') return formula.kind === 'number' && isExtreme(formula.value);
  return isExponential(formula) || (formula.name === 'div' ? canSoar(formula.args[0]) : formula.args.some(canSoar));
}

/** Elsewhere an overflow does no harm, as in `1/(1+exp(u))`, or the value itself is too large. */
const isAtRisk = (node: Formula): boolean =>
  node.kind === 'call' && ['mul', 'div'].includes(node.name) && node.args.every(canSoar);

/** Its value if every part of it had float32's range. */
function narrowValue(formula: Formula, valueOf: (name: string) => number): number {
  if (formula.kind === 'name') return valueOf(formula.name);
  const [a, b] = formula.kind === 'call' ? formula.args.map((arg) => narrowValue(arg, valueOf)) : [];
  const value = formula.kind === 'call' ? present(OPERATIONS.get(formula.name), formula.name)(a, b) : formula.value;
  return isExtreme(value) ? value * (Math.abs(value) > 1 ? Infinity : 0) : value;
}

const trialsWithin = (reach: number): number[] =>
  Array.from({ length: (2 * reach) / TRIAL_STRIDE + 1 }, (_, i) => i * TRIAL_STRIDE - reach);

/** Every other name is 1. */
const exactly = (formula: Formula, variable: string): ((x: number) => number) =>
  compile(formula, (name) => (x) => (name === variable ? x : 1));

/** Whether it passes `bound`, as far as `reach` either side of 0. */
export function exceeds(formula: Formula, variable: string, reach: number, bound: number): boolean {
  const at = exactly(formula, variable);
  return trialsWithin(reach).some((x) => Math.abs(at(x)) > bound);
}

/**
 * Cancels exponents before they are raised. That costs more exponentials, so it is done only if the formula would
 * go wrong within `reach` either side of 0, or if that depends on another name.
 */
export function avoidOverflow(formula: Formula, variable: string, reach: number): Formula {
  const risks = nodesOf(formula).filter(isAtRisk);
  if (risks.length === 0) return formula;
  const safe = joined(scaled(formula));
  const exponentials = risks.flatMap(nodesOf).filter(isExponential);
  if (exponentials.flatMap(namesIn).some((name) => name !== variable)) return safe;
  const at = exactly(safe, variable);
  const goesWrong = (x: number): boolean => {
    const [exact, narrow] = [at(x), narrowValue(formula, (name) => (name === variable ? x : 1))];
    return Math.abs(exact) < LARGEST && !(Math.abs(narrow - exact) < 1e-6 * Math.abs(exact) + 1e-20);
  };
  return trialsWithin(reach).some(goesWrong) ? safe : formula;
}
