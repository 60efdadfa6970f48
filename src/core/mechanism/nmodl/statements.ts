/** Parses the statements of NMODL's blocks of code. */
import { ownValue } from '../../schema/fields';
import { parseCall, parseExpression, parseReference } from './expressions';
import { RETURN, type TokenReader } from './scanner';
import { failAt, type NmodlDeclaration, type Reactant, type Statement } from './syntax';

const MAX_ARRAY = 1024;

/** The words of NMODL that are not supported, with the reason or the remedy. */
const UNSUPPORTED: Record<string, string> = {
  ARTIFICIAL_CELL: 'For given spikes, use a stimulus of kind "spikes".',
  BBCOREPOINTER: 'A mechanism cannot read another one, other than through an ion.',
  EXTERNAL: 'A mechanism cannot read another one, other than through an ion.',
  RANDOM: 'For random input, use a stimulus of kind "noise" or "poisson".',
  INCLUDE: 'Paste the included text in its place.',
  LONGITUDINAL_DIFFUSION: 'Ions do not diffuse from one compartment to the next.',
  FUNCTION_TABLE: 'Write the function as a formula.',
  WATCH: '',
  FOR_NETCONS: '',
  BEFORE: '',
  AFTER: '',
  DISCRETE: '',
  PARTIAL: '',
  LAG: '',
};

export function refuseUnsupported(tokens: TokenReader): void {
  const { text, line } = tokens.peek();
  const remedy = ownValue(UNSUPPORTED, text);
  if (remedy !== undefined) failAt(line, `${text} is not supported. ${remedy}`.trim());
}

/** Reads a name, with its length if it is an array. */
export function parseDeclaredName(tokens: TokenReader): NmodlDeclaration {
  const { line } = tokens.peek();
  const name = tokens.name();
  if (!tokens.take('[')) return { name, line, unit: '' };
  const length = tokens.number();
  if (!Number.isInteger(length) || length < 1 || length > MAX_ARRAY)
    failAt(line, `The array ${name} must have 1 to ${MAX_ARRAY} elements.`);
  tokens.expect(']');
  return { name, line, length, unit: '' };
}

export const parseBody = (tokens: TokenReader, block: string): Statement[] =>
  tokens.braced(() => parseStatement(tokens, block));

function parseBracketed(tokens: TokenReader) {
  tokens.expect('(');
  const values = tokens.list(() => parseExpression(tokens));
  tokens.expect(')');
  return values;
}

function parseReactants(tokens: TokenReader): Reactant[] {
  const reactants: Reactant[] = [];
  do {
    const count = tokens.peek().kind === 'number' ? tokens.number() : 1;
    reactants.push({ count, species: parseReference(tokens) });
  } while (tokens.take('+'));
  return reactants;
}

function parseReaction(tokens: TokenReader, line: number): Statement {
  const left = parseReactants(tokens);
  const arrow = tokens.take('<->', '->', '<<') ?? tokens.expected('<->, -> or <<');
  const right = arrow === '<->' || tokens.peek().text !== '(' ? parseReactants(tokens) : [];
  const rates = parseBracketed(tokens);
  const wanted = arrow === '<->' ? 2 : 1;
  if (rates.length !== wanted) failAt(line, `${arrow} takes ${wanted === 2 ? 'two rates' : 'one value'}.`);
  if (arrow !== '<<') return { kind: 'reaction', line, left, right, forward: rates[0], backward: rates.at(1) };
  if (left.length > 1 || right.length > 0) failAt(line, '<< adds a flux to one state.');
  return { kind: 'flux', line, species: left[0].species, value: rates[0] };
}

function parseIf(tokens: TokenReader, block: string, line: number): Statement {
  const [condition] = parseBracketed(tokens);
  const then = parseBody(tokens, block);
  const hasElse = tokens.take('else', 'ELSE');
  const isChained = /^(if|IF)$/.test(tokens.peek().text);
  const chained = (): Statement[] => [tokens.nested(() => parseStatement(tokens, block))];
  return {
    kind: 'if',
    line,
    condition,
    then,
    otherwise: !hasElse ? [] : isChained ? chained() : parseBody(tokens, block),
  };
}

