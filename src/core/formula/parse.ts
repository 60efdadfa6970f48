/** A recursive-descent parser of formulas, whose numbers may have units. */
import { quote, suggest } from '../problem';
import { asciiUnits, parseUnit } from '../units';
import { FUNCTIONS } from './evaluate';
import { call, choice, FormulaError, nodesOf, number, type Formula } from './tree';

export const MAX_FORMULA_LENGTH = 1000;
const MAX_DEPTH = 64;

const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/y;
const NAME = /[A-Za-z][A-Za-z0-9_]*/y;
const UNIT_TERM = /(?:[*/]\s*)?[A-Za-z][A-Za-z0-9_]*(?:\^-?\d)?/y;

class Parser {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly checkCall: (name: string, count: number) => void,
  ) {}

  whole(): Formula {
    const formula = this.sum();
    if (this.take(/,\d/y)) throw new FormulaError('Write decimals with a point, and no thousands separator.');
    if (this.take(/[<>]/y)) throw new FormulaError('A comparison stands only in if(a < b, x, y).');
    if (this.at < this.text.length) this.expected('an operator');
    return formula;
  }

  private sum(): Formula {
    let left = this.product();
    for (let sign; (sign = this.take(/[+-]/y));) left = call(sign === '+' ? 'add' : 'sub', left, this.product());
    return left;
  }

  private product(): Formula {
    let left = this.signed();
    for (let sign; (sign = this.take(/[*/]/y));) left = call(sign === '*' ? 'mul' : 'div', left, this.signed());
    this.refuseJuxtaposition();
    return left;
  }

  /** Papers print a product with no sign between its factors, so that mistake gets advice of its own. */
  private refuseJuxtaposition(): void {
    if (!this.peek(/[([A-Za-z]/y)) return;
    const word = this.peek(NAME);
    if (word && word !== 'V' && parseUnit(word) && !FUNCTIONS.has(word))
      throw new FormulaError(`A unit stands only after a number. Write * 1 ${word}.`);
    const rest = quote(this.text.slice(this.at));
    throw new FormulaError(`To multiply, write * before ${rest}, as in 0.1*(v+40).`);
  }

  /** Brackets, signs and powers all nest through here. */
  private signed(): Formula {
    if (this.depth++ > MAX_DEPTH) throw new FormulaError(`It nests too deeply. The limit is ${MAX_DEPTH} levels.`);
    const formula = this.signedOrPower();
    this.depth--;
    return formula;
  }

  private signedOrPower(): Formula {
    const sign = this.take(/[+-]/y);
    if (!sign) {
      const base = this.atom();
      return this.take(/\^|\*\*/y) ? call('pow', base, this.signed()) : base;
    }
    const operand = this.signed();
    if (sign === '+') return operand;
    return operand.kind === 'number' ? { ...operand, value: -operand.value } : call('neg', operand);
  }

  private atom(): Formula {
    const digits = this.take(NUMBER);
    if (digits) {
      const unit = this.unit();
      return unit ? { kind: 'number', value: Number(digits), unit } : number(Number(digits));
    }
    const name = this.take(NAME);
    if (!this.take(/\(/y)) {
      if (!name && this.peek(/[[{]/y)) throw new FormulaError('Use round brackets only.');
      if (!name) this.expected('a number or a name');
      return name === 'pi' ? number(Math.PI) : { kind: 'name', name };
    }
    if (name === 'if') return this.branches();
    const args = [this.sum()];
    while (name && this.take(/,/y)) args.push(this.sum());
    if (!this.take(/\)/y)) this.expected('a closing bracket');
    if (!name) return args[0];
    this.checkCall(name, args.length);
    return call(name, ...args);
  }

  /** Parses what follows `if(`. */
  private branches(): Formula {
    const left = this.sum();
    const sign = this.take(/[<>]=?/y) ?? this.expected('<, <=, > or >=, as in if(a < b, x, y),');
    const sides = sign.startsWith('<') ? [left, this.sum()] : [this.sum(), left];
    const condition = call(sign.endsWith('=') ? 'isAtMost' : 'isLess', ...sides);
    // Both branches hold the condition, so the tree would double with each level.
    if (nodesOf(condition).some((node) => node.kind === 'call' && node.name === 'ifTrue'))
      throw new FormulaError('A condition cannot hold another "if". Put that one in a branch.');
    const branch = (): Formula => (this.take(/,/y) ? this.sum() : this.expected('a comma, as in if(a < b, x, y),'));
    const formula = choice(condition, branch(), branch());
    return this.take(/\)/y) ? formula : this.expected('a closing bracket');
  }

  /** Takes the longest run of unit symbols after a number. In `2 mV/k` that is only `mV`. */
  private unit(): string {
    const first = this.peek(NAME);
    if (!first) return '';
    let unit = '';
    for (let term; (term = this.peek(UNIT_TERM)) && parseUnit(unit + term); this.at += term.length) unit += term;
    if (unit) return unit;
    throw new FormulaError(`"${first}" is no known unit (case matters; to multiply, write *).`);
  }

  private peek(pattern: RegExp): string | undefined {
    while (/\s/.test(this.text.charAt(this.at))) this.at++;
    pattern.lastIndex = this.at;
    return pattern.exec(this.text)?.[0];
  }

  private take(pattern: RegExp): string | undefined {
    const match = this.peek(pattern);
    this.at += match?.length ?? 0;
    return match;
  }

  private expected(what: string): never {
    const rest = this.text.slice(this.at);
    throw new FormulaError(`Expected ${what} ${rest ? `at ${quote(rest)}` : 'at the end'}.`);
  }
}

function checkUserCall(name: string, count: number): void {
  const known = FUNCTIONS.get(name);
  if (!known) {
    const product = count === 1 ? ` To multiply, write ${name}*(…).` : '';
    throw new FormulaError(`There is no function "${name}". ${suggest(name, [...FUNCTIONS.keys(), 'if'])}${product}`);
  }
  if (known.length !== count)
    throw new FormulaError(`${name} takes ${known.length === 1 ? 'one value' : 'two values'}.`);
}

/**
 * Accepts a decimal comma, but only in a lone number with a unit. A bare `1,5` may be a list, and `1,500 ms` may have a
 * thousands separator.
 */
function withDecimalPoint(text: string): string {
  const match = /^\s*[+-]?(\d+,\d+)(?:e[+-]?\d+)?\s*([a-z].*)$/i.exec(text);
  const plain = match && parseUnit(match[2]) && !/^[1-9]\d{0,2},\d{3}$/.test(match[1]);
  return plain ? text.replace(',', '.') : text;
}

/** Reads a user's formula. It becomes a tree, and is never run as code. */
export function parseFormula(text: string): Formula {
  if (text.length > MAX_FORMULA_LENGTH) throw new FormulaError(`The limit is ${MAX_FORMULA_LENGTH} characters.`);
  return new Parser(withDecimalPoint(asciiUnits(text)), checkUserCall).whole();
}

/** Reads an equation from a kernel's `.eq` file, which may call any function. */
export function parseEquation(text: string): Formula {
  return new Parser(text, () => undefined).whole();
}
