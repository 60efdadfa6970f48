import { describe, expect, test } from 'vitest';
import { BACK_ENDS } from '../support/engine';
import { cells, probesOf, step } from '../support/experiments';
import { largestError } from '../support/numbers';
import { reference, squidChannels } from '../support/reference';

const [duration, sampleInterval] = [8, 0.08];
const COLUMNS = { v_mV: 'v', m: 'na.m', h: 'na.h', n: 'k.n' };
const probes = probesOf({ v: 'v', m: 'na.m', h: 'na.h', n: 'k.n' });

/** Float32 stops at steps whose error is still well above its rounding. */
const STEPS = { f32: [0.04, 0.02, 0.01], f64: [0.02, 0.01, 0.005, 0.0025] };

const instantChannels = squidChannels();
delete instantChannels.na.gates.m.tau;

const CASES = [
  { name: 'a steady current', drive: step(10), current: () => 10 },
  {
    name: 'edges inside steps',
    drive: step(20, { start: 1.0035, stop: 2.1165 }),
    current: (t) => (t > 1.0035 && t < 2.1165 ? 20 : 0),
  },
  {
    name: 'a sine',
    drive: { kind: 'sine', target: 'cells', amplitude: 15, frequency: 100 },
    current: (t) => 15 * Math.sin(0.2 * Math.PI * t),
  },
  {
    name: 'an instant gate',
    drive: step(30),
    current: () => 30,
    // With no lag in the sodium gate the upstroke is far steeper, and takes finer steps to resolve.
    steps: { f32: [0.005, 0.0025], f64: [0.005, 0.0025, 0.00125] },
    cell: { preset: 'squid', capacitance: 4, v0: -60, channels: { na: { gates: { m: { instant: true } } } } },
    exact: { channels: instantChannels, capacitance: 4, v0: -60 },
  },
].map((each) => ({ ...each, solution: reference({ duration, sampleInterval, current: each.current, ...each.exact }) }));

describe.each(BACK_ENDS)('on $name', ({ run, precision }) => {
  test.each(CASES)(
    'the voltage and gates are of second order with $name',
    async ({ drive, cell, steps = STEPS, solution }) => {
      expect(solution().spikes).toHaveLength(1);
      const sweep = { dt: steps[precision] };
      const traces = (await run(cells({ duration, sampleInterval, cell, drive, probes, sweep }))).table('traces');
      for (const [column, variable] of Object.entries(COLUMNS)) {
        const errors = sweep.dt.map((_, point) =>
          largestError(traces.where('point', point).numbers(column), solution().traces[variable]),
        );
        const orders = errors.slice(1).map((error, i) => Math.log2(errors[i] / error));
        for (const order of orders) {
          expect(Math.abs(order - 2), `${variable} has errors ${errors.join(', ')}`).toBeLessThan(0.2);
        }
      }
    },
  );
});
