/** Each formula is the steady state of an instant gate, read at time 0 in cells that span its 0/0. */
import { describe, test } from 'vitest';
import { BACK_ENDS } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { GAPS, MOVING_GAPS } from '../support/gaps';
import { expectWithin } from '../support/numbers';

const gated = (formulas, more) =>
  cells({
    steps: 1,
    size: 1025,
    cell: {
      v0: { from: -56, to: 8 },
      channels: Object.fromEntries(
        formulas.map((inf, i) => [`c${i}`, { gmax: 0, reversal: 0, gates: { x: { inf, instant: true } } }]),
      ),
    },
    probes: { v: probe('v', 'all'), ...Object.fromEntries(formulas.map((_, i) => [`x${i}`, probe(`c${i}.x`, 'all')])) },
    ...more,
  });

describe.each(BACK_ENDS)('on $name', ({ run, precision }) => {
  function expectValues(results, i, exact, point = 0) {
    const read = (name, column) =>
      results.table(`probes/${name}`).where('point', point).where('time_ms', 0).numbers(column);
    const values = read(`x${i}`, `x${i}`);
    const ratios = read('v', 'v_mV').map((v, cell) => values[cell] / exact(v));
    expectWithin(
      ratios,
      values.map(() => 1),
      precision === 'f32' ? 2e-5 : 2e-9,
    );
  }

  test('a 0/0 takes its limit, and `if` its branch', async () => {
    const cases = [
      ...GAPS.map(([text, root, exact]) => [text, (v) => exact(v - root)]),
      ['if(v < -40, 1, if(v <= 0, sqrt(v+41), 3))', (v) => (v < -40 ? 1 : v <= 0 ? Math.sqrt(v + 41) : 3)],
      ['if(1 > 2, 1/0, 2)', () => 2],
    ];
    const results = await run(gated(cases.map(([text]) => text)));
    cases.forEach(([, exact], i) => expectValues(results, i, exact));
  });

  test('a 0/0 that a sweep moves takes its limit', async () => {
    const [places, scales] = [
      [-40, -12.3],
      [6, 20],
    ];
    const sweep = { 'parameters.h': places, 'parameters.k': scales };
    const results = await run(
      gated(
        MOVING_GAPS.map(([text]) => text),
        { parameters: { h: 0, k: 1 }, sweep },
      ),
    );
    const points = places.flatMap((h) => scales.map((k) => [h, k]));
    for (const [point, [h, k]] of points.entries())
      MOVING_GAPS.forEach(([, exact], i) => expectValues(results, i, (v) => exact(v - h, h, k), point));
  });
});
