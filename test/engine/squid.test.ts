import { describe, expect, test } from 'vitest';
import { DRIFT, driftAt, expectSpikes, expectTrace } from '../support/accuracy';
import { BACK_ENDS } from '../support/engine';
import { cells, probe, probesOf, step } from '../support/experiments';
import { expectWithin, largest } from '../support/numbers';
import { reference, squidChannels } from '../support/reference';

const COLUMNS = {
  v_mV: 'v',
  m: 'na.m',
  h: 'na.h',
  n: 'k.n',
  'gNa_mS/cm2': 'na.g',
  'gK_mS/cm2': 'k.g',
  'iNa_uA/cm2': 'na.i',
  'iK_uA/cm2': 'k.i',
  'iLeak_uA/cm2': 'leak.i',
};
const probes = probesOf(Object.fromEntries(Object.entries(COLUMNS).map(([name, of]) => [name.split('_')[0], of])));
const sampleInterval = 0.05;

const train = reference({ duration: 100, current: () => 10 });
const twoSpikes = reference({ duration: 25, sampleInterval, current: () => 10 });
const warm = reference({ duration: 20, temperature: 16.3, current: () => 15 });
const altered = reference({ duration: 30, capacitance: 1.5, v0: -70, threshold: -20, current: () => 12 });
const fromSingularity = [-40, -55].map((v0) => [v0, reference({ duration: 5, sampleInterval, v0, current: () => 0 })]);
const pushed = reference({ duration: 4, sampleInterval, current: (t) => (t < 2 ? 12_000 : 0) });
const pulled = reference({ duration: 20, sampleInterval, current: (t) => (t < 5 ? -50 : 0) });

describe.each(BACK_ENDS)('a squid cell on $name', ({ run, epsilon }) => {
  test('fires when the reference does', async () => {
    const results = await run(cells({ duration: 100 }));
    expectSpikes(results, train());
    expect(results.table('summary').rows).toEqual([['0', 'ok', '7', '70', '', '']]);
  });

  test('has the voltage, gates, conductances and currents of the reference', async () => {
    const traces = (await run(cells({ duration: 25, sampleInterval, probes }))).table('traces');
    expect(traces.header).toEqual(['point', 'time_ms', ...Object.keys(COLUMNS)]);
    // Under the half step by which the gates trail, so that a probe which did not make it up would fail.
    for (const [column, variable] of Object.entries(COLUMNS))
      expectTrace(traces.numbers(column), twoSpikes(), variable, DRIFT / 2);
  });

  test('is three times as quick when 10 °C warmer', async () => {
    // Gates that are three times as quick see a step three times as long.
    const results = await run(cells({ dt: 0.0025, temperature: '16.3 °C', drive: step(15) }));
    expectSpikes(results, warm(), driftAt(3 * 0.0025));
  });

  test('takes its capacitance, initial voltage and threshold from the file', async () => {
    const cell = { preset: 'squid', capacitance: 1.5, v0: -70, threshold: -20 };
    expectSpikes(await run(cells({ duration: 30, cell, drive: step(12) })), altered());
  });

  test('spreads a current in nA over its area', async () => {
    const cell = { preset: 'squid', area: '2500 µm²' };
    expectSpikes(await run(cells({ duration: 25, cell, drive: step('0.25 nA') })), twoSpikes());
  });

  test.each(fromSingularity)('starts from %d mV, where a rate is 0/0', async (v0, solution) => {
    const cell = { preset: 'squid', v0 };
    const traces = (await run(cells({ duration: 5, sampleInterval, cell, drive: step(0), probes }))).table('traces');
    for (const column of ['v_mV', 'm', 'n']) expectTrace(traces.numbers(column), solution(), COLUMNS[column]);
  });

  test.each([
    [-40, 'na', 'm'],
    [-55, 'k', 'n'],
  ])('loses no digits close to %d mV', async (v, channel, gate) => {
    const cell = { preset: 'squid', v0: { from: v - 1e-3, to: v + 1e-3 } };
    const both = { v: probe('v', 'all'), x: probe(`${channel}.${gate}`, 'all') };
    const results = await run(cells({ size: 101, steps: 1, cell, probes: both }));
    const atStart = (name, column) => results.table(`probes/${name}`).where('time_ms', 0).numbers(column);
    const { inf } = squidChannels()[channel].gates[gate];
    expectWithin(atStart('x', 'x'), atStart('v', 'v_mV').map(inf), 8 * epsilon);
  });

  test.each([
    ['above 160', step(12_000, { stop: 2 }), 4, pushed],
    ['below -160', step(-50, { stop: 5 }), 20, pulled],
  ])('follows the reference %s mV, and back', async (_, drive, duration, solution) => {
    const traces = (await run(cells({ duration, sampleInterval, dt: 0.005, drive, probes }))).table('traces');
    expect(largest(solution().traces.v)).toBeGreaterThan(170);
    for (const column of ['v_mV', 'm', 'h', 'n']) expectTrace(traces.numbers(column), solution(), COLUMNS[column]);
  });
});
