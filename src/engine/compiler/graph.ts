import { present } from '../../core/assert';
import { OPERATIONS } from '../../core/formula/evaluate';
import type { Formula } from '../../core/formula/tree';
import type { EquationLibrary } from './library';

export type ValueType = 'float' | 'int' | 'mask';

/** One operation in a lane's straight-line code. Ids ascend from inputs to results. */
export interface Node {
  id: number;
  op: string;
  type: ValueType;
  args: Node[];
  /** A constant's value, a shift's distance, or a table's column. */
  value: number;
  /** An input's name. */
  name: string;
}

const RESULT_TYPES: Record<string, ValueType | undefined> = {
  less: 'mask',
  atMost: 'mask',
  beyond: 'mask',
  both: 'mask',
  either: 'mask',
  not: 'mask',
  float: 'float',
  int: 'int',
  smallInt: 'int',
  gather: 'float',
  recorded: 'float',
};

/** Taking a greater offset out of an exponent would lose precision. */
const MAX_OFFSET = 8;

const isConstant = ({ op, value }: Node, wanted: number): boolean => op === 'constant' && value === wanted;

/** An affine function of a node: `slope · base + offset`. */
interface Affine {
  base: Node;
  slope: number;
  offset: number;
}

function affineOf(node: Node): Affine {
  const { op, args } = node;
  const whole = { base: node, slope: 1, offset: 0 };
  const fixed = args.findIndex((arg) => arg.op === 'constant');
  if (op !== 'neg' && (fixed < 0 || !['add', 'sub', 'mul'].includes(op))) return whole;
  const { base, slope, offset } = affineOf(args[op === 'neg' ? 0 : 1 - fixed]);
  const value = op === 'neg' ? -1 : args[fixed].value;
  const moved = (times: number, plus: number): Affine => ({
    base,
    slope: times * slope,
    offset: times * offset + plus,
  });
  if (op === 'sub') return fixed === 1 ? moved(1, -value) : moved(-1, value);
  return op === 'add' ? moved(1, value) : moved(value, 0);
}

/** Builds a dataflow graph from equations, with inlining, constant folding and common subexpression elimination. */
export class Graph {
  private readonly nodes = new Map<string, Node>();

  constructor(private readonly library: EquationLibrary) {}

  constant(value: number, type: ValueType = 'float'): Node {
    return this.node('constant', type, [], value);
  }

  input(name: string, type: ValueType): Node {
    return this.node('input', type, [], 0, name);
  }

  /** Adds an operation with an immediate operand, such as a shift or a table look-up. */
  withImmediate(op: string, arg: Node, value: number): Node {
    return this.node(op, RESULT_TYPES[op] ?? arg.type, [arg], value);
  }

  /** Calls a function of the library, or else an operation of the target. */
  call(name: string, ...given: (Node | number)[]): Node {
    const args = given.map((arg) => (typeof arg === 'number' ? this.constant(arg) : arg));
    const fold = OPERATIONS.get(name);
    if (fold && args.every(({ op, type }) => op === 'constant' && type === 'float')) {
      return this.constant(fold(args[0].value, args[args.length - 1].value));
    }
    // A branch that is never taken may hold a constant that no target can write.
    if ((name === 'ifTrue' || name === 'ifFalse') && args[0].op === 'constant')
      return Boolean(args[0].value) === (name === 'ifTrue') ? args[1] : this.constant(0);
    // A condition that was turned into 1 or 0 needs no second comparison.
    if (name === 'less' && isConstant(args[0], 0) && args[1].op === 'when') {
      const [mask, yes, no] = args[1].args;
      if (isConstant(yes, 1) && isConstant(no, 0)) return mask;
    }
    const definition = this.library.get(name);
    if (definition) return this.callByName(name, (parameter) => args[definition.parameters.indexOf(parameter)]);

    const [a, b] = args;
    if (name === 'series')
      return args.slice(1).reduceRight((sum, term) => this.call('add', term, this.call('mul', a, sum)));
    if (name === 'exp') return this.exponential(a);
    if (name === 'pow') return this.power(a, b);
    if (name === 'shiftRight') return this.withImmediate(name, a, b.value);
    if (name === 'div' && b.op === 'constant') return this.call('mul', a, 1 / b.value);
    const one = name === 'mul' ? args.findIndex((arg) => isConstant(arg, 1)) : -1;
    if (one >= 0) return args[1 - one];

    // A literal beside an integer is taken as an integer.
    const integer = args.some(({ type }) => type === 'int');
    const typed = args.map((arg) => (integer && arg.op === 'constant' ? this.constant(arg.value | 0, 'int') : arg));
    return this.node(name, RESULT_TYPES[name] ?? typed[typed.length - 1].type, typed);
  }

