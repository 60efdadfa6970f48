/** Gates whose formulas pass float32's range on the way to their value. */
import { describe, expect, test } from 'vitest';
import { parseFormula } from '../../src/core/formula/parse';
import { avoidOverflow } from '../../src/core/formula/overflow';
import { BACK_ENDS, CPU_F64 } from '../support/engine';
import { cells, PASSIVE, probe } from '../support/experiments';
import { expectWithin } from '../support/numbers';

const sigmoid = (u) => 1 / (1 + Math.exp(-u));
const channelOf = (x) => ({ gmax: 0.1, reversal: -77, gates: { x } });
const clampAt = (level) => ({ kind: 'clamp', target: 'cells', level });

const LEVELS = [-500, -300, -120, -40.5, -39, 0, 55, 120, 500];
// Each settles within the run, to the function beside it.
const GATES = [
  [{ inf: 'exp(v+40)/(1+exp(v+40))', tau: 0.01 }, (v) => sigmoid(v + 40)],
  [{ inf: 'exp((v+40)/0.1)/(1+exp((v+40)/0.1))', instant: true }, (v) => sigmoid(10 * (v + 40))],
  [{ inf: '(exp(v/k)/(exp(v/k)+exp(-v/k)))^2', tau: 0.01 }, (v, k) => sigmoid((2 * v) / k) ** 2],
  [{ inf: 'exp(v/10+100)/(exp(106)+1e-40*exp(v/10+100+40*ln(10)))', tau: 0.01 }, (v) => sigmoid(v / 10 - 6)],
  [{ inf: 'exp(v/3)/cosh(v/3)/2', tau: 0.01 }, (v) => sigmoid((2 * v) / 3)],
  [{ inf: '1/(1+exp(-(v+40)/5))', tau: '0.01/cosh((v+40)/2)' }, (v) => sigmoid((v + 40) / 5)],
  [{ alpha: '100*exp((v+40)/2)', beta: '100*exp(-(v+40)/2)' }, (v) => sigmoid(v + 40)],
];

test.each(['1/(1+exp(v/0.1))', 'exp(v/20)/(1+exp(v/10))', 'k*exp(v/20)*exp(-v/30)'])('%s is left as it is', (text) => {
  const formula = parseFormula(text);
  expect(avoidOverflow(formula, 'v', 200)).toBe(formula);
});

describe.each(BACK_ENDS)('on $name', ({ run }) => {
  test('steep gates reach their steady states under any clamp', async () => {
    const slopes = [0.5, 30];
    const results = await run(
      cells({
        duration: 0.5,
        sampleInterval: 0.5,
        parameters: { k: 1 },
        cell: { channels: Object.fromEntries(GATES.map(([gate], i) => [`c${i}`, channelOf(gate)])) },
        drive: { ...clampAt(0), stop: 1 },
        probes: Object.fromEntries(GATES.map((_, i) => [`x${i}`, probe(`c${i}.x`)])),
        sweep: { 'stimuli.drive.level': LEVELS, 'parameters.k': slopes },
      }),
    );
    const last = results.table('traces').where('time_ms', 0.5);
    GATES.forEach(([, steady], i) => {
      const expected = LEVELS.flatMap((v) => slopes.map((k) => steady(v, k)));
      expectWithin(last.numbers(`x${i}`), expected, 2e-5);
    });
  });

  test('a cell fires alike however its steep gate is spelt', async () => {
    const firing = (inf) => cells({ cell: { preset: 'squid', channels: { steep: channelOf({ inf, tau: 1 }) } } });
    const spikesOf = (results) => results.table('spikes').numbers('time_ms');
    const expected = spikesOf(await CPU_F64.run(firing('1/(1+exp(-(v+55)))')));
    expect(expected).toHaveLength(2);
    expectWithin(spikesOf(await run(firing('exp(v+55)/(1+exp(v+55))'))), expected, 1e-3);
  });

  test.each([{}, { morphology: { kind: 'cable', length: 100, diameter: 2, compartments: 5 } }])(
    'a gate that is undefined at the level of a clamp diverges, in a cell with %j',
    async (shape) => {
      const channels = { ...PASSIVE.channels, odd: channelOf({ inf: 'sqrt(80 - v) / 20', tau: 1 }) };
      const sweep = { 'stimuli.drive.level': [70, 90] };
      const results = await run(cells({ duration: 1, cell: { channels, ...shape }, drive: clampAt(0), sweep }));
      expect(results.table('summary').text('status')).toEqual(['ok', 'diverged']);
      expect(results.table('summary').text('cause')[1]).toContain('undefined at the clamp');
    },
  );
});
