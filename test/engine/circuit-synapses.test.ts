import { describe, expect, test } from 'vitest';
import { circuit, exp, exp2, inject, passive, SOMA, project, REST, spikesOf, traceOf } from '../support/circuit';
import { kernelOf, rungeKutta, sum, timesOf } from '../support/circuit-reference';
import { BACK_ENDS, CPU_F64 } from '../support/engine';
import { probe } from '../support/experiments';
import { correlation, deviation, differences, expectWithin, largestError, mean, range } from '../support/numbers';

const DT = 0.02;
const SYNAPSES = { fast: exp(2), double: exp2(0.5, 3, { reversal: -80 }), alpha: exp2(1.5, 1.5) };

/** Squid cells, `pre`, that fire at about 1.3 and 13.3 ms onto passive ones, `post`. */
const pair = (projections, { pre = 1, post = 1, ...rest } = {}) =>
  circuit(
    { pre: { size: pre, cell: 'squid' }, post: passive(post) },
    { duration: 20, dt: DT, sampleInterval: 0.1, stimuli: { drive: inject('pre', 0.2) }, projections, ...rest },
  );

/** The conductance at a time, after events `[time, weight]`. */
function conductanceOf(synapse, events) {
  const kernel = kernelOf(synapse);
  return (t) => sum(events.map(([time, weight]) => weight * kernel(t - time)));
}

/** The voltages of a passive cell under inputs `[synapse, events]`. */
function voltageUnder(inputs, times) {
  const currents = inputs.map(([synapse, events]) => {
    const g = conductanceOf(synapse, events);
    return (t, v) => g(t) * (synapse.reversal - v);
  });
  const slope = (t, [v]) => [(SOMA.leak * (REST - v) + sum(currents.map((i) => i(t, v)))) / SOMA.capacitance];
  const breaks = inputs.flatMap(([, events]) => events.map(([time]) => time)).sort((a, b) => a - b);
  return rungeKutta(slope, [REST], times, breaks, 0.01).flat();
}

/** An event is split between the steps around it, so the sample that ends its step may hold any part of its jump. */
function expectJumps(trace, interval, events, label = 'conductances') {
  const g = (t, known) => conductanceOf(exp(2), known)(t);
  const allowed = trace.map((value, i) => {
    const t = i * interval;
    const whole = events.filter(([time]) => time < t - DT + 1e-9);
    return Math.min(Math.max(value, g(t, whole)), g(t, events));
  });
  expectWithin(trace, allowed, 0.002, label);
}

const delayed = (spikes, delay, weight) => spikes.map((time) => [time + delay, weight]);
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
const ALL_KINDS = mapValues(SYNAPSES, (synapse) => project('pre', 'post', synapse, 4, { delay: 1.2 }));
const allKindsAfter = (spikes) => Object.values(SYNAPSES).map((synapse) => [synapse, delayed(spikes, 1.2, 4)]);
const TIMES = timesOf(20, 0.1);

