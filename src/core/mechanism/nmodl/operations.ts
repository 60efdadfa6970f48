/** The operators and built-in functions of NMODL, as terms. */
import { FUNCTIONS } from '../../formula/evaluate';
import { ownValue } from '../../schema/fields';
import { add, apply, div, mul, neg, select, sub, ZERO, type Term } from '../algebra/terms';
import { failAt, type Invocation } from './syntax';

const isEqual = (a: Term, b: Term): Term => apply('isAtMost', apply('abs', sub(a, b)), 0);

const isCondition = ({ op, args }: Term): boolean =>
  op === 'isLess' || op === 'isAtMost' || (op === 'select' && args.slice(1).every(isConditionOrBit));
const isConditionOrBit = (term: Term): boolean =>
  ['0', '1'].includes(term.key) || (term.depth < 16 && isCondition(term));

/** As in C, any number but 0 is true. */
export const truthOf = (term: Term): Term => (isCondition(term) ? term : apply('isLess', 0, apply('abs', term)));

const not = (term: Term): Term => select(truthOf(term), 0, 1);

export const OPERATORS: Record<string, (a: Term, b: Term) => Term> = {
  '+': add,
  '-': sub,
  '*': mul,
  '/': div,
  '^': (a, b) => apply('pow', a, b),
  neg,
  '!': not,
  '<': (a, b) => apply('isLess', a, b),
  '>': (a, b) => apply('isLess', b, a),
  '<=': (a, b) => apply('isAtMost', a, b),
  '>=': (a, b) => apply('isAtMost', b, a),
  '==': isEqual,
  '!=': (a, b) => not(isEqual(a, b)),
  '&&': (a, b) => select(truthOf(a), truthOf(b), 0),
  '||': (a, b) => select(truthOf(a), 1, truthOf(b)),
};

const truncated = (x: Term): Term => select(apply('isLess', x, 0), apply('ceil', x), apply('floor', x));

/** The functions of C that formulas lack or spell otherwise. Each one's `length` is its number of arguments. */
const OF_C: Record<string, (a: Term, b: Term) => Term> = {
  fabs: (x) => apply('abs', x),
  fmin: (a, b) => apply('min', a, b),
  fmax: (a, b) => apply('max', a, b),
  fmod: (a, b) => sub(a, mul(b, truncated(div(a, b)))),
  expm1: (x) => div(x, apply('exprelr', x)),
};

/** These print, or speak to NEURON's variable-step solver, and change no result. */
export const IGNORED_CALLS = ['printf', 'at_time'];

const RANDOM = /rand|^set_seed$/;

export function builtIn({ name, line }: Invocation, args: Term[]): Term {
  if (IGNORED_CALLS.includes(name)) return ZERO;
  if (name === 'net_event' || name === 'net_move')
    failAt(line, `${name} is not supported. A mechanism can only send events to itself, with net_send.`);
  if (RANDOM.test(name))
    failAt(line, `${name} is not supported. For random input, use a stimulus of kind "noise" or "poisson".`);
  const own = ownValue(OF_C, name);
  const count = (own ?? FUNCTIONS.get(name))?.length ?? failAt(line, `There is no function or procedure "${name}".`);
  if (count !== args.length) failAt(line, `${name} takes ${count === 1 ? 'one value' : 'two values'}.`);
  return own ? own(args[0], args[1]) : apply(name, ...args);
}
