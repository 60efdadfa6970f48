import { describe, expect, test } from 'vitest';
import { expectSpikes, expectTrace } from '../support/accuracy';
import { BACK_ENDS, CPU_F64 } from '../support/engine';
import { cells, PASSIVE, probesOf, step } from '../support/experiments';
import { expectWithin } from '../support/numbers';
import { load } from '../support/problems';
import { reference, squidChannels } from '../support/reference';

const sampleInterval = 0.1;
const sigmoid = (half, slope) => (v) => 1 / (1 + Math.exp((half - v) / slope));

/** The squid cell with a slow potassium current, whose half-activation is a parameter. */
const adapting = (more) =>
  cells({
    duration: 40,
    sampleInterval,
    drive: step(15),
    temperature: 8,
    parameters: { half: '-35 mV' },
    cell: {
      preset: 'squid',
      channels: {
        slow: {
          gmax: 1,
          reversal: -80,
          q10: 2,
          q10Temperature: 18,
          gates: { w: { power: 2, inf: '1/(1+exp((half-v)/10))', tau: '5 + 20/cosh((v+35)/20)', initial: 0.2 } },
        },
      },
    },
    probes: probesOf({ w: 'slow.w' }),
    ...more,
  });

const HALVES = [-45, -35, -20];
const adaptingSolutions = HALVES.map((half) => {
  const w = { power: 2, inf: sigmoid(half, 10), tau: (v) => 5 + 20 / Math.cosh((v + 35) / 20), initial: 0.2 };
  const slow = { gmax: 1, reversal: -80, q10: 2, from: 18, gates: { w } };
  const channels = { ...squidChannels(), slow };
  return reference({ duration: 40, sampleInterval, temperature: 8, channels, current: () => 15 });
});

const morrisLecar = reference({
  duration: 60,
  sampleInterval,
  capacitance: 5,
  current: () => 100,
  channels: {
    ca: { gmax: 4.4, reversal: 120, gates: { m: { power: 1, inf: sigmoid(-1.2, 9) } } },
    k: {
      gmax: 8,
      reversal: -84,
      gates: { w: { power: 1, inf: sigmoid(2, 15), tau: (v) => 10 / Math.cosh((v - 2) / 60) } },
    },
    leak: { gmax: 2, reversal: -60, gates: {} },
  },
});

