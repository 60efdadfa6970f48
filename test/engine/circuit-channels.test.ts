import { describe, expect, test } from 'vitest';
import { circuit, clamp, measure, passive, REST, runWith, traceOf } from '../support/circuit';
import { crossings, once, rungeKutta, sum, timesOf } from '../support/circuit-reference';
import { BACK_ENDS, CPU_F64 } from '../support/engine';
import { cells, PASSIVE, probe, probesOf, step } from '../support/experiments';
import { deviation, differences, expectWithin, largestError, mean, range } from '../support/numbers';
import { reference, squidChannels } from '../support/reference';

const [FARADAY, GAS] = [96485.33212, 8.314462618];
const [HOLDING, TAIL, START, STOP] = [-80, -50, 1, 6];

/** The ionic current of a squid membrane that is stepped to `level`, and then to the tail. */
function clampCurrent(level, t, blocks = {}) {
  const relax = ({ inf, tau }, x, v, span) => inf(v) + (x - inf(v)) * Math.exp(-Math.max(span, 0) / tau(v));
  const opening = (gate) =>
    relax(gate, relax(gate, gate.inf(HOLDING), level, Math.min(t, STOP) - START), TAIL, t - STOP) ** gate.power;
  const v = t < START + 1e-9 ? HOLDING : t < STOP + 1e-9 ? level : TAIL;
  return sum(
    Object.entries(squidChannels()).map(([name, { gmax, reversal, gates }]) =>
      Object.values(gates).reduce((i, gate) => i * opening(gate), gmax * (1 - (blocks[name] ?? 0)) * (v - reversal)),
    ),
  );
}

const stepTo = (level, more) =>
  clamp('cells', level, { holding: HOLDING, tail: TAIL, start: START, stop: STOP, ...more });

/** A calcium current whose reversal follows the pool, and two potassium currents that the pool opens. */
const calciumCell = (instant) => ({
  calcium: { rest: 1e-4, tau: 8, depth: 1 },
  channels: {
    leak: PASSIVE.channels.leak,
    cal: {
      gmax: 0.4,
      calcium: true,
      nernst: { outside: 2 },
      gates: { s: { power: 2, inf: '1/(1+exp(-(v+40)/8))', tau: 1 } },
    },
    ahp: { gmax: 1, reversal: -90, gates: { q: { alpha: '200*ca', beta: 0.2 } } },
    sk: { gmax: 1, reversal: -90, gates: { z: { inf: 'ca/(ca+0.001)', ...(instant ? { instant } : { tau: 0.5 }) } } },
  },
});

const calciumReference = (instant) =>
  once(() => {
    const sInf = (v) => 1 / (1 + Math.exp(-(v + 40) / 8));
    const zInf = (ca) => ca / (ca + 0.001);
    // 1 uA/cm2 into a shell of 1 um is 10 / 2F mM a ms.
    const gain = 10 / (2 * FARADAY);
    const slope = (_, [v, ca, s, q, z]) => {
      const current = 0.4 * s * s * (v - ((1000 * GAS * 279.45) / (2 * FARADAY)) * Math.log(2 / ca));
      return [
        20 - current - 0.5 * (v - REST) - (q + (instant ? zInf(ca) : z)) * (v + 90),
        -gain * current - (ca - 1e-4) / 8,
        sInf(v) - s,
        200 * ca * (1 - q) - 0.2 * q,
        (zInf(ca) - z) / 0.5,
      ];
    };
    const states = rungeKutta(slope, [REST, 1e-4, sInf(REST), 0.02 / 0.22, zInf(1e-4)], timesOf(16, 0.4));
    return { v: states.map(([v]) => v), ca: states.map(([, ca]) => ca) };
  });

const POOLS = [false, true].map((instant) => ({
  gate: instant ? 'an instant' : 'a slow',
  exact: calciumReference(instant),
  experiment: cells({
    duration: 16,
    sampleInterval: 0.4,
    cell: calciumCell(instant),
    drive: step(20),
    probes: probesOf({ v: 'v', ca: 'ca' }),
  }),
}));

const firing = reference({ duration: 45, sampleInterval: 0.001, current: (t) => (t < 3 ? 0 : 12) });

