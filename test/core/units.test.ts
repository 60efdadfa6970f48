import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Scope } from '../../src/core/experiment/scope';
import { prettyUnit } from '../../src/core/format';
import { DEFAULT_UNITS } from '../../src/core/neuron/schema';
import { cells } from '../support/experiments';
import { load, problemsOf } from '../support/problems';

const SEEDED = { seed: 1, numRuns: 300 };

/** The value and unit that a parameter comes to. */
function read(text, others = {}) {
  const { experiment } = load(cells({ parameters: { q: text, ...others } }));
  const quantity = experiment.quantities.get('parameters.q');
  return [new Scope(experiment).shared(quantity), quantity.unit];
}

test.each([
  ['0.3 s', 300, 'ms'],
  ['10 µs', 0.01, 'ms'],
  ['10μs', 0.01, 'ms'],
  ['−0.065 V', -65, 'mV'],
  ['80 pA', 0.08, 'nA'],
  ['0.1 A/m2', 10, 'uA/cm2'],
  ['1 pA/µm²', 100, 'uA/cm2'],
  ['120 mS/cm²', 120, 'mS/cm2'],
  ['0.12 S / cm^2', 120, 'mS/cm2'],
  ['0.12 S*cm^-2', 120, 'mS/cm2'],
  ['0.01 F/m2', 1, 'uF/cm2'],
  ['1e-5 cm2', 1000, 'um2'],
  ['0.05 kHz', 50, 'Hz'],
  ['6.3 °C', 6.3, 'degC'],
  ['90°', 90, 'deg'],
  ['1 Ω·m', 100, 'ohm*cm'],
  ['0.1 kOhm*cm', 100, 'ohm*cm'],
  ['10\u00a0ms', 10, 'ms'],
  ['1 s + 5 ms', 1005, 'ms'],
  ['1 s + 5', 1005, 'ms'],
  ['1 / (50 Hz)', 20, 'ms'],
  ['2 nS * 500 mV', 1, 'nA'],
  ['(10 um)^2', 100, 'um2'],
  ['sqrt(4 mm2)', 2000, 'um'],
  ['max(1 s, 20 ms)', 1000, 'ms'],
  ['1 s / 1 ms', 1000, ''],
  ['log10(1 V / 1 mV)', 3, ''],
])('%s is %d %s', (text, value, unit) => {
  expect(read(text)).toEqual([value, unit]);
});

test('parameters carry their units into formulas, in any order', () => {
  expect(read('half / 2 + 1 ms', { half: 'whole / 2', whole: '0.2 s' })).toEqual([51, 'ms']);
});

test.each(['rOhm', 'Ohms', 'ms_', 'degC2'])('the parameter %s is not taken for a unit', (name) => {
  expect(read(`2 * ${name}`, { [name]: 4 })).toEqual([8, '']);
});

const POWERS = { f: -15, p: -12, n: -9, u: -6, µ: -6, m: -3, '': 0, k: 3, M: 6 };
/** Each base unit with the unit that it comes out in, and that unit's power of ten. */
const BASES = [
  ['s', 'ms', -3],
  ['V', 'mV', -3],
  ['A', 'nA', -9],
  ['S', 'nS', -9],
  ['Hz', 'Hz', 0],
  ['S/m2', 'mS/cm2', 1],
];

test('a prefix moves the decimal point, and rounds nothing', () => {
  const quantities = [fc.integer({ min: -999_999, max: 999_999 }), fc.integer({ min: -8, max: 2 })];
  const units = [fc.constantFrom(...Object.keys(POWERS)), fc.constantFrom(...BASES)];
  fc.assert(
    fc.property(...quantities, ...units, (digits, exponent, prefix, [base, unit, power]) => {
      const expected = Number(`${digits}e${exponent + POWERS[prefix] - power}`);
      expect(read(`${digits}e${exponent} ${prefix}${base}`)).toEqual([expected, unit]);
    }),
    SEEDED,
  );
});

test('a value reads back from the way it is shown', () => {
  const values = fc.double({ min: -1e20, max: 1e20, noNaN: true }).map((value) => value + 0);
  fc.assert(
    fc.property(values, fc.constantFrom(...DEFAULT_UNITS), (value, unit) => {
      expect(read(`${value} ${prettyUnit(unit)}`)).toEqual([value, unit]);
    }),
    SEEDED,
  );
});

test('a decimal comma before a unit is a point, unless it may separate thousands', () => {
  const fraction = fc.stringMatching(/^\d{1,5}$/);
  fc.assert(
    fc.property(fc.integer({ min: -2000, max: 2000 }), fraction, fc.constantFrom(...BASES), (whole, rest, [unit]) => {
      const withComma = () => read(`${whole},${rest} ${unit}`);
      if (whole !== 0 && Math.abs(whole) < 1000 && rest.length === 3) expect(withComma).toThrow('thousands separator');
      else expect(withComma()).toEqual(read(`${whole}.${rest} ${unit}`));
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

test('quantities of two kinds never add', () => {
  for (const a of DEFAULT_UNITS) {
    for (const b of DEFAULT_UNITS) {
      const problems = problemsOf(cells({ parameters: { q: `1 ${a} + 1 ${b}` } }));
      expect(
        problems.map(({ path }) => path),
        `${a} + ${b}`,
      ).toEqual(a === b ? [] : ['parameters.q']);
    }
  }
});
