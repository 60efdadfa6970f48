/** Evaluates formulas in float64, by turning their trees into closures. */
import { present } from '../assert';
import type { Formula } from './tree';

type Operation = (a: number, b: number) => number;

/** The functions that a user's formula may call. Each one's `length` is its number of arguments. */
export const FUNCTIONS = new Map<string, Operation>(
  Object.entries({
    exp: Math.exp,
    log: Math.log,
    ln: Math.log,
    log10: Math.log10,
    log2: Math.log2,
    sqrt: Math.sqrt,
    abs: Math.abs,
    floor: Math.floor,
    ceil: Math.ceil,
    sin: Math.sin,
    cos: Math.cos,
    tan: Math.tan,
    asin: Math.asin,
    acos: Math.acos,
    atan: Math.atan,
    sinh: Math.sinh,
    cosh: Math.cosh,
    tanh: Math.tanh,
    min: Math.min,
    max: Math.max,
    pow: Math.pow,
    exprelr: (x: number) => (x === 0 ? 1 : x / Math.expm1(x)),
  }),
);

export const OPERATIONS = new Map<string, Operation>([
  ...FUNCTIONS,
  ['add', (a, b) => a + b],
  ['sub', (a, b) => a - b],
  ['mul', (a, b) => a * b],
  ['div', (a, b) => a / b],
  ['neg', (a) => -a],
  ['isLess', (a, b) => Number(a < b)],
  ['isAtMost', (a, b) => Number(a <= b)],
  ['ifTrue', (condition, a) => (condition ? a : 0)],
  ['ifFalse', (condition, a) => (condition ? 0 : a)],
]);

/** Turns a tree into a float64 function of one number; `bind` says what each name is for that number. */
export function compile(formula: Formula, bind: (name: string) => (x: number) => number): (x: number) => number {
  if (formula.kind === 'number') return () => formula.value;
  if (formula.kind === 'name') return bind(formula.name);
  const operation = present(OPERATIONS.get(formula.name), `function ${formula.name}`);
  const [a, b] = formula.args.map((arg) => compile(arg, bind));
  // These cases skip the branch that is not taken, and spare plain arithmetic a call.
  switch (formula.name) {
    case 'ifTrue':
      return (x) => (a(x) ? b(x) : 0);
    case 'ifFalse':
      return (x) => (a(x) ? 0 : b(x));
    case 'add':
      return (x) => a(x) + b(x);
    case 'sub':
      return (x) => a(x) - b(x);
    case 'mul':
      return (x) => a(x) * b(x);
    case 'div':
      return (x) => a(x) / b(x);
  }
  return formula.args.length === 1 ? (x) => operation(a(x), 0) : (x) => operation(a(x), b(x));
}

/** Compiles a formula whose only name is its variable. */
export function functionOf(formula: Formula): (x: number) => number {
  return compile(formula, () => (x) => x);
}