describe.each(BACK_ENDS)('on $name', ({ run, epsilon }) => {
  const probes = probesOf({ v: 'v' });

  test('a cell with no channels is a capacitor', async () => {
    const results = await run(cells({ duration: 10, cell: { capacitance: 2 }, drive: step(17), probes }));
    const traces = results.table('traces');
    // Each of 1000 steps rounds a voltage of under 128 mV by half a unit in its last place.
    const rounding = 1000 * 32 * epsilon;
    expectWithin(
      traces.numbers('v_mV'),
      traces.numbers('time_ms').map((t) => -65 + 8.5 * t),
      rounding,
    );
    expectWithin(results.table('spikes').numbers('time_ms'), 65 / 8.5, rounding / 8.5);
  });

  test('a leak charges exponentially', async () => {
    const traces = (await run(cells({ duration: 10, cell: PASSIVE, drive: step(5), probes }))).table('traces');
    // Crank-Nicolson errs by at most (dt/tau)²/(12e) of the swing; rounding is forgotten after tau/dt steps.
    const bound = (10 * (0.01 / 2) ** 2) / (12 * Math.E) + 200 * 32 * epsilon;
    const exact = traces.numbers('time_ms').map((t) => -55 - 10 * Math.exp(-t / 2));
    expectWithin(traces.numbers('v_mV'), exact, 1.01 * bound);
  });

  test('a gate takes inf and tau, a power, an initial value and a Q10 of its own', async () => {
    const results = await run(adapting());
    expectSpikes(results, adaptingSolutions[1]());
    expectTrace(results.table('traces').numbers('w'), adaptingSolutions[1](), 'slow.w');
  });

  test("a parameter in a gate's formula can be swept", async () => {
    const traces = (await run(adapting({ sweep: { 'parameters.half': HALVES } }))).table('traces');
    adaptingSolutions.forEach((solution, point) =>
      expectTrace(traces.where('point', point).numbers('w'), solution(), 'slow.w'),
    );
  });

  test('a Morris-Lecar cell, with an instant gate and no Q10, ignores the temperature', async () => {
    const channels = {
      ca: { gmax: 4.4, reversal: 120, gates: { m: { inf: '(1+tanh((v+1.2)/18))/2', instant: true } } },
      k: { gmax: 8, reversal: -84, gates: { w: { inf: '(1+tanh((v-2)/30))/2', tau: '10/cosh((v-2)/60)' } } },
      leak: { gmax: 2, reversal: -60 },
    };
    const results = await run(
      cells({
        duration: 60,
        sampleInterval,
        temperature: 30,
        cell: { capacitance: 5, channels },
        drive: step(100),
        probes: probesOf({ v: 'v', m: 'ca.m', w: 'k.w' }),
      }),
    );
    expectSpikes(results, morrisLecar());
    for (const [column, variable] of Object.entries({ v_mV: 'v', m: 'ca.m', w: 'k.w' }))
      expectTrace(results.table('traces').numbers(column), morrisLecar(), variable);
  });

  test('a gate far quicker than the step settles without overshooting', async () => {
    const quick = { gmax: 0, reversal: 0, gates: { x: { inf: 0.75, tau: 1e-6, initial: 0 } } };
    const experiment = cells({ steps: 5, cell: { channels: { quick } }, probes: probesOf({ x: 'quick.x' }) });
    expectWithin((await run(experiment)).table('traces').numbers('x'), [0, 0.75, 0.75, 0.75, 0.75, 0.75], 1e-6);
  });

  test.each(['constructor', 'toString', 'hasOwnProperty', 'toJSON', 'then'])(
    '%s is a name like any other',
    async (name) => {
      const named = (word) => ({
        model: 'neuron',
        duration: 5,
        parameters: { [word]: 0.5 },
        populations: {
          [word]: {
            cell: { channels: { [word]: { gmax: 1, reversal: 20, gates: { [word]: { inf: word, tau: 1 } } } } },
          },
        },
        stimuli: { [word]: step(10, { target: word }) },
        probes: { [word]: { target: word } },
      });
      const [odd, usual] = [await run(named(name)), await run(named('usual'))];
      expect(odd.table('traces').rows).toEqual(usual.table('traces').rows);
      expect(odd.table('summary').numbers(`${name}.spike_count`)).toEqual([1]);
    },
  );
});

describe("a preset's gate that is written anew", () => {
  const withGate = (n, more = {}) =>
    cells({
      duration: 5,
      cell: { preset: 'squid', channels: { k: { gates: { n: { ...n, initial: 0 } } } } },
      probes: probesOf({ n: 'k.n', g: 'k.g' }),
      ...more,
    });
  const atEnd = async (experiment, column) => (await CPU_F64.run(experiment)).table('traces').numbers(column).at(-1);

  test('reads a frequency as a rate per ms', async () => {
    const experiment = withGate({ alpha: 'f', beta: 0 }, { parameters: { f: '40 Hz' } });
    expect(await atEnd(experiment, 'n')).toBeCloseTo(1 - Math.exp(-0.04 * 5), 12);
  });

  test('takes inf and tau for alpha and beta and keeps its power, also when the filled file is read again', async () => {
    const written = withGate({ inf: 0.5, tau: 4 });
    for (const experiment of [written, load(written).experiment.filled])
      expect(await atEnd(experiment, 'g_mS/cm2')).toBeCloseTo(36 * (0.5 * (1 - Math.exp(-5 / 4))) ** 4, 12);
  });
});
