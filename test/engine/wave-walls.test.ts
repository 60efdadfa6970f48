/** Sides with an impedance, and the decay of a room that has them. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { WAV } from '../../src/core/files/wav';
import { BACK_ENDS, CPU, CPU_F64, GPU } from '../support/engine';
import { expectWithin, largest, range } from '../support/numbers';
import { begin, inAttempts } from '../support/stops';
import { digestsOf, loadWaves, pointSource, relativeError, ricker, runWaves, waves } from '../support/wave';
import { wavelet } from '../support/wave-reference';

const pulse = { kind: 'plane', position: [40], signal: ricker(0.025) };

describe.each(BACK_ENDS)('on $name', (backEnd) => {
  test('a wall sends back (Z − 1)/(Z + 1) of a wave that meets it head on', async () => {
    const impedances = [1, 3, 30];
    const results = await runWaves(
      backEnd,
      waves([80], {
        order: 8,
        dt: 0.1,
        duration: 190,
        boundaries: { 'x-': { impedance: 1 } },
        sources: { pulse },
        probes: { far: { position: [25] }, near: { position: [2.5] } },
        sweep: { 'boundaries.x-.impedance': impedances },
      }),
    );
    impedances.forEach((impedance, point) => {
      for (const [name, x] of Object.entries({ far: 25, near: 2.5 })) {
        const echo = (impedance - 1) / (impedance + 1);
        const exact = results.times().map((t) => wavelet(0.025).at(t - 40 + x) + echo * wavelet(0.025).at(t - 40 - x));
        expectWithin(results.trace(name, point), exact, 0.003, `${name}, at ${impedance}`);
      }
    });
  });
});

test('a chosen grid is right to 1% on the wall itself', async () => {
  const results = await runWaves(CPU, {
    ...waves(undefined, { duration: 190, boundaries: { 'x-': { impedance: 3 } }, sources: { pulse } }),
    grid: { size: [80] },
    probes: { wall: { position: [0] } },
  });
  expectWithin(
    results.trace('wall'),
    results.times().map((t) => 1.5 * wavelet(0.025).at(t - 40)),
    0.01,
  );
});

test.each([[[40]], [[14, 12]], [[9, 8, 7]]])('walls keep %j points stable at the longest step', async (points) => {
  for (const [order, courant] of [
    [2, 1],
    [8, 0.784],
  ]) {
    const results = await runWaves(
      CPU,
      waves(points, {
        order,
        dt: (0.999 * courant) / Math.sqrt(points.length),
        steps: 3000,
        boundaries: { all: { impedance: 1 } },
        initial: { pressure: `sin(1e4*(${['x^2', 'y^3', 'z^2*x'].slice(0, points.length).join('+')}))` },
        probes: { corner: { position: points.map(() => 0) } },
        sweep: { 'boundaries.all.impedance': [0.01, 0.3, 1, 3, 100] },
      }),
    );
    expect(results.failures).toEqual([]);
    expect(largest(results.table('summary').numbers('corner.peak_Pa'))).toBeLessThan(10);
  }
});

test.each([
  [2, [41, 30]],
  [4, [12, 11, 10]],
])('a GPU agrees with float64 at order %d, with walls, nonlinearity and an amplitude field', async (order, points) => {
  const experiment = waves(points, {
    order,
    dt: 0.25,
    steps: 100,
    absorbingPoints: 4,
    medium: { density: 1, nonlinearity: '5 + x/10', attenuation: 0.001, referenceFrequency: 0.1 },
    boundaries: { all: { absorption: 0.6 }, 'x+': 'absorbing', 'y+': 'soft' },
    sources: {
      s: pointSource(
        points.map(() => 1.3),
        ricker(0.1, { amplitude: 0.01 }),
      ),
    },
    fields: { end: { kind: 'snapshot' }, tone: { kind: 'amplitude' } },
  });
  const [exact, actual] = [await runWaves(CPU_F64, experiment), await runWaves(GPU, experiment)];
  for (const name of ['end', 'tone'])
    expect(relativeError([...actual.field(name).values], [...exact.field(name).values])).toBeLessThan(1e-4);
});

test("a duct's decay is that of its modes, with the grid left out", async () => {
  const duct = (duration) => ({
    model: 'wave',
    grid: { size: [1] },
    medium: { speed: 343, density: 1.2 },
    boundaries: { all: { absorption: 0.1 } },
    sources: { clap: { kind: 'plane', position: [0.31], signal: ricker(400) } },
    probes: { ear: { position: [0.83] } },
    record: { reverberation: true },
    sampleInterval: 0.01,
    duration,
  });
  // Every mode loses a tenth of its energy in each crossing.
  const rate = -343 * Math.log(0.9);
  const summary = (await runWaves(CPU, duct(0.4))).table('summary');
  const at = (...columns) => columns.map((column) => summary.numbers(`ear.${column}`)[0]);
  expectWithin(
    at('t20_s', 't30_s').map((time) => (time * rate) / Math.log(1e6)),
    [1, 1],
    0.005,
  );
  expectWithin(
    at('c50_dB', 'c80_dB'),
    [0.05, 0.08].map((time) => 10 * Math.log10(Math.expm1(rate * time))),
    0.4,
  );

  const short = (await runWaves(CPU, duct(0.15))).table('summary');
  expect(['edt_s', 't20_s', 't30_s'].map((column) => short.text(`ear.${column}`)[0] === '')).toEqual([
    false,
    true,
    true,
  ]);
});

test('a room is heard as it is traced, and has the same bytes in macrocells and when it is resumed', async () => {
  const room = {
    model: 'wave',
    grid: { size: [3, 2], spacing: 0.1 },
    medium: { material: 'air', nonlinearity: 0.4 },
    boundaries: { all: { absorption: 0.7 } },
    sources: { clap: pointSource([0.7, 0.6], ricker(150)) },
    probes: { ear: { position: [2.2, 1.3] } },
    fields: { hum: { kind: 'amplitude', within: { min: [1, 0], max: [3, 2] } } },
    record: { reverberation: true, audio: true },
    dt: 1 / 16_000,
    duration: 0.1,
    changes: range(4).map((i) => ({ step: 300 * (i + 1), set: { 'boundaries.all.absorption': 0.7 } })),
  };
  const whole = await runWaves(CPU, room);
  const { rate, values } = WAV.read(readFileSync(join(whole.folder, 'probes/ear.wav')));
  const trace = whole.trace('ear');
  expect(rate).toBe(48_000);
  expectWithin(
    [...values].filter((_, i) => i % 3 === 0),
    trace.map((p) => (0.99 * p) / largest(trace)),
    1e-3,
  );

  const { 'experiment.json': own, ...digests } = whole.digests();
  expect(Object.keys(digests)).toContain('fields/hum.phase.npy');
  expect((await runWaves(CPU, { ...room, macrocells: [2, 2] })).digests()).toMatchObject(digests);
  const { folder, shares } = await inAttempts(loadWaves({ ...room, precision: 'f32' }), 2, { device: 'cpu' });
  expect(shares[0]).toSatisfy((share) => share > 0 && share < 1);
  expect(digestsOf(folder)).toEqual({ ...digests, 'experiment.json': own });
  // A second run knows every file in the folder for the first one's.
  await begin(loadWaves(room), folder, { force: true });
});

test.each([
  [{ boundaries: { 'x-': {} } }, /either "absorption" or "impedance"/],
  [{ boundaries: { all: { absorption: 0.5, impedance: 2 } } }, /either "absorption" or "impedance"/],
  [{ boundaries: { 'x-': { absorption: 1.2 } } }, /absorption/],
  [{ boundaries: { 'x-': { absorption: 0.5 } }, method: 'dg' }, /dg has no walls/],
  [{ medium: { nonlinearity: 5 }, method: 'dg' }, /dg has no nonlinearity/],
])('%j is refused', (keys, message) => {
  expect(() => loadWaves(waves([20], { steps: 5, ...keys }))).toThrow(message);
});
