/**
 * The expressions of mechanisms. Inlining makes them share their parts, so they form a directed acyclic graph, and every
 * walk over one remembers the terms that it has seen. A term is simplified as it is built.
 */
import { OPERATIONS } from '../../formula/evaluate';
import { call, choice, type Formula } from '../../formula/tree';

export interface Term {
  /** `number`, `name`, `select`, an operation of formulas, or a function of kernels/neuron/membrane.eq. */
  readonly op: string;
  readonly args: readonly Term[];
  readonly value: number;
  readonly name: string;
  /** A hash of the whole expression, which equal terms share. */
  readonly key: string;
  readonly depth: number;
  /** The number of nodes that the term would have as a tree. */
  readonly size: number;
  readonly names: ReadonlySet<string>;
}

/** Hashes a text to 64 bits. */
export function digestOf(text: string): string {
  let a = 0x811c9dc5;
  let b = text.length;
  for (let i = 0; i < text.length; i++) {
    a = Math.imul(a ^ (a >>> 13) ^ text.charCodeAt(i), 0x01000193);
    b = Math.imul(b ^ (b >>> 15) ^ text.charCodeAt(i), 0x85ebca6b);
  }
  return `${(a >>> 0).toString(36)}.${(b >>> 0).toString(36)}`;
}

const NO_NAMES: ReadonlySet<string> = new Set();

function union(a: ReadonlySet<string>, b: ReadonlySet<string>): ReadonlySet<string> {
  if (a.size < b.size) return union(b, a);
  for (const name of b) if (!a.has(name)) return new Set([...a, ...b]);
  return a;
}

function leaf(op: string, value: number, name: string, key: string, names: ReadonlySet<string>): Term {
  return { op, args: [], value, name, key, depth: 0, size: 1, names };
}

export const constant = (value: number): Term => leaf('number', value, '', String(value), NO_NAMES);
export const named = (name: string): Term => leaf('name', 0, name, `$${name}`, new Set([name]));

export const ZERO = constant(0);
export const ONE = constant(1);

export const same = (a: Term, b: Term): boolean => a.key === b.key;
export const isConstant = ({ op }: Term): boolean => op === 'number';
export const isZero = (term: Term): boolean => isConstant(term) && term.value === 0;
const isOne = (term: Term): boolean => isConstant(term) && term.value === 1;

function simplified(op: string, args: Term[]): Term | undefined {
  const [a, b, c] = args;
  const fold = OPERATIONS.get(op);
  if (fold && args.every(isConstant)) return constant(fold(a.value, args[args.length - 1].value));
  switch (op) {
    case 'add':
      return isZero(a) ? b : isZero(b) ? a : undefined;
    case 'sub':
      return isZero(b) ? a : isZero(a) ? neg(b) : same(a, b) ? ZERO : undefined;
    case 'mul':
      return isZero(a) || isOne(b) ? a : isZero(b) || isOne(a) ? b : undefined;
    case 'div':
      if (b.op === 'div' && isOne(b.args[0])) return mul(a, b.args[1]);
      return isOne(b) || isZero(a) ? a : undefined;
    case 'pow':
      return isOne(b) ? a : undefined;
    case 'neg':
      if (a.op === 'mul' && a.args[0].key === '-1') return a.args[1];
      return a.op === 'neg' ? a.args[0] : undefined;
    case 'select':
      return isConstant(a) ? (a.value ? b : c) : same(b, c) ? b : undefined;
    default:
      return undefined;
  }
}

export type Operand = Term | number;

export function apply(op: string, ...operands: Operand[]): Term {
  const args = operands.map((operand) => (typeof operand === 'number' ? constant(operand) : operand));
  return (
    simplified(op, args) ?? {
      op,
      args,
      value: 0,
      name: '',
      key: digestOf(`${op} ${args.map(({ key }) => key).join()}`),
      depth: 1 + Math.max(...args.map(({ depth }) => depth)),
      size: args.reduce((sum, { size }) => sum + size, 1),
      names: args.reduce((names, arg) => union(names, arg.names), NO_NAMES),
    }
  );
}

export const add = (a: Operand, b: Operand): Term => apply('add', a, b);
export const sub = (a: Operand, b: Operand): Term => apply('sub', a, b);
export const mul = (a: Operand, b: Operand): Term => apply('mul', a, b);
export const div = (a: Operand, b: Operand): Term => apply('div', a, b);
export const neg = (a: Operand): Term => apply('neg', a);
export const sum = (terms: Term[]): Term => terms.reduce(add, ZERO);
/** A condition is 1 where it holds, and 0 elsewhere. */
export const select = (condition: Term, a: Operand, b: Operand): Term => apply('select', condition, a, b);

/** Makes a recursive function of terms that is computed once for equal terms. */
export function memoised<Result>(
  compute: (term: Term, recur: (term: Term) => Result) => Result,
): (term: Term) => Result {
  const known = new Map<string, Result>();
  const recur = (term: Term): Result => {
    if (!known.has(term.key)) known.set(term.key, compute(term, recur));
    return known.get(term.key) as Result;
  };
  return recur;
}

/** Rebuilds a term from changed arguments. */
export function withArguments(term: Term, change: (argument: Term) => Term): Term {
  const args = term.args.map((argument) => change(argument));
  return args.every((argument, i) => argument === term.args[i]) ? term : apply(term.op, ...args);
}

/** Makes a function that replaces each outermost part of a term for which `replacement` gives something. */
export const replacing = (replacement: (part: Term) => Term | undefined): ((term: Term) => Term) =>
  memoised((term, recur) => replacement(term) ?? withArguments(term, recur));

export const substituting = (replacement: (name: string) => Term | undefined): ((term: Term) => Term) =>
  replacing(({ op, name }) => (op === 'name' ? replacement(name) : undefined));

export const substitute = (term: Term, name: Term, value: Term): Term =>
  replacing((part) => (same(part, name) ? value : part.names.has(name.name) ? undefined : part))(term);

/** Lists each distinct part of some terms once. The arguments of a part that `stopsAt` accepts are left out. */
export function partsOf(terms: Iterable<Term>, stopsAt?: (part: Term) => boolean): Term[] {
  const parts = new Map<string, Term>();
  const visit = (term: Term): void => {
    if (parts.has(term.key)) return;
    parts.set(term.key, term);
    if (!stopsAt?.(term)) term.args.forEach(visit);
  };
  for (const term of terms) visit(term);
  return [...parts.values()];
}

export const outermostParts = (terms: Iterable<Term>, accepts: (part: Term) => boolean): Term[] =>
  partsOf(terms, accepts).filter(accepts);

export function termOf(formula: Formula, resolve: (name: string) => Term): Term {
  if (formula.kind === 'number') return constant(formula.value);
  if (formula.kind === 'name') return resolve(formula.name);
  return apply(formula.name, ...formula.args.map((argument) => termOf(argument, resolve)));
}

/** Writes a term out as a tree, which has about `size` nodes. */
export function formulaOf({ op, args, value, name }: Term): Formula {
  if (op === 'number') return { kind: 'number', value };
  if (op === 'name') return { kind: 'name', name };
  const parts = args.map(formulaOf);
  return op === 'select' ? choice(parts[0], parts[1], parts[2]) : call(op, ...parts);
}
