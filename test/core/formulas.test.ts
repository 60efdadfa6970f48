import fc from 'fast-check';
import { expect, test } from 'vitest';
import { functionOf } from '../../src/core/formula/evaluate';
import { removeSingularities } from '../../src/core/formula/singularities';
import { parseFormula } from '../../src/core/formula/parse';
import { FormulaError } from '../../src/core/formula/tree';
import { cells } from '../support/experiments';
import { expectWithin } from '../support/numbers';
import { problemsOf } from '../support/problems';

const valueOf = (text, x = 3) => functionOf(parseFormula(text))(x);

test.each([
  ['-x^2', -9],
  ['-2^2', -4],
  ['(-2)^2', 4],
  ['2^3^2', 512],
  ['2^-1', 0.5],
  ['2**x', 8],
  ['x²', 9],
  ['8/4/2', 1],
  ['8-4-2', 2],
  ['2+x*4', 14],
  ['2*-x', -6],
  ['--x', 3],
  ['.5e1 + 1.', 6],
  ['log(exp(2))', 2],
  ['cos(pi)', -1],
  ['max(1,2)', 2],
  ['exprelr(0)', 1],
])('%s is %d', (text, value) => {
  expect(valueOf(text)).toBe(value);
});

test.each([
  ['', /at the end/],
  ['1 +', /at the end/],
  ['(1', /closing bracket/],
  ['1)', /an operator/],
  ['2x', /to multiply, write \*/],
  ['0,5', /decimals with a point/],
  ['epx(1)', /no function "epx"/],
  ['expp(1)', /Did you mean "exp"/],
  ['min(1)', /two values/],
  ['constructor(1)', /no function/],
  ['x.y', /an operator/],
  ['('.repeat(65) + '1' + ')'.repeat(65), /limit is 64 levels/],
  ['-'.repeat(65) + '1', /limit is 64 levels/],
  ['1+'.repeat(500) + '1', /limit is 1000/],
])('%.20s is refused', (text, message) => {
  expect(() => parseFormula(text)).toThrow(message);
});

/** Formulas with only the brackets that precedence needs, each with its value at x = 3. */
const { expression } = fc.letrec((tie) => {
  const within = (rank, { text, rank: own }) => (own < rank ? `(${text})` : text);
  const binary = (sign, rank, apply, [left, right] = [rank, rank + 1]) =>
    fc.tuple(tie('expression'), tie('expression')).map(([a, b]) => ({
      text: `${within(left, a)} ${sign} ${within(right, b)}`,
      rank,
      value: apply(a.value, b.value),
    }));
  return {
    expression: fc.oneof(
      { maxDepth: 5 },
      fc.nat(40).map((n) => ({ text: n ? String(n / 8) : 'x', rank: 5, value: n ? n / 8 : 3 })),
      binary('+', 1, (a, b) => a + b),
      binary('-', 1, (a, b) => a - b),
      binary('*', 2, (a, b) => a * b),
      binary('/', 2, (a, b) => a / b),
      binary('^', 4, Math.pow, [5, 3]),
      tie('expression').map((a) => ({ text: `-${within(3, a)}`, rank: 3, value: -a.value })),
      tie('expression').map((a) => ({ text: `tanh(${a.text})`, rank: 5, value: Math.tanh(a.value) })),
    ),
  };
});

test('operators bind as in mathematics', () => {
  fc.assert(
    fc.property(expression, ({ text, value }) => void expect(valueOf(text)).toBe(value)),
    { seed: 1, numRuns: 2000 },
  );
});

const TOKENS = [
  ...'()+-*/^, 0129.e',
  'v',
  'p',
  'exp(',
  'min(',
  'sqrt(',
  ' ms',
  ' mV',
  ' nA',
  '²',
  'µ',
  'pi',
  '1e999',
  '__proto__',
];
const soup = fc.oneof(fc.string({ unit: fc.constantFrom(...TOKENS), maxLength: 9 }), fc.string({ unit: 'binary' }));

test('any text is read, or refused as a formula', () => {
  fc.assert(
    fc.property(soup, (text) => {
      try {
        return typeof parseFormula(text).kind === 'string';
      } catch (error) {
        return error instanceof FormulaError;
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('any text in a quantity or a gate is accepted, or blamed on its own key', () => {
  fc.assert(
    fc.property(soup, (text) => {
      const channels = { c: { gmax: 1, reversal: 0, gates: { x: { inf: text, tau: 1 } } } };
      const blamed = (more) =>
        problemsOf(cells({ parameters: { p: 2 }, ...more }))
          .map(({ path }) => path)
          .join();
      expect(['', 'populations.cells.cell.v0']).toContain(blamed({ cell: { v0: text } }));
      expect(['', 'populations.cells.cell.channels.c.gates.x.inf']).toContain(blamed({ cell: { channels } }));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  '0.1*(v+40)/(1-exp(-(v+40)/10))',
  '-0.1*(v+40)/(exp(-(v+40)/10)-1)',
  '(-4-0.1*v)/(exp(-4-0.1*v)-1)',
  '(v+40)/(10-10*exp(-0.1*v-4))',
  '(v+40)/(1-exp((-40-v)/10))/10',
  '1/(1-exp(-(v+40)/10))*(v+40)*0.1',
  '0.1*(25-(v+65))/(exp((25-(v+65))/10)-1)',
])('%s has its limit at 0/0, and its values elsewhere', (text) => {
  const at = functionOf(removeSingularities(parseFormula(text), 'v'));
  const voltages = [-40, -40 + 1e-12, -40 - 1e-7, -100, -39, 50];
  const exact = voltages.map((v) => (v === -40 ? 1 : (v + 40) / 10 / -Math.expm1(-(v + 40) / 10)));
  expectWithin(voltages.map(at), exact, 1e-13);
});

test.each(['(v+41)/(1-exp(-(v+40)/10))', '(v+40)/(1+exp(-(v+40)/10))', '(v+40)/(1.001-exp(-(v+40)/10))'])(
  '%s has no 0/0, and is left alone',
  (text) => {
    expect(removeSingularities(parseFormula(text), 'v')).toEqual(parseFormula(text));
  },
);