  /** Calls a function of the library, asking for each argument by its name. */
  callByName(name: string, argument: (parameter: string) => Node): Node {
    const { parameters, result, locals } = present(this.library.get(name), `equation ${name}`);
    const known = new Map<string, Node>();
    const resolve = (word: string): Node => {
      const local = locals.get(word);
      const node =
        known.get(word) ??
        (local
          ? this.lower(local, resolve)
          : parameters.includes(word)
            ? argument(word)
            : this.callByName(word, argument));
      known.set(word, node);
      return node;
    };
    return this.lower(result, resolve);
  }

  lower(formula: Formula, resolve: (name: string) => Node): Node {
    if (formula.kind === 'number') return this.constant(formula.value);
    if (formula.kind === 'name') return resolve(formula.name);
    return this.call(formula.name, ...formula.args.map((arg) => this.lower(arg, resolve)));
  }

  sum(terms: Node[]): Node {
    return terms.length === 0 ? this.constant(0) : terms.reduce((sum, term) => this.call('add', sum, term));
  }

  private power(base: Node, exponent: Node): Node {
    const n = exponent.value;
    if (exponent.op !== 'constant' || !Number.isInteger(n)) return this.call('realPower', base, exponent);
    if (n < 0) return this.call('div', 1, this.call('pow', base, -n));
    if (n === 0) return this.constant(1);
    const half = this.call('pow', base, Math.floor(n / 2));
    return this.call('mul', this.call('mul', half, half), n % 2 === 1 ? base : 1);
  }

  /**
   * Lowers `exp` for a target with a native `exp2`. In exp(k·x + c) the offset becomes a factor, so that all such terms
   * with one k share their exponential.
   */
  private exponential(exponent: Node): Node {
    const { base, slope, offset } = affineOf(exponent);
    const power = (of: Node, times: number): Node => this.call('exp2', this.call('mul', of, times * Math.LOG2E));
    return Math.abs(offset) <= MAX_OFFSET ? this.call('mul', power(base, slope), Math.exp(offset)) : power(exponent, 1);
  }

  private node(op: string, type: ValueType, args: Node[], value = 0, name = ''): Node {
    const key = [op, type, value, name, ...args.map(({ id }) => id)].join(' ');
    const node = this.nodes.get(key) ?? { id: this.nodes.size, op, type, args, value, name };
    this.nodes.set(key, node);
    return node;
  }
}

/**
 * Lists all nodes that the results need, in topological order. The arguments of a node that is `known` are not needed.
 */
export function schedule(results: Node[], known?: (node: Node) => boolean): Node[] {
  const needed = new Set(results);
  for (const node of needed) for (const arg of known?.(node) ? [] : node.args) needed.add(arg);
  return [...needed].sort((a, b) => a.id - b.id);
}

/** A division or an exponential takes a GPU about as long as this many additions. */
const SLOW_LATENCY = 6;

const latencyOf = ({ op, args }: Node): number =>
  op === 'div' || op === 'exp2' ? SLOW_LATENCY : Math.min(args.length, 1);

/** Lists the same nodes by critical-path list scheduling: those with the longest chain of work after them come first. */
export function scheduleByCriticalPath(results: Node[]): Node[] {
  const nodes = schedule(results);
  const paths = new Map<Node, number>();
  const pathOf = (node: Node): number => paths.get(node) ?? latencyOf(node);
  for (const node of nodes.toReversed())
    for (const arg of node.args) paths.set(arg, Math.max(pathOf(arg), pathOf(node) + latencyOf(arg)));
  return nodes.sort((a, b) => pathOf(b) - pathOf(a));
}