describe.each(BACK_ENDS)('on $name', ({ run }) => {
  test('exponential, double and alpha synapses follow their closed forms', async () => {
    const probes = {
      ...mapValues(SYNAPSES, (_, name) => probe(`${name}.g`, 0, 'post')),
      v: probe('v', 0, 'post'),
      i: probe('double.i', 0, 'post'),
    };
    const results = await run(pair(ALL_KINDS, { probes }));
    const [spikes, traces] = [spikesOf(results, 'pre'), results.table('traces')];
    expect(spikes).toHaveLength(2);
    const g = mapValues(SYNAPSES, (synapse) => TIMES.map(conductanceOf(synapse, delayed(spikes, 1.2, 4))));
    for (const name in SYNAPSES) expectWithin(traces.numbers(`${name}_nS`), g[name], 0.002, `${name} conductances`);
    const v = voltageUnder(allKindsAfter(spikes), TIMES);
    expectWithin(traces.numbers('v_mV'), v, 0.005, 'voltages');
    expectWithin(
      traces.numbers('i_nA'),
      v.map((x, i) => (g.double[i] * (x + 80)) / 1000),
      1e-4,
      'currents',
    );
  });

  test('delays of none, one step, many and a part of one go to the nearest step', async () => {
    const steps = [0, 1, 2, 7.4, 7.6, 63, 64, 65, 850];
    const results = await run(
      pair(
        { syn: project('pre', 'post', exp(2), 4) },
        {
          sampleInterval: DT,
          probes: { g: probe('syn.g', 0, 'post') },
          sweep: { 'projections.syn.delay': steps.map((count) => count * DT) },
        },
      ),
    );
    const spikes = spikesOf(results, 'pre');
    steps.forEach((count, point) => {
      const g = results.table('traces').where('point', point).numbers('g_nS');
      const arrivals = spikes.map((time) => (count === 0 ? DT * Math.ceil(time / DT) : time + DT * Math.round(count)));
      expectJumps(g, DT, delayed(arrivals, 0, 4), `conductances at a delay of ${count} steps`);
    });
  });

  test('each connection has the weight and delay that connections.csv gives it', async () => {
    const synapse = exp2(0.4, 2);
    const spread = project(
      'pre',
      'post',
      synapse,
      { kind: 'uniform', min: 1, max: 3 },
      {
        connect: { kind: 'random', probability: 0.6 },
        delay: { kind: 'uniform', min: 0.1, max: 6 },
      },
    );
    const stimuli = { drive: { ...inject('pre', 0), amplitude: { from: 8, to: 30 } } };
    const more = {
      pre: 7,
      post: 5,
      stimuli,
      probes: { g: probe('spread.g', 'all', 'post') },
      record: { connections: true },
    };
    const results = await run(pair({ spread }, more));
    const connections = results.table('connections');
    expect(new Set(connections.text('delay_ms')).size).toBeGreaterThan(10);
    const expected = range(5).flatMap((cell) => {
      const [from, weights, delays] = ['from', 'weight_nS', 'delay_ms'].map(connections.where('to', cell).numbers);
      const events = from.flatMap((source, i) =>
        delayed(spikesOf(results, 'pre', source), DT * Math.round(delays[i] / DT), weights[i]),
      );
      return TIMES.map(conductanceOf(synapse, events));
    });
    expectWithin(
      range(5).flatMap((cell) => traceOf(results, 'g', cell)),
      expected,
      0.005,
      'conductances',
    );
  });

  test('an initial conductance decays, once for each target', async () => {
    const synapse = exp(2, { initial: { from: 2, to: 10 } });
    const more = { pre: 3, post: 2, duration: 6, stimuli: {}, probes: { v: probe('v', 'all', 'post') } };
    const results = await run(pair({ syn: project('pre', 'post', synapse, 4) }, more));
    const expected = [2, 10].flatMap((initial) => voltageUnder([[synapse, [[0, initial]]]], timesOf(6, 0.1)));
    expectWithin(
      [0, 1].flatMap((cell) => traceOf(results, 'v', cell)),
      expected,
      0.005,
      'voltages',
    );
  });

  test.each([
    ['lengthened', 9],
    ['shortened', 0.5],
  ])('a spike in flight keeps its time when the delay is %s, and meets the new weight', async (_, delay) => {
    const changes = [{ step: 150, set: { 'projections.syn.delay': delay, 'projections.syn.weight': 7 } }];
    const more = { duration: 25, changes, probes: { g: probe('syn.g', 0, 'post') } };
    const results = await run(pair({ syn: project('pre', 'post', exp(2), 4, { delay: 5 }) }, more));
    const [first, second] = spikesOf(results, 'pre');
    expectJumps(results.table('traces').numbers('g_nS'), 0.1, [
      [first + 5, 7],
      [second + delay, 7],
    ]);
  });

  test('no spike of a burst of thousands is lost, or delivered twice', async () => {
    const more = { pre: 3001, post: 3, duration: 4, probes: { g: probe('syn.g', 'all', 'post') } };
    const results = await run(pair({ syn: project('pre', 'post', exp(2), 0.002, { delay: 0.5 }) }, more));
    const spikes = results.table('spikes').where('population', 'pre').numbers('time_ms');
    expect(spikes).toHaveLength(3001);
    const expected = timesOf(4, 0.1).map(conductanceOf(exp(2), delayed(spikes, 0.5, 0.002)));
    // Half of what one spike adds.
    for (const cell of range(3)) expectWithin(traceOf(results, 'g', cell), expected, 0.001, 'conductances');
  });

  test("Poisson input has Campbell's mean and variance, and is independent between cells and inputs", async () => {
    const [size, rate, weight, tau] = [2000, 3, 0.5, 0.5];
    const input = { kind: 'poisson', target: 'cells', rate: 1000 * rate, weight, synapse: exp(tau) };
    const probes = { a: probe('a.g', 'all'), b: probe('b.g', 'all') };
    const stimuli = { a: input, b: { ...input, start: 5 } };
    const results = await run(
      circuit({ cells: passive(size) }, { duration: 10, dt: 0.05, sampleInterval: 5, stimuli, probes }),
    );
    const at = (name, time) => results.table(`probes/${name}`).where('time_ms', time).numbers(`${name}_nS`);
    const [early, a, b] = [at('a', 5), at('a', 10), at('b', 10)];
    expect(new Set(at('b', 5))).toEqual(new Set([0]));

    // Each is allowed four standard errors. The excess kurtosis of this shot noise is 1 / (rate · tau).
    const [all, variance] = [[...early, ...a, ...b], (rate * weight ** 2 * tau) / 2];
    expectWithin(mean(all), rate * weight * tau, 4 * Math.sqrt(variance / all.length), 'the mean');
    expectWithin(deviation(all) ** 2 / variance, 1, 4 * Math.sqrt((2 + 1 / (rate * tau)) / all.length), 'the variance');
    const correlations = [correlation(a, b), correlation(a, early), correlation(a.slice(1), a.slice(0, -1))];
    expectWithin(correlations, [0, 0, 0], 4 / Math.sqrt(size), 'correlations');
  });
});

test('the voltage behind a synapse is second order, wherever in its step a spike falls', async () => {
  const [steps, size] = [[0.04, 0.02, 0.01], 16];
  const projections = mapValues(ALL_KINDS, (projection) => ({ ...projection, connect: { kind: 'oneToOne' } }));
  const results = await CPU_F64.run(
    pair(projections, {
      pre: size,
      post: size,
      duration: 8,
      sampleInterval: 0.2,
      stimuli: { drive: inject('pre', 0.2, { start: { from: 0, to: 0.0375 } }) },
      probes: { v: probe('v', 'all', 'post') },
      sweep: { dt: steps },
    }),
  );
  const errors = steps.map((_, point) =>
    mean(
      range(size).map((cell) =>
        largestError(
          traceOf(results, 'v', cell, point),
          voltageUnder(allKindsAfter(spikesOf(results, 'pre', cell, point)), timesOf(8, 0.2)),
        ),
      ),
    ),
  );
  expectWithin(differences(errors.map(Math.log2)), [-2, -2], 0.2, 'orders');
});
