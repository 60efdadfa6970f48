/** Past 2^24, a float32 no longer counts by ones. */
import { beforeAll, describe, expect, test } from 'vitest';
import { DRIFT } from '../support/accuracy';
import { meanOfPulses, meanOfStep, sineAt } from '../support/currents';
import { BACK_ENDS, CPU } from '../support/engine';
import { cells, PASSIVE, probe } from '../support/experiments';
import { differences, expectWithin, range } from '../support/numbers';
import { solve } from '../support/reference';

const dt = 0.01;
/** Odd, so that samples fall on steps that a float32 cannot hold. Sample 257 is the first such. */
const EVERY = 65_537;
const SAMPLES = 290;

const STIMULI = {
  step: { amplitude: 1, start: (257 * EVERY + 0.25) * dt, stop: (281 * EVERY + 0.625) * dt },
  pulses: { amplitude: 1, width: 0.01213, period: 0.0291237, start: 0.0042 },
  sine: { amplitude: 1, frequency: 1234.5678, phase: 30, start: 0.5 },
};
const byKind = (value) => Object.fromEntries(Object.keys(STIMULI).map((kind) => [kind, value(kind)]));

describe.each(BACK_ENDS)('past 2^24 steps on $name', ({ run, epsilon }) => {
  // In steps: rounding of small numbers in the kernel, and of a float64 time near step 2^25.
  const tolerance = 16 * epsilon + 4 * 2 ** 25 * Number.EPSILON;
  let traces, times;

  beforeAll(async () => {
    const results = await run({
      model: 'neuron',
      dt,
      steps: SAMPLES * EVERY,
      sampleInterval: EVERY * dt,
      populations: byKind(() => ({ cell: PASSIVE })),
      stimuli: byKind((kind) => ({ kind, target: kind, ...STIMULI[kind] })),
      probes: { ...byKind((kind) => probe('stimulus', 0, kind)), v: probe('v', 0, 'step') },
    });
    traces = results.table('traces');
    times = traces.numbers('time_ms');
  });

  test('samples have exact times', () => {
    expect(times).toEqual(range(SAMPLES + 1).map((i) => (i * EVERY) / 100));
  });

  test('a step has its edges inside the right steps, and the cell follows', () => {
    const expected = times.map((t) => meanOfStep(STIMULI.step, t, dt));
    expectWithin([expected[257], expected[281]], [0.75, 0.625], tolerance);
    expectWithin(traces.numbers('step_uA/cm2'), expected, tolerance);
    // The voltage comes to rest where a step's change, dt/tau of the gap, is under half a unit in its last place.
    const settled = times.map((_, i) => (i > 257 && i <= 281 ? -63 : -65));
    expectWithin(traces.numbers('v_mV'), settled, 201 * 32 * epsilon);
  });

  test('pulses with a period off the grid keep their edges', () => {
    const expected = times.map((t) => meanOfPulses(STIMULI.pulses, t, dt));
    expect(expected.slice(257).filter((share) => share > 0.01 && share < 0.99).length).toBeGreaterThan(5);
    expectWithin(traces.numbers('pulses_uA/cm2'), expected, tolerance);
  });

  test('a sine keeps its phase', () => {
    const expected = times.map((t) => (t < 0.5 ? 0 : sineAt(STIMULI.sine, t + dt / 2)));
    expectWithin(traces.numbers('sine_uA/cm2'), expected, tolerance);
  });
});

test('a firing cell keeps its rhythm past 2^24 steps, and counts in a late window', async () => {
  const [from, to] = [170_000, 175_000];
  const results = await CPU.run(cells({ duration: to, record: { window: [from, to] } }));
  const spikes = results.table('spikes').numbers('time_ms');
  const period = differences(solve({ duration: 100, current: () => 10 }).spikes).at(-1);
  const intervals = differences(spikes.slice(6));
  expectWithin(
    intervals,
    intervals.map(() => period),
    (DRIFT * period) / 100,
  );
  expect(spikes.at(-1)).toBeGreaterThan(to - period);
  expect(results.table('summary').numbers('cells.spike_count')).toEqual([spikes.filter((t) => t > from).length]);
});
