/** What the reader of NMODL computes, what it refuses, and its limits. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FileError } from '../../src/core/files/error';
import { evaluator } from '../../src/core/mechanism/algebra/evaluate';
import { NMODL } from '../../src/core/mechanism/nmodl/declare';
import { MODEL_FILES } from '../support/nmodl';
import { PROGRAMS } from '../support/nmodl-programs';

const read = (text) => NMODL.read(Buffer.from(text));

/** Any error but one for the user is thrown. */
function refusalOf(text) {
  try {
    read(text);
    return undefined;
  } catch (error) {
    if (error instanceof FileError) return error.message;
    throw error;
  }
}

function outputsOf(text, v, p) {
  const evaluate = evaluator((word) => ({ v, 'parameter:p': p })[word]);
  return Object.fromEntries(read(text).mechanism.outputs.map(({ name, value }) => [name, evaluate(value)]));
}

test('a program computes what a plain interpreter does, whatever its layout and comments', () => {
  const numbers = fc.constantFrom(-2, -0.75, 0, 1, 1.5, 3);
  fc.assert(
    fc.property(PROGRAMS, numbers, numbers, ({ text, run }, v, p) => {
      const { a, b } = run(v, p);
      expect(outputsOf(text, v, p)).toEqual({ a: expect.closeTo(a, 6), b: expect.closeTo(b, 6) });
    }),
    { seed: 16, numRuns: 200 },
  );
});

test('a mangled file is read, or else refused with one of its lines', () => {
  const files = Object.entries(MODEL_FILES).flatMap(([name, text]) => (name.endsWith('.mod') ? [text] : []));
  const word = fc.constantFrom(
    ...`{ } ( ) [ ] ~ ' " , = ^ <-> << 0 -1 1e999 é SOLVE STEADYSTATE CONSERVE LOCAL TABLE FROM while if else INITIAL LINEAR COMMENT VERBATIM net_send __proto__ v t`.split(
      ' ',
    ),
  );
  const place = fc.nat(9999).map((n) => n * 7919);
  const edit = fc.tuple(place, fc.nat(2), fc.oneof(fc.constant(''), word, place));
  const outcomes = new Set();
  fc.assert(
    fc.property(fc.constantFrom(...files), fc.array(edit, { minLength: 1, maxLength: 2 }), (file, edits) => {
      const tokens = file.match(/\w+\s*|[^]\s*/g);
      for (const [at, lost, put] of edits)
        tokens.splice(at % tokens.length, lost, ` ${typeof put === 'string' ? put : tokens[put % tokens.length]} `);
      const text = tokens.join('');
      const message = refusalOf(text);
      outcomes.add(message === undefined);
      if (message === undefined) return;
      expect(message).toMatch(/^Line [1-9]\d*: \S.*\.$/);
      expect(parseInt(message.slice(5))).toBeLessThanOrEqual(text.split('\n').length);
    }),
    { seed: 16, numRuns: 600 },
  );
  expect(outcomes.size).toBe(2);
});

const HEAD = 'NEURON { SUFFIX m NONSPECIFIC_CURRENT i RANGE x } PARAMETER { p = 1 } STATE { s } ASSIGNED { x w[2] }';
/** Each of these puts its text on line 3. */
const atTop = (text) => `${HEAD}\n\n${text}`;
const inCode = (text, more = '') => `${HEAD}\nBREAKPOINT {\n${text}\n} ${more}`;
const inInterface = (text) => `NEURON {\nPOINT_PROCESS m\n${text}\n}`;
const repeated = (count, entry, between = ' ') => Array.from({ length: count }, (_, i) => entry(i)).join(between);

