/** Each function is the steady state of an instant gate, read at time 0 in cells that span -100 to 60 mV. */
import { beforeAll, describe, expect, test } from 'vitest';
import { FUNCTIONS } from '../../src/core/formula/evaluate';
import { BACK_ENDS } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { expectWithin, range } from '../support/numbers';

/** Arguments are exact in float32, and offsets keep a gate from going negative. */
const CASES = [
  ['exp(v/8)', (v) => Math.exp(v / 8)],
  ['log(v+101)', (v) => Math.log(v + 101)],
  ['8+ln((v+101)/256)', (v) => 8 + Math.log((v + 101) / 256)],
  ['log2(v+101)', (v) => Math.log2(v + 101)],
  ['log10(v+101)', (v) => Math.log10(v + 101)],
  ['sqrt(v+100)', (v) => Math.sqrt(v + 100)],
  ['abs(v)', Math.abs],
  ['20+floor(v/8)', (v) => 20 + Math.floor(v / 8)],
  ['20+ceil(v/8)', (v) => 20 + Math.ceil(v / 8)],
  ['2+sin(v/16)', (v) => 2 + Math.sin(v / 16)],
  ['2+cos(v/16)', (v) => 2 + Math.cos(v / 16)],
  ['2+tan(v/128)', (v) => 2 + Math.tan(v / 128)],
  ['2+asin(max(v/64,-1))', (v) => 2 + Math.asin(Math.max(v / 64, -1))],
  ['1+acos(min(-v/64,1))', (v) => 1 + Math.acos(Math.min(-v / 64, 1))],
  ['2+atan(v/4)', (v) => 2 + Math.atan(v / 4)],
  ['abs(sinh(v/16))', (v) => Math.abs(Math.sinh(v / 16))],
  ['cosh(v/16)', (v) => Math.cosh(v / 16)],
  ['2+tanh(v/4)', (v) => 2 + Math.tanh(v / 4)],
  ['abs(tanh(v/1024))', (v) => Math.abs(Math.tanh(v / 1024))],
  ['exprelr(v/16)', (v) => (v === 0 ? 1 : v / 16 / Math.expm1(v / 16))],
  ['pow(v+100,1.5)', (v) => (v + 100) ** 1.5],
  ['2^(v/16)', (v) => 2 ** (v / 16)],
  ['2+(v/128)^3', (v) => 2 + (v / 128) ** 3],
  ['(v+101)^-2', (v) => (v + 101) ** -2],
  ['2-v^2/2^14', (v) => 2 - (v * v) / 2 ** 14],
];
const VOLTAGES = range(641).map((i) => -100 + i / 4);

// A parameter that has been changed keeps the CPU from putting a formula in a table.
const gated = (formulas, { parameters, ...more } = {}) =>
  cells({
    steps: 1,
    parameters: { zero: 0, ...parameters },
    changes: [{ step: 0, set: { 'parameters.zero': 0 } }],
    size: VOLTAGES.length,
    cell: {
      v0: { from: -100, to: 60 },
      channels: Object.fromEntries(
        formulas.map((inf, i) => [
          `c${i}`,
          { gmax: 0, reversal: 0, gates: { x: { inf: inf.replace(/\bv\b/g, '(v+zero)'), instant: true } } },
        ]),
      ),
    },
    probes: { v: probe('v', 'all'), ...Object.fromEntries(formulas.map((_, i) => [`x${i}`, probe(`c${i}.x`, 'all')])) },
    ...more,
  });

test('every function of formulas has a case', () => {
  const called = CASES.flatMap(([formula]) => formula.match(/\w+(?=\()/g) ?? []);
  expect(new Set(called)).toEqual(new Set(FUNCTIONS.keys()));
});

describe.each(BACK_ENDS)('on $name', ({ run, epsilon }) => {
  // WGSL allows exp(x) an error of 3 + 2|x| units in the last place, and |x| reaches 12.5.
  const tolerance = 28 * epsilon;
  const atStart = (results, name, column, point = 0) =>
    results.table(`probes/${name}`).where('point', point).where('time_ms', 0).numbers(column);
  const relativeErrors = (values, exact) => values.map((value, i) => (value - exact[i]) / (exact[i] || 1));
  const none = VOLTAGES.map(() => 0);

  let results;
  beforeAll(async () => {
    results = await run(gated(CASES.map(([formula]) => formula)));
  });

  test.each(CASES.map((each, i) => [...each, i]))('%s agrees with Math', (_, exact, i) => {
    const expected = atStart(results, 'v', 'v_mV').map((v) => exact(v));
    expectWithin(relativeErrors(atStart(results, `x${i}`, `x${i}`), expected), none, tolerance);
  });

  test('a swept whole power takes a negative base, as a fixed one does', async () => {
    const powers = [2, 3, 0];
    const swept = await run(gated(['2+(v/128)^p'], { parameters: { p: 2 }, sweep: { 'parameters.p': powers } }));
    expect(swept.failures).toEqual([]);
    powers.forEach((p, point) => {
      const expected = VOLTAGES.map((v) => 2 + (v / 128) ** p);
      expectWithin(relativeErrors(atStart(swept, 'x0', 'x0', point), expected), none, tolerance);
    });
  });
});
