/** No step carries a voltage or a concentration past the value at which its current reverses. */
import { describe, expect, test } from 'vitest';
import { cable, circuit, clamp, GAP, inject, project } from '../support/circuit';
import { rungeKutta, timesOf } from '../support/circuit-reference';
import { BACK_ENDS } from '../support/engine';
import { cells, probe, step } from '../support/experiments';
import { differences, expectWithin } from '../support/numbers';

const FARADAY = 96485.33212;
/** RT/2F in mV, and the mM a ms that 1 uA/cm2 brings into a shell of 0.1 um. */
const SLOPE = (1000 * 8.314462618 * 279.45) / (2 * FARADAY);
const GAIN = 100 / (2 * FARADAY);
const REST = 1e-4;
const NERNST_CELL = {
  calcium: { tau: 80, depth: 0.1, rest: REST },
  channels: { ca: { gmax: 1, nernst: { outside: 2 }, calcium: true } },
};

const currentAt = (v, ca) => v - SLOPE * Math.log(2 / ca);
const poolRate = (v, ca) => -GAIN * currentAt(v, ca) - (ca - REST) / 80;

function settledPool(v) {
  let ca = 2 * Math.exp(-v / SLOPE);
  for (let i = 0; i < 50; i++) ca *= Math.exp(poolRate(v, ca) / (GAIN * SLOPE));
  return ca;
}

const INSTANT = { preset: 'squid', channels: { na: { gmax: 1000, gates: { m: { instant: true } } } } };
const OVERSHOOTERS = {
  'a cell with an instant gate': { populations: { cells: { cell: INSTANT } } },
  'a cable with an instant gate': { populations: { cells: { cell: cable(100, 1, 10, INSTANT) } } },
  'gap-joined cells with an instant gate': {
    populations: { cells: { cell: INSTANT }, other: { cell: INSTANT } },
    projections: { gap: project('cells', 'other', GAP, 1000) },
  },
  'a cell with fast gates': { populations: { cells: { cell: { preset: 'traub-miles', area: 100 } } } },
};

describe.each(BACK_ENDS)('on $name', ({ run }) => {
  test.each([130, 200])('a pool that sets its reversal settles under %d mV without ringing', async (level) => {
    const drive = clamp('cells', level, { holding: level });
    const results = await run(cells({ cell: NERNST_CELL, drive, duration: 0.5, probes: { ca: probe('ca') } }));
    const shares = results
      .table('traces')
      .numbers('ca_mM')
      .map((ca) => ca / settledPool(level));
    expectWithin(shares.at(-1), 1, 1e-5, 'the last concentration');
    expect(Math.min(...shares)).toBeGreaterThan(0.999);
    expect(Math.max(...differences(shares))).toBeLessThan(1e-3);
  });

  test('a free cell takes the reversal of such a pool along, as by Runge-Kutta', async () => {
    const cell = { ...NERNST_CELL, v0: 125 };
    const probes = { v: probe('v'), ca: probe('ca') };
    const results = await run(cells({ cell, drive: step(5), duration: 2, sampleInterval: 0.5, probes }));
    const slope = (_, [v, ca]) => [5 - currentAt(v, ca), poolRate(v, ca)];
    const exact = rungeKutta(slope, [125, REST], timesOf(2, 0.0005)).filter((_, i) => i % 1000 === 0);
    expectWithin(
      results.table('traces').numbers('v_mV'),
      exact.map(([v]) => v),
      0.01,
      'voltages',
    );
    const shares = results
      .table('traces')
      .numbers('ca_mM')
      .map((ca, i) => ca / exact[i][1]);
    expectWithin(shares, [1, 1, 1, 1, 1], 0.003, 'concentrations');
  });

  test.each(Object.keys(OVERSHOOTERS))('the peak of %s is at the sodium reversal or just below', async (name) => {
    const { populations, projections } = OVERSHOOTERS[name];
    for (const dt of [0.1, 0.01]) {
      const stimuli = { drive: inject('cells', 0.02, { stop: 1 }) };
      const probes = { v: { target: 'cells', ...(name.includes('cable') && { at: 0.5 }) } };
      const results = await run(circuit(populations, { projections, dt, duration: 8, stimuli, probes }));
      const peak = Math.max(...results.table('traces').numbers('v_mV'));
      expect(peak).toBeLessThanOrEqual(50.00001);
      expect(peak).toBeGreaterThan(45);
    }
  });

  test('a current still drives a cable through the reversal of its instant channel', async () => {
    const kir = { gmax: 0.5, reversal: -90, gates: { m: { inf: 1, instant: true } } };
    const cell = cable(10, 10, 2, { v0: -65, channels: { kir } });
    const results = await run(
      cells({ cell, drive: step(-10), duration: 8, sampleInterval: 1, probes: { v: probe('v') } }),
    );
    const exact = timesOf(8, 1).map((t) => -110 + 45 * Math.exp(-t / 2));
    expectWithin(results.table('traces').numbers('v_mV'), exact, 0.05, 'voltages');
  });
});
