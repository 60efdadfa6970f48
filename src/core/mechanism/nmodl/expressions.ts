/** Parses NMODL's expressions, by precedence climbing. */
import type { TokenReader } from './scanner';
import { failAt, type Expression, type Invocation, type Reference } from './syntax';

/** The binary operators, from those that bind least. */
const LEVELS = [['||'], ['&&'], ['<', '<=', '>', '>=', '==', '!='], ['+', '-'], ['*', '/']];
/** The most terms in a row, which bounds the depth of a tree. */
const MAX_CHAIN = 256;

const operation = (operator: string, ...args: Expression[]): Expression => ({ kind: 'operator', operator, args });

export function parseReference(tokens: TokenReader): Reference {
  const { line } = tokens.peek();
  const name = tokens.name();
  if (!tokens.take('[')) return { kind: 'name', name, line };
  const index = parseExpression(tokens);
  tokens.expect(']');
  return { kind: 'name', name, index, line };
}

export function parseCall(tokens: TokenReader): Invocation {
  const { line } = tokens.peek();
  const name = tokens.name();
  tokens.expect('(');
  const args = tokens.peek().text === ')' ? [] : tokens.list(() => parseExpression(tokens));
  tokens.expect(')');
  return { kind: 'call', name, args, line };
}

function parseAtom(tokens: TokenReader): Expression {
  const { kind, text } = tokens.peek();
  if (kind === 'number' || tokens.defined.has(text)) {
    const value = tokens.number();
    // The unit after a number is only a note.
    if (kind === 'number') tokens.unit();
    return { kind: 'number', value };
  }
  if (kind === 'name') return tokens.peek(1).text === '(' ? parseCall(tokens) : parseReference(tokens);
  if (kind === 'text') {
    tokens.next();
    return { kind: 'text' };
  }
  if (!tokens.take('(')) tokens.expected('a number or a name');
  const inner = parseExpression(tokens);
  tokens.expect(')');
  return inner;
}

function parseSigned(tokens: TokenReader): Expression {
  return tokens.nested(() => {
    const sign = tokens.take('-', '+', '!');
    if (sign) return sign === '+' ? parseSigned(tokens) : operation(sign === '-' ? 'neg' : '!', parseSigned(tokens));
    const base = parseAtom(tokens);
    return tokens.take('^') ? operation('^', base, parseSigned(tokens)) : base;
  });
}

export function parseExpression(tokens: TokenReader, level = 0): Expression {
  if (level === LEVELS.length) return parseSigned(tokens);
  let left = parseExpression(tokens, level + 1);
  for (let operator, count = 1; (operator = tokens.take(...LEVELS[level])); count++) {
    if (count === MAX_CHAIN)
      failAt(tokens.peek().line, `This expression is too long. The limit is ${MAX_CHAIN} terms.`);
    left = operation(operator, left, parseExpression(tokens, level + 1));
  }
  return left;
}
