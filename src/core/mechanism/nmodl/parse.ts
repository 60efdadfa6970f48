/** Parses an NMODL file into its declarations and blocks of code. Nothing in a file is ever run as code. */
import { quote } from '../../problem';
import { TokenReader } from './scanner';
import { parseBody, parseDeclaredName, refuseUnsupported } from './statements';
import { failAt, type NmodlDeclaration, type NmodlSyntax } from './syntax';
import { sizeOfUnit, spellUnit } from './units';

const NAMED_BLOCKS = ['DERIVATIVE', 'KINETIC', 'LINEAR', 'NONLINEAR', 'PROCEDURE', 'FUNCTION'];
const SINGLE_BLOCKS = ['INITIAL', 'BREAKPOINT', 'NET_RECEIVE'];

function parseInterface(tokens: TokenReader, file: NmodlSyntax): void {
  refuseUnsupported(tokens);
  const { line } = tokens.peek();
  const names = (): string[] => tokens.list(() => tokens.name());
  if (tokens.take('THREADSAFE')) return;
  const word = tokens.take('SUFFIX', 'POINT_PROCESS', 'USEION', 'NONSPECIFIC_CURRENT', 'ELECTRODE_CURRENT');
  if (word === 'SUFFIX' || word === 'POINT_PROCESS') {
    file.isPointProcess = word === 'POINT_PROCESS';
    if (tokens.name() === 'nothing') failAt(line, 'This file holds functions for scripts, and no mechanism.');
  } else if (word === 'USEION') {
    const ion = tokens.name();
    const [reads, writes] = ['READ', 'WRITE'].map((access) => (tokens.take(access) ? names() : []));
    const valence = tokens.take('VALENCE', 'CHARGE') ? tokens.number() : undefined;
    file.ions.push({ ion, line, reads, writes, valence });
  } else if (word) {
    file.currents.push(...names().map((name) => ({ name, inward: word === 'ELECTRODE_CURRENT' })));
  } else if (tokens.take('POINTER')) {
    const [pointer, ...others] = names();
    if (others.length > 0 || file.pointer !== undefined || !file.isPointProcess)
      failAt(
        line,
        "POINTER is supported only for a synapse's presynaptic voltage. Other mechanisms are read through ions.",
      );
    file.pointer = pointer;
  } else if (tokens.take('RANGE', 'GLOBAL')) file.exposed.push(...names());
  else tokens.expected('SUFFIX, USEION, RANGE or another word of the NEURON block');
}

/** Reads `(mV) = (millivolt)`, `FARADAY = (faraday) (coulomb)` or `KTOMV = .0853 (mV/degC)`. */
function parseUnitLine(tokens: TokenReader, file: NmodlSyntax, words: Map<string, number>): void {
  const { line, kind } = tokens.peek();
  const name = kind === 'name' ? tokens.name() : tokens.unit();
  tokens.expect('=');
  if (kind !== 'name') {
    words.set(name, sizeOfUnit(tokens.unit(), words));
  } else if (tokens.peek().text === '(') {
    const amount = tokens.unit();
    tokens.take('->');
    const unit = tokens.unit();
    const value = sizeOfUnit(amount, words) / sizeOfUnit(unit, words);
    if (!Number.isFinite(value))
      failAt(line, `The value of ${quote(amount)} in ${quote(unit)} is not known. Give ${name} as a number.`);
    file.constants.set(name, value);
  } else {
    file.constants.set(name, tokens.number());
    tokens.unit();
  }
}

/** Reads a name with its value and unit. Its range and its tolerance are only hints to NEURON's own tools. */
function parseDeclaration(tokens: TokenReader): NmodlDeclaration {
  const declaration = parseDeclaredName(tokens);
  for (;;) {
    if (tokens.take('=', 'START')) declaration.value = tokens.number();
    else if (tokens.peek().text === '(') declaration.unit = spellUnit(tokens.unit());
    else if (tokens.take('FROM', 'TO', 'WITH')) tokens.number();
    else if (tokens.take('<')) while (!tokens.take('>')) tokens.next();
    else return declaration;
  }
}

function parseBlock(tokens: TokenReader, file: NmodlSyntax): void {
  const { line, text: kind } = tokens.next();
  const name = NAMED_BLOCKS.includes(kind) ? tokens.name() : kind;
  const takesArguments = ['PROCEDURE', 'FUNCTION', 'NET_RECEIVE'].includes(kind);
  if (takesArguments) tokens.expect('(');
  const args = takesArguments && tokens.peek().text !== ')' ? tokens.list(() => parseDeclaration(tokens)) : [];
  if (takesArguments) tokens.expect(')');
  tokens.unit();
  const body = parseBody(tokens, kind);
  const earlier = file.blocks.get(name);
  if (earlier && kind !== 'INITIAL') failAt(line, `${name} is already defined, on line ${earlier.line}.`);
  file.blocks.set(name, { kind, name, line, args, body: [...(earlier?.body ?? []), ...body] });
}

export function parseNmodl(text: string): NmodlSyntax {
  const tokens = new TokenReader(text.replace(/\r\n?/g, '\n'));
  const file: NmodlSyntax = {
    isPointProcess: false,
    ions: [],
    currents: [],
    sendsEvents: tokens.has('net_send'),
    exposed: [],
    constants: new Map(),
    parameters: [],
    assigned: [],
    states: [],
    blocks: new Map(),
  };
  const words = new Map<string, number>();
  const declarations = (): NmodlDeclaration[] => tokens.braced(() => parseDeclaration(tokens));
  let hasInterface = false;
  while (tokens.peek().kind !== 'end') {
    refuseUnsupported(tokens);
    hasInterface ||= tokens.peek().text === 'NEURON';
    if ([...NAMED_BLOCKS, ...SINGLE_BLOCKS].includes(tokens.peek().text)) parseBlock(tokens, file);
    else if (tokens.take('NEURON')) tokens.braced(() => parseInterface(tokens, file));
    else if (tokens.take('UNITS')) tokens.braced(() => parseUnitLine(tokens, file, words));
    else if (tokens.take('PARAMETER')) file.parameters = file.parameters.concat(declarations());
    else if (tokens.take('ASSIGNED')) file.assigned = file.assigned.concat(declarations());
    else if (tokens.take('STATE')) file.states = file.states.concat(declarations());
    else if (tokens.take('LOCAL')) file.assigned = file.assigned.concat(tokens.list(() => parseDeclaredName(tokens)));
    else if (tokens.take('CONSTANT')) for (const { name, value = 0 } of declarations()) file.constants.set(name, value);
    else if (tokens.take('INDEPENDENT')) declarations();
    else if (tokens.take('DEFINE')) tokens.defined.set(tokens.name(), tokens.number());
    else tokens.expected('a block, such as NEURON, PARAMETER or BREAKPOINT');
  }
  if (!hasInterface) failAt(1, 'The file has no NEURON block, so it declares no mechanism.');
  return file;
}
