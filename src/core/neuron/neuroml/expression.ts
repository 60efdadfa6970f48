/** Translates LEMS expressions, which work in SI units, into formulas in mV, ms and mM. */
import { FUNCTIONS } from '../../formula/evaluate';
import { MAX_FORMULA_LENGTH, parseEquation } from '../../formula/parse';
import { FormulaError, type Formula } from '../../formula/tree';
import { tidy } from './quantities';

/** A term's value in SI units is `text` times `scale`. */
export interface LemsTerm {
  text: string;
  scale: number;
  /** The precedence of the term's outermost operator. */
  precedence: number;
}

const SUM = 0;
const PRODUCT = 1;
const ATOM = 2;

function term(text: string, scale: number, precedence: number): LemsTerm {
  if (text.length > MAX_FORMULA_LENGTH)
    throw new FormulaError(`Written out, it passes the limit of ${MAX_FORMULA_LENGTH} characters.`);
  return { text, scale, precedence };
}

export const termOf = (text: string, scale = 1): LemsTerm => term(text, scale, /^[\w.]+$/.test(text) ? ATOM : SUM);

const within = ({ text, precedence }: LemsTerm, least: number): string => (precedence < least ? `(${text})` : text);

/** Writes the same value with another scale. */
export function rescaled(given: LemsTerm, scale: number): LemsTerm {
  const factor = tidy(given.scale / scale);
  if (factor === 1) return { ...given, scale };
  const value = Number(given.text);
  if (Number.isFinite(value)) return termOf(String(tidy(value * factor)), scale);
  return { text: `${within(given, PRODUCT)}*${factor}`, scale, precedence: PRODUCT };
}

function operate(name: string, args: LemsTerm[]): LemsTerm {
  const [a, b] = args;
  const plain = args.map((arg) => rescaled(arg, 1));
  if (name === 'neg') return term(`-${within(a, PRODUCT)}`, a.scale, SUM);
  if (name === 'pow') return term(plain.map((arg) => within(arg, ATOM)).join('^'), 1, PRODUCT);
  if (name === 'add' || name === 'sub')
    return term(a.text + (name === 'add' ? '+' : '-') + within(rescaled(b, a.scale), PRODUCT), a.scale, SUM);
  if (name === 'mul' || name === 'div') {
    const scale = name === 'mul' ? a.scale * b.scale : a.scale / b.scale;
    if (b.text === '1') return { ...a, scale };
    return term(within(a, PRODUCT) + (name === 'mul' ? '*' : '/') + within(b, ATOM), scale, PRODUCT);
  }
  if (name === 'H' && args.length === 1) return term(`if(${a.text} < 0, 0, 1)`, 1, ATOM);
  if (FUNCTIONS.get(name)?.length !== args.length) throw new FormulaError(`The function ${name} is not supported.`);
  return term(`${name}(${plain.map(({ text }) => text).join(', ')})`, 1, ATOM);
}

type Resolve = (name: string) => LemsTerm;

export function translate(text: string, resolve: Resolve): LemsTerm {
  const visit = (formula: Formula): LemsTerm => {
    if (formula.kind === 'name') return resolve(formula.name);
    if (formula.kind === 'call') return operate(formula.name, formula.args.map(visit));
    if (formula.unit) throw new FormulaError('A number in an expression takes no unit.');
    return termOf(String(formula.value));
  };
  return visit(parseEquation(termOf(text).text));
}

const depthOf = (text: string): number => text.split('(').length - text.split(')').length;

/** Splits at the first operator that stands in no brackets. */
function split(text: string, operator: RegExp): [string, string, string] | undefined {
  const match = [...text.matchAll(operator)].find(({ index }) => depthOf(text.slice(0, index)) === 0);
  return match && [text.slice(0, match.index), match[1], text.slice(match.index + match[0].length)];
}

const SIGNS: Record<string, string> = { lt: '<', leq: '<=', gt: '>', geq: '>=' };

/** Writes a term that is `yes` where a condition such as `v .lt. a .and. v .gt. b` holds, and `no` elsewhere. */
export function branch(condition: string, yes: LemsTerm, no: LemsTerm, resolve: Resolve): LemsTerm {
  const text = termOf(condition.trim()).text;
  const parts = split(text, /\.(or)\./g) ?? split(text, /\.(and)\./g) ?? split(text, /\.(lt|leq|gt|geq|eq|neq)\./g);
  if (!parts) {
    if (/^\(.*\)$/s.test(text)) return branch(text.slice(1, -1), yes, no, resolve);
    throw new FormulaError('Its condition compares nothing.');
  }
  const [left, operator, right] = parts;
  if (operator === 'or') return branch(left, yes, branch(right, yes, no, resolve), resolve);
  if (operator === 'and') return branch(left, branch(right, yes, no, resolve), no, resolve);
  const a = translate(left, resolve);
  const b = rescaled(translate(right, resolve), a.scale);
  const test = /^n?eq$/.test(operator)
    ? `abs(${operate('sub', [a, b]).text}) ${operator === 'eq' ? '<=' : '>'} 0`
    : `${a.text} ${SIGNS[operator]} ${b.text}`;
  return term(`if(${test}, ${yes.text}, ${rescaled(no, yes.scale).text})`, yes.scale, ATOM);
}