describe.each(BACK_ENDS)('on $name', (backEnd) => {
  const { run, precision } = backEnd;
  /** In uA/cm2, of currents of up to 3000. */
  const clampTolerance = precision === 'f32' ? 0.02 : 1e-4;

  test('a clamp family follows the closed form, with its tails', async () => {
    const probes = { i: probe('clamp', 'all'), v: probe('v', 'all') };
    const drive = stepTo({ from: -70, to: 50 }, { start: 0.996, stop: 6.004 });
    const results = await run(cells({ size: 9, duration: 9, dt: 0.01, sampleInterval: 0.1, drive, probes }));
    const times = timesOf(9, 0.1);
    const levels = range(9).map((cell) => -70 + 15 * cell);
    expectWithin(
      levels.flatMap((_, cell) => traceOf(results, 'i', cell)),
      levels.flatMap((level) => times.map((t) => clampCurrent(level, t))),
      clampTolerance,
      'clamp currents',
    );
    expect(traceOf(results, 'v', 8)).toEqual(times.map((_, i) => (i <= 10 ? HOLDING : i <= 60 ? 50 : TAIL)));
  });

  test('a block scales its channel, and the measures are those of the step', async () => {
    const blocks = [0, 0.4, 1];
    const sweep = { 'populations.cells.cell.channels.na.block': blocks };
    const summary = (await run(cells({ duration: 8, dt: 0.01, drive: stepTo(-10), sweep }))).table('summary');
    const currents = blocks.map((na) => range(500).map((i) => clampCurrent(-10, START + 0.01 * (i + 0.5), { na })));
    const expected = {
      peak: (trace) => trace.reduce((most, i) => (Math.abs(i) > Math.abs(most) ? i : most)),
      inward: (trace) => Math.min(0, ...trace),
      end: (trace) => trace.at(-1),
    };
    for (const [name, of] of Object.entries(expected))
      expectWithin(summary.numbers(`cells.clamp_${name}_uA/cm2`), currents.map(of), clampTolerance, `clamp_${name}`);
  });

  test("reversal potentials follow Nernst's equation at each temperature", async () => {
    const ions = { k: [140, 5, 1], cl: [10, 110, -1], mg: [0.5, 2, 2] };
    const channels = Object.fromEntries(
      Object.entries(ions).map(([name, [inside, outside, valence]]) => [
        name,
        { gmax: 1, nernst: { inside, outside, valence } },
      ]),
    );
    const probes = probesOf({ k: 'k.i', cl: 'cl.i', mg: 'mg.i' });
    const sweep = { temperature: [6.3, 37] };
    const experiment = cells({
      steps: 2,
      dt: 0.01,
      cell: { channels },
      drive: clamp('cells', 0, { holding: 0 }),
      probes,
      sweep,
    });
    const traces = (await run(experiment)).table('traces').where('time_ms', 0.02);
    for (const [name, [inside, outside, valence]] of Object.entries(ions)) {
      const reversal = (celsius) =>
        ((1000 * GAS * (celsius + 273.15)) / (valence * FARADAY)) * Math.log(outside / inside);
      expectWithin(
        traces.numbers(`${name}_uA/cm2`),
        sweep.temperature.map((t) => -reversal(t)),
        1e-4,
        'reversals',
      );
    }
  });

  test.each(POOLS)('a calcium pool with $gate gate follows Runge-Kutta', async ({ experiment, exact }) => {
    const traces = (await run(experiment)).table('traces');
    expect(Math.max(...exact().ca)).toBeGreaterThan(5e-4);
    expectWithin(traces.numbers('v_mV'), exact().v, 0.005, 'voltages');
    expectWithin(traces.numbers('ca_mM'), exact().ca, 5e-7, 'concentrations');
  });

  test('a gate and a pool of 1 s do not stall near their steady states', async () => {
    // A step moves either by less than half the gap between two float32 numbers.
    const cell = {
      calcium: { rest: 0.9, initial: 0.898, tau: 1000, gain: 0 },
      channels: { slow: { gmax: 0, reversal: 0, gates: { x: { inf: 0.9, tau: 1000, initial: 0.898 } } } },
    };
    const probes = probesOf({ x: 'slow.x', ca: 'ca' });
    const traces = (await run(cells({ duration: 50, sampleInterval: 10, cell, drive: step(0), probes }))).table(
      'traces',
    );
    const expected = timesOf(50, 10).map((t) => 0.9 - 0.002 * Math.exp(-t / 1000));
    expectWithin(traces.numbers('x'), expected, 1e-6, 'slow gates');
    expectWithin(traces.numbers('ca_mM'), expected, 1e-6, 'slow pools');
  });

  test('a current from a file is straight lines between its samples, and 0 outside them', async () => {
    const samples = [
      [0, 20],
      [0.73, 100],
      [2.001, -50],
      [2.004, 80],
      [5, 40],
    ];
    const files = {
      'plain.csv': `time,current_pA\n${samples.map((row) => row.join()).join('\n')}\n`,
      'seconds.csv': `time_s,I_nA\n${samples.map(([t, i]) => `${t}e-3,${i}e-3`).join('\n')}\n`,
    };
    const play = (file, cell, scale) => ({ kind: 'file', target: 'cells', file, cells: cell, start: 1, scale });
    const experiment = circuit(
      { cells: passive(2) },
      {
        duration: 8,
        sampleInterval: 0.1,
        stimuli: { a: play('plain.csv', 0, 1), b: play('seconds.csv', 1, -2) },
        probes: { v: probe('v', 'all') },
      },
    );
    const picoamps = (t) => {
      const i = samples.findIndex(([time]) => time > t);
      if (i < 1) return 0;
      const [[t0, a], [t1, b]] = [samples[i - 1], samples[i]];
      return a + ((b - a) * (t - t0)) / (t1 - t0);
    };
    const edges = samples.map(([t]) => t + 1);
    const rise = rungeKutta((t, [u]) => [picoamps(t - 1) / 10 - u / 2], [0], timesOf(8, 0.1), edges).flat();
    const results = await runWith(backEnd, experiment, files);
    const traces = [0, 1].flatMap((cell) => traceOf(results, 'v', cell));
    expectWithin(
      traces,
      [1, -2].flatMap((scale) => rise.map((u) => REST + scale * u)),
      0.001,
      'voltages',
    );
  });

  test('the timing and shape of spikes are those of Runge-Kutta, and empty with no spikes', async () => {
    const sweep = { 'stimuli.drive.amplitude': [12, 0] };
    const results = await run(
      cells({ duration: 45, drive: step(12, { start: 3 }), record: { timing: true, shape: true }, sweep }),
    );
    const { spikes, traces } = firing();
    const falls = crossings(traces.v, 0.001, 0, -1);
    const between = (from, to) => traces.v.slice(Math.round(1000 * from), Math.round(1000 * to));
    const peaks = spikes.map((time, i) => Math.max(...between(time, falls[i])));
    const troughs = spikes.map((time, i) => Math.min(...between(spikes[i - 1] ?? 0, time)));
    const intervals = differences(spikes);
    expect(falls).toHaveLength(3);
    const expected = {
      latency_ms: [spikes[0] - 3, 0.002],
      isi_mean_ms: [mean(intervals), 0.002],
      // With Bessel's correction, for two intervals.
      isi_cv: [(Math.SQRT2 * deviation(intervals)) / mean(intervals), 1e-4],
      spike_peak_mV: [mean(peaks), 0.02],
      spike_height_mV: [mean(peaks) - mean(troughs), 0.02],
      spike_width_ms: [mean(falls) - mean(spikes), 0.002],
    };
    for (const [name, [value, tolerance]] of Object.entries(expected)) {
      expectWithin(measure(results, `cells.${name}`), value, tolerance, name);
      expect(results.table('summary').text(`cells.${name}`)[1], name).toBe('');
    }
  });
});

test.each(POOLS)('a calcium pool with $gate gate is second order', async ({ experiment, exact }) => {
  const traces = (await CPU_F64.run({ ...experiment, sweep: { dt: [0.04, 0.02, 0.01] } })).table('traces');
  for (const [name, column] of Object.entries({ v: 'v_mV', ca: 'ca_mM' })) {
    const errors = range(3).map((point) => largestError(traces.where('point', point).numbers(column), exact()[name]));
    expectWithin(differences(errors.map(Math.log2)), [-2, -2], 0.1, `orders of ${name}`);
  }
});
