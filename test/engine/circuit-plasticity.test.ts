/** The built-in synapses with a memory or a voltage of their own, against their closed forms. */
import { describe, expect, test } from 'vitest';
import { circuit, clamp, exp, inject, measure, passive, project, runWith } from '../support/circuit';
import { BACK_ENDS, CPU } from '../support/engine';
import { MODEL_FILES, valuesAt } from '../support/nmodl';
import { expectWithin, range } from '../support/numbers';

const train = (times, synapse, more = {}) => ({ kind: 'spikes', target: 'c', times, weight: 2, synapse, ...more });
const held = (level, stimuli, variable, more = {}) =>
  circuit(
    { c: passive() },
    {
      duration: 8,
      dt: 0.05,
      stimuli: { hold: clamp('c', level, { holding: level }), ...stimuli },
      probes: { x: { target: 'c', variable } },
      ...more,
    },
  );

/** Tsodyks and Markram's conductance at a time, for a weight of 2 nS that decays over 3 ms. */
function shortTermConductance(spikes, time, { use, recovery, facilitation }) {
  let [u, r, last, g] = [use, 1, 0, 0];
  for (const spike of spikes.filter((each) => each < time)) {
    r = 1 - (1 - r) * Math.exp((last - spike) / recovery);
    u = use + (u - use) * Math.exp((last - spike) / facilitation);
    g += 2 * u * r * Math.exp((spike - time) / 3);
    [r, u, last] = [r * (1 - u), u + use * (1 - u), spike];
  }
  return g;
}

describe.each(BACK_ENDS)('on $name', (backEnd) => {
  const { run } = backEnd;

  test.each([1, 40])('depression and facilitation at %d sites', async (count) => {
    const [spikes, times, shortTerm] = [[1, 2, 3, 6], [1.5, 2.5, 3.5, 7], { use: 0.3, recovery: 10, facilitation: 5 }];
    const input = train(spikes, exp(3, { shortTerm }), count > 1 ? { sites: { count } } : {});
    const results = await run(held(-65, { input }, 'input.g'));
    expectWithin(
      valuesAt(results, 'x_nS', times).map((g) => g / count),
      times.map((time) => shortTermConductance(spikes, time, shortTerm)),
      1e-4,
    );
  });

  test('magnesium blocks NMDA channels as Jahr and Stevens found', async () => {
    const levels = [-80, -30, 20];
    const sweep = { 'parameters.level': levels };
    const input = train([0], { kind: 'nmda', rise: 2, tau: 2 });
    const results = await run(
      held('level', { input }, 'input.g', { duration: 2, parameters: { level: '0 mV' }, sweep }),
    );
    expectWithin(
      range(3).map((point) => valuesAt(results, 'x_nS', [2], point)[0]),
      levels.map((v) => 2 / (1 + Math.exp(-v / 16.13) / 3.57)),
      1e-4,
    );
  });

  test('a weight moves by the time between its spike and that of its target', async () => {
    const plasticity = { max: 0.02, potentiation: 0.1, depression: 0.2, potentiationTime: 5, depressionTime: 10 };
    const experiment = circuit(
      { c: { cell: 'squid' } },
      {
        duration: 8,
        dt: 0.025,
        stimuli: {
          drive: inject('c', 0.4, { start: 2, stop: 3 }),
          input: train(undefined, exp(1, { plasticity }), { file: 't.csv', sites: { count: 2 }, weight: 0.01 }),
        },
        record: { weightInterval: 2 },
      },
    );
    const results = await runWith(backEnd, experiment, { 't.csv': 'site,time (s)\n0,0.001\n1,0.007\n' });
    const [fired] = results.table('spikes').numbers('time_ms');
    const expected = [0.01 + 0.002 * Math.exp((1 - fired) / 5), 0.01 - 0.004 * Math.exp((fired - 7) / 10)];
    expectWithin(results.table('weights').where('time_ms', 2).numbers('weight_nS'), [0.01, 0.01], 1e-8);
    expectWithin(results.table('weights').where('time_ms', 8).numbers('weight_nS'), expected, 1e-5);
    expect(measure(results, 'input.weight_nS')).toBeCloseTo((expected[0] + expected[1]) / 2, 4);
  });

  test("a graded synapse follows its source's voltage", async () => {
    const synapse = { kind: 'graded', reversal: 0, gate: { inf: '1/(1+exp(-(v+40)/10))', tau: 1, initial: 0 } };
    const experiment = circuit(
      { pre: passive(2), post: passive() },
      {
        duration: 20,
        dt: 0.1,
        stimuli: { hold: clamp('pre', { from: -40, to: -20 }, { holding: { from: -40, to: -20 } }) },
        projections: { link: project('pre', 'post', synapse, 3) },
        probes: { g: { target: 'post', variable: 'link.g' }, v: { target: 'post' } },
      },
    );
    const results = await run(experiment);
    const steady = 3 * (0.5 + 1 / (1 + Math.exp(-2)));
    expectWithin(valuesAt(results, 'g_nS', [1, 20]), [steady * -Math.expm1(-1), steady], 1e-3);
    expectWithin(valuesAt(results, 'v_mV', [20]), [(-65 * 5) / (5 + steady)], 1e-3);
  });

  test('a projection reaches its sites on a tree, through a file or the same synapse built in', async () => {
    const shortTerm = { use: 0.5, recovery: 20 };
    const experiment = (synapse, weight) =>
      circuit(
        {
          pre: { size: 3, cell: 'squid' },
          post: {
            cell: { ...passive().cell, morphology: { kind: 'cable', length: 300, diameter: 1, compartments: 6 } },
          },
        },
        {
          duration: 5,
          dt: 0.05,
          stimuli: { drive: inject('pre', 0.3) },
          projections: { link: project('pre', 'post', synapse, weight, { delay: 0.5, sites: { count: 3 } }) },
          probes: { v: { target: 'post', at: 0.5 } },
        },
      );
    const traces = [];
    for (const [synapse, weight] of [
      [{ kind: 'nmodl', file: 'tiring.mod' }, 1],
      [exp(2, { shortTerm }), 2],
      [exp(2), 1],
    ])
      traces.push(valuesAt(await runWith(backEnd, experiment(synapse, weight), MODEL_FILES), 'v_mV', [3, 4, 5]));
    expect(traces[0][1]).toBeGreaterThan(-60);
    expectWithin(traces[1], traces[0], 1e-3);
    // A linear synapse takes its spike between two steps, and any other at the nearest.
    expectWithin(traces[2], traces[0], 0.2);
  });
});

test('a spike between two steps acts from its own time', async () => {
  const results = await CPU.run(held(-65, { input: train([1.02], exp(3)) }, 'input.g'));
  expectWithin(
    valuesAt(results, 'x_nS', [2, 5]),
    [2, 5].map((time) => 2 * Math.exp((1.02 - time) / 3)),
    1e-4,
  );
});