function parseRange(tokens: TokenReader) {
  const from = parseExpression(tokens);
  tokens.expect('TO');
  return { from, to: parseExpression(tokens) };
}

function parseSolve(tokens: TokenReader, line: number): Statement {
  const block = tokens.name();
  // Every method converges to the same answer, so the file's choice is not needed.
  const how = tokens.take('METHOD', 'STEADYSTATE');
  if (how) tokens.name();
  return { kind: 'solve', line, block, steady: how === 'STEADYSTATE' };
}

function parseTable(tokens: TokenReader, line: number): Statement {
  while (!tokens.take('FROM')) tokens.next();
  const range = parseRange(tokens);
  tokens.expect('WITH');
  tokens.number();
  return { kind: 'table', line, ...range };
}

function parseCompartment(tokens: TokenReader, line: number): Statement {
  const counter = tokens.peek(1).text === ',' ? tokens.name() : undefined;
  if (counter) tokens.next();
  const volume = parseExpression(tokens);
  return { kind: 'compartment', line, counter, volume, species: tokens.braced(() => tokens.name()) };
}

/** `block` is the keyword of the enclosing block, which decides what a ~ begins. */
function parseStatement(tokens: TokenReader, block: string): Statement {
  refuseUnsupported(tokens);
  tokens.take('PROTECT');
  const { line } = tokens.peek();
  if (tokens.take(RETURN)) return { kind: 'return', line };
  if (tokens.take('MUTEXLOCK', 'MUTEXUNLOCK')) return { kind: 'local', line, names: [] };
  if (tokens.take('LOCAL')) return { kind: 'local', line, names: tokens.list(() => parseDeclaredName(tokens)) };
  if (tokens.take('if', 'IF')) return parseIf(tokens, block, line);
  if (tokens.take('SOLVE')) return parseSolve(tokens, line);
  if (tokens.take('TABLE')) return parseTable(tokens, line);
  if (tokens.take('COMPARTMENT')) return parseCompartment(tokens, line);
  if (block === 'NET_RECEIVE' && tokens.take('INITIAL')) return { kind: 'initial', line, body: parseBody(tokens, '') };
  if (tokens.take('while', 'WHILE'))
    return { kind: 'while', line, condition: parseBracketed(tokens)[0], body: parseBody(tokens, block) };
  if (tokens.take('FROM')) {
    const counter = tokens.name();
    tokens.expect('=');
    const range = parseRange(tokens);
    const by = tokens.take('BY') ? parseExpression(tokens) : undefined;
    return { kind: 'loop', line, counter, ...range, by, body: parseBody(tokens, block) };
  }
  if (tokens.take('CONSERVE')) {
    const members = parseReactants(tokens);
    tokens.expect('=');
    return { kind: 'conserve', line, members, total: parseExpression(tokens) };
  }
  if (tokens.take('~')) {
    if (block === 'KINETIC') return parseReaction(tokens, line);
    if (!block.endsWith('LINEAR')) failAt(line, 'A ~ stands only in a KINETIC, LINEAR or NONLINEAR block.');
    const left = parseExpression(tokens);
    tokens.expect('=');
    return { kind: 'equation', line, left, right: parseExpression(tokens) };
  }
  if (tokens.peek().kind !== 'name') tokens.expected('a statement');
  if (tokens.peek(1).text === '(') return { kind: 'call', line, call: parseCall(tokens) };
  // The prime of an array's element stands before the index.
  const primed = tokens.peek(1).text === "'" && tokens.peek(2).text === '[';
  const target = parseReference(tokens);
  const isDerivative = tokens.take("'") !== undefined;
  if (primed) {
    tokens.expect('[');
    target.index = parseExpression(tokens);
    tokens.expect(']');
  }
  tokens.expect('=');
  return { kind: 'assign', line, target, isDerivative, value: parseExpression(tokens) };
}