test.each([
  ['x = -2^2 + 2^-1 + 2^3^2', 508.5],
  ['x = 1/2 + fmod(-7, 4) + expm1(0)', -2.5],
  ['LOCAL k  k = 1.5  while (k) { x = x + k  k = k - 0.5 }', 3],
  ['FROM k = 0 TO 6 BY 3 { x = x + k }', 9],
  ['if (v < 0) { x = 1 } else if (v < 10) { x = 2 } else { x = 3 }', 2],
  ['printf("%g: ? COMMENT", v)  x = v', 5],
  ['x = tabled(v) + tabled(1)', 5],
  ['x = R', 8.314463],
  ['x = F', 96.485332],
  ['old()', 7],
])('%s gives %d', (code, value) => {
  const blocks = `UNITS { F = (faraday) (kilocoulombs) R = (k-mole) (joule/degC) }
    FUNCTION tabled(u) { TABLE FROM -2 TO 2 WITH 10 tabled = u * u }
    PROCEDURE old() { x = 7 VERBATIM /* for the compiler */ return 0; ENDVERBATIM }`;
  expect(outputsOf(inCode(`x = 0 ${code}`, blocks), 5, 1).x).toBeCloseTo(value, 5);
});

const UNSUPPORTED = [
  ...['ARTIFICIAL_CELL', 'BBCOREPOINTER', 'EXTERNAL', 'RANDOM'].map((word) => [inInterface(`${word} a`), word]),
  ...['INCLUDE', 'FUNCTION_TABLE', 'BEFORE', 'AFTER', 'DISCRETE', 'PARTIAL'].map((word) => [atTop(word), word]),
  ...['WATCH', 'FOR_NETCONS', 'LONGITUDINAL_DIFFUSION', 'LAG'].map((word) => [inCode(word), word]),
  ...['net_event', 'net_move', 'normrand', 'set_seed'].map((word) => [inCode(`${word}(1)`), word]),
];

test.each([
  ...UNSUPPORTED.map(([text, word]) => [`${word} is not supported`, text]),
  ['VERBATIM holds C code', inCode('VERBATIM\nexit(1);\nENDVERBATIM')],
  ['VERBATIM holds C code', inCode('VERBATIM return 0; exit(1); ENDVERBATIM')],
  ['VERBATIM holds C code', inCode('VERBATIM /* a */ exit(1); /* b */ ENDVERBATIM')],
  ['VERBATIM holds C code', atTop('VERBATIM\n#include <math.h>\nENDVERBATIM')],
  ['only at the end of a block', inCode('VERBATIM return 0; ENDVERBATIM x = 1')],
  ['only at the end of a block', inCode('if (v > 0) { VERBATIM return 0; ENDVERBATIM }')],
  ['has no ENDCOMMENT', atTop('COMMENT\n\n')],
  ['"$" is not part of NMODL', inCode('x = $')],
  ['ends too soon', atTop('PARAMETER { a (mV }')],
  ['Expected a block', atTop('BREAKPIONT { }')],
  ['holds functions for scripts', inInterface('SUFFIX nothing')],
  ['POINTER is supported only', inInterface('POINTER a, b')],
  ['cl is none of ki, ko, ek, ik', inInterface('USEION k READ cl')],
  ['Give C as a number', atTop('UNITS { C = (furlong) (meter) }')],
  ['already defined, on line 3', atTop('PROCEDURE a() { } PROCEDURE a() { }')],
  ['NET_RECEIVE stands only in a POINT_PROCESS', atTop('NET_RECEIVE(weight) { }')],
  ['net_send takes a delay and a flag', inInterface('} INITIAL { net_send(1)')],
  ['y is not declared', inCode('x = y')],
  ['w[2] is not declared', inCode('w[2] = 1')],
  ['x is not a STATE', inCode("x' = 1")],
  ['cannot set celsius', inCode('celsius = 37')],
  ['An index must be known', inCode('x = w[p]')],
  ['The bounds of a loop must be known', inCode('FROM k = 0 TO p { }')],
  ['The condition of a loop must be known', inCode('while (v > 0) { }')],
  ['Text in quotes', inCode('x = "a"')],
  ['exp takes one value', inCode('x = exp(1, 2)')],
  ['a takes 2 values, but gets 1', inCode('a(1)', 'PROCEDURE a(b, c) { }')],
  ['no block "a" to SOLVE', inCode('SOLVE a')],
  ['supported only in INITIAL', inCode('SOLVE a', 'LINEAR a { ~ s = 1 }')],
  ['cannot stand inside', inCode('if (v > 0) { SOLVE a }')],
  ['SOLVE stands only in', atTop('BREAKPOINT { SOLVE a } PROCEDURE a() { SOLVE a }')],
  ['2 equations for 1 states', atTop('INITIAL { SOLVE a } LINEAR a { ~ s = 1 ~ s = 2 }')],
  ['A ~ stands only', inCode('~ s = 1')],
  ['<-> takes two rates', atTop('KINETIC a { ~ s <-> s (1) }')],
  ['A TABLE needs', inCode('TABLE x FROM 0 TO 1 WITH 2')],
  ...['constructor', '__proto__', 'toString', 'eval', 'require'].flatMap((name) => [
    [`no function or procedure "${name}"`, inCode(`x = ${name}(1)`)],
    [`${name} is not declared`, inCode(`x = ${name}`)],
    ['is not known', atTop(`UNITS { C = (${name}) (1) }`)],
  ]),
])('refuses with its line: %s', (message, text) => {
  expect(refusalOf(text)).toMatch(/^Line 3: /);
  expect(refusalOf(text)).toContain(message);
});

