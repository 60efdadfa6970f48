import { describe, expect, test } from 'vitest';
import { CPU, GPU } from '../support/engine';
import { largest, range } from '../support/numbers';
import { decibels, ORDERS, pointSource, probesAt, relativeError, ricker, runWaves, waves } from '../support/wave';

/** The highest frequency of a Ricker wavelet that each order resolves without a warning. */
const RESOLVED = { 2: 1 / 30, 4: 1 / 15, 8: 1 / 10 };

/** The loudest echo at any probe, against a grid so large that nothing comes back. Each probe has its own scale. */
async function echo(backEnd, { points, order, source, probes, layered, lump, frequency = RESOLVED[order], dt = 0.4 }) {
  const slowest = layered ? 0.7 : 1;
  const steps = Math.ceil((2.4 / frequency + Math.max(...points) + 32) / slowest / dt);
  const scene = (margin) => {
    const moved = (place) => place.map((x) => x + margin);
    const floor = {
      shape: 'formula',
      where: `${'xyz'[points.length - 1]} - ${margin + 0.7 * points.at(-1)}`,
      speed: slowest,
      density: 2500,
    };
    return waves(
      points.map((count) => count + 2 * margin),
      {
        order,
        dt,
        steps,
        boundaries: margin ? 'soft' : 'absorbing',
        medium: {
          regions: { ...(layered && { floor }), ...(lump && { lump: { ...lump, center: moved(lump.center) } }) },
        },
        sources: { s: pointSource(moved(source), ricker(frequency * slowest)) },
        probes: probesAt(probes.map(moved)),
      },
    );
  };
  const [small, large] = [await runWaves(backEnd, scene(0)), await runWaves(CPU, scene(Math.ceil((steps * dt) / 2)))];
  return decibels(largest(probes.map((_, i) => relativeError(small.trace(`p${i}`), large.trace(`p${i}`)))));
}

const LINE = { points: [61], source: [25], probes: [[0], [40], [60]] };
const PLANE = {
  points: [51, 41],
  source: [20, 15],
  probes: [
    [0, 15],
    [20, 40],
    [0, 0],
    [50, 40],
    [50, 29],
    [30, 22],
  ],
};
const SPACE = {
  points: [15, 14, 13],
  source: [7, 6, 5],
  probes: [
    [0, 6, 5],
    [14, 13, 5],
    [0, 0, 0],
    [14, 13, 12],
  ],
};

describe.each(ORDERS)('the echo of absorbing sides at order %i is under -60 dB', (order) => {
  test.each([
    ['in 1D', LINE],
    ['in 1D, behind a layer', { ...LINE, layered: true }],
    ['in 2D, at sides and corners', PLANE],
    ['in 2D, where layers meet the sides', { ...PLANE, layered: true }],
    [
      'in 2D, for a wave that grazes a side',
      {
        points: [151, 21],
        source: [5, 2],
        probes: [
          [145, 0],
          [80, 2],
          [145, 20],
        ],
      },
    ],
    ['in 2D, for a long wave', { ...PLANE, frequency: 1 / 80 }],
    ['in 3D, at sides, edges and corners', SPACE],
  ])('%s', async (_, scene) => {
    expect(await echo(CPU, { ...scene, order })).toBeLessThan(-60);
  });
});

test('the echo is under -60 dB in 3D where layers meet the sides', async () => {
  expect(await echo(CPU, { ...SPACE, order: 4, layered: true, dt: 0.49 })).toBeLessThan(-60);
});

test('the echo is under -60 dB in air that holds a lump of steel', async () => {
  const lump = { shape: 'sphere', center: [30, 20], radius: 3, speed: 5900 / 343, density: 6e5 };
  expect(await echo(CPU, { ...PLANE, order: 4, lump, dt: 0.03 })).toBeLessThan(-60);
});

test.each([LINE, PLANE])('the echo is under -60 dB on the GPU, with $points points', async (scene) => {
  expect(await echo(GPU, { ...scene, order: 4, layered: true })).toBeLessThan(-60);
});

test.each([
  { ...CPU, points: [40], order: 2, dt: 1 },
  { ...CPU, points: [40], order: 8, medium: { density: '1000 + 900*sin(x)' } },
  { ...GPU, points: [40], order: 4 },
  { ...CPU, points: [8, 12], order: 4, absorbingPoints: 8, medium: { speed: '1 - x/20', density: '1000 + 200*y' } },
])('nothing grows in a million steps on $name at order $order with $points points', async (given) => {
  const { points, order, dt, medium, absorbingPoints } = given;
  const experiment = waves(points, {
    order,
    dt: dt ?? 0.4,
    steps: 1e6,
    medium,
    absorbingPoints,
    sources: {
      s: pointSource(
        points.map((count) => count / 3),
        ricker(0.03),
      ),
    },
    fields: { peak: { kind: 'peak' }, all: { kind: 'series', interval: 1e5 * (dt ?? 0.4) } },
  });
  const results = await runWaves(given, experiment);
  const [peak, { values }] = [results.field('peak').values, results.field('all')];
  const levels = range(10).map(
    (i) => largest(values.subarray((i + 1) * peak.length, (i + 2) * peak.length)) / largest(peak),
  );
  // What is left is rounding: some tens of epsilons of the peak. Even growth in proportion to time would be tenfold.
  expect(largest(levels)).toBeLessThan(1e-5);
  expect(levels[9]).toBeLessThanOrEqual(2 * levels[0] + given.epsilon);
});