test('text without a NEURON block is no mechanism', () => {
  expect(refusalOf('PARAMETER { a = 1 }')).toContain('no NEURON block');
});

const calls = (count) => repeated(count, (i) => `PROCEDURE a${i}() { ${i + 1 < count ? `a${i + 1}()` : ''} }`);
const decays = (count) =>
  `STATE { ${repeated(count, (i) => `s${i}`)} } DERIVATIVE a { ${repeated(count, (i) => `s${i}' = -1`)} }`;
const sums = (count) =>
  inCode(`x = v FROM j = 1 TO ${count} { i = v FROM k = 1 TO 50 { i = i * (j + k/64) } x = x + i }`);

/** The end of the message, a file of some size, a size that is read, and one that is not. */
test.each([
  ['1 MB', (size) => HEAD.padEnd(size), 1e6, 1e6 + 1],
  ['The limit is 64.', (size) => inCode(`x = ${'('.repeat(size)}v${')'.repeat(size)}`), 62, 63],
  ['The limit is 64.', (size) => inCode(`${'if (v) { '.repeat(size)}${'}'.repeat(size)}`), 63, 5000],
  ['256 terms', (size) => inCode(`x = ${repeated(size, () => 'v', '+')}`), 256, 257],
  ['1 to 1024 elements', (size) => atTop(`ASSIGNED { a[${size}] }`), 1024, 1025],
  ['The limit is 4096', (size) => atTop(`ASSIGNED { a[1024] b[1024] c[1024] d[${size - 3077}] }`), 4096, 4097],
  ['The limit is 16', (size) => inCode('a0()', calls(size)), 16, 17],
  ['400 steps', (size) => inCode(`x = v FROM k = 1 TO ${size} { x = sin(x) }`), 400, 401],
  ['The limit is 200,000', (size) => inCode(`FROM k = 1 TO ${size} { }`), 199_000, 1e15],
  ['The limit is 96', (size) => inCode('SOLVE a', decays(size)), 96, 97],
  ['20,000 operations', sums, 150, 250],
])('has a limit: %s', (message, fileOf, within, beyond) => {
  expect(refusalOf(fileOf(within))).toBeUndefined();
  expect(refusalOf(fileOf(beyond))).toContain(message);
});

test.each([
  ['too many operations', inCode('while (1) { }')],
  ['too many operations', inCode('FROM k = 0 TO 1 BY 0 { }')],
  ['Calls nest too deeply', inCode('a()', 'PROCEDURE a() { a() }')],
])('a program that never ends is refused: %s', (message, text) => {
  expect(refusalOf(text)).toContain(message);
});
