import { describe, expect, test } from 'vitest';
import { CPU, CPU_F64, GPU } from '../support/engine';
import { largest, largestError, range } from '../support/numbers';
import { draws, npyOf, ORDERS, placesIn, relativeError, runWaves, sidesOf, waves } from '../support/wave';
import { leapfrog } from '../support/wave-reference';
import { randomScene, SIDE_PAIRS } from '../support/wave-scenes';

const numbered = (shapes) => shapes.map((points, seed) => ({ points, seed }));

const AWKWARD = numbered([
  [2],
  [3],
  [5],
  [1023],
  [1024],
  [1025],
  [8191],
  [8192],
  [8193],
  [8192],
  [8193],
  [2, 2],
  [3, 5],
  [5, 3],
  [70, 2],
  [2, 70],
  [131, 5],
  [33, 35],
  [9, 260],
  [67, 31],
  [3, 3],
  [2, 2, 2],
  [3, 5, 2],
  [5, 40, 3],
  [41, 3, 5],
  [2, 3, 37],
  [13, 11, 9],
  [6, 7, 33],
  [18, 2, 17],
  [5, 5, 5],
]);

const readings = (results, { fields }) => ({
  ...Object.fromEntries(Object.keys(fields).map((name) => [name, results.field(name).values])),
  a: results.trace('a'),
  b: results.trace('b'),
  line: results.table('probes/line').numbers('line_Pa'),
});

test.each(AWKWARD)('the GPU agrees with the CPU on random scene $seed, of $points points', async ({ seed, points }) => {
  const scene = randomScene(seed, points);
  const exact = readings(await runWaves(CPU_F64, scene), scene);
  const scale = Math.max(largest(exact.all), 1);
  const [cpu, gpu] = [readings(await runWaves(CPU, scene), scene), readings(await runWaves(GPU, scene), scene)];
  for (const name of Object.keys(exact)) {
    // One rounding of the largest pressure a step.
    const rounding = scene.steps * CPU.epsilon * scale;
    expect(largestError(cpu[name], exact[name]), `${name} on the CPU`).toBeLessThan(rounding);
    expect(largestError(gpu[name], cpu[name]), `${name} on the GPU`).toBeLessThan(rounding);
  }
});

// From 2^22 cells on, the layers and the open part of a 3D grid are separate dispatches.
test.each([
  {
    points: [131, 130, 133],
    members: 1,
    order: 4,
    medium: { density: '1000 + 9*z', attenuation: 1e-3, attenuationPower: 0 },
  },
  { points: [47, 53, 42], members: 24, order: 8, boundaries: { 'x+': 'soft', 'y-': 'rigid', 'z-': 'rigid' } },
])(
  'the GPU agrees with the CPU on $members members of a grid of $points points, which it takes in zones',
  async ({ points, members, ...more }) => {
    const experiment = waves(points, {
      ...more,
      dt: 0.4,
      steps: 8,
      parameters: { k: 0.7 },
      initial: { pressure: 'sin(k*x + 1) * cos(y/2) * cos(z/3)' },
      fields: { last: { kind: 'snapshot' } },
      sweep: { 'parameters.k': range(members).map((member) => 0.7 + member / 50) },
    });
    const [cpu, gpu] = [await runWaves(CPU, experiment), await runWaves(GPU, experiment)];
    for (const member of new Set([0, members - 1])) {
      const [expected, actual] = [cpu, gpu].map((results) => results.field(`last.${member}`).values);
      expect(largest(actual.map((p, i) => p - expected[i]))).toBeLessThan(8 * CPU.epsilon * largest(expected));
    }
  },
);

describe('a closed box of random media matches a plain solver', () => {
  const closed = SIDE_PAIRS.filter((pair) => !pair.includes('absorbing'));
  const shapes = [
    [2],
    [3],
    [5],
    [4],
    [45],
    [2, 9],
    [3, 3],
    [41, 3],
    [5, 34],
    [7, 2],
    [2, 3, 5],
    [5, 11, 3],
    [9, 2, 4],
    [3, 4, 33],
    [6, 5, 7],
  ];

  test.each(numbered(shapes))('with $points points', async ({ points, seed }) => {
    const { uniform } = draws(seed);
    for (const order of ORDERS) {
      const sides = points.flatMap((count, axis) => {
        const pair = closed[(seed + order + 2 * axis) % closed.length];
        return count === 2 && pair.join() === 'soft,soft' ? ['rigid', 'rigid'] : pair;
      });
      const [speed, density, pressure] = [
        [0.5, 1],
        [100, 4000],
        [-1, 1],
      ].map((span) => placesIn(points).map(() => uniform(...span)));
      const run = { order, dt: 0.4, steps: 40 };
      const experiment = waves(points, {
        ...run,
        boundaries: sidesOf(sides),
        medium: { speed: { file: 'c.npy' }, density: { file: 'rho.npy' } },
        initial: { pressure: { file: 'p.npy' } },
        fields: { last: { kind: 'snapshot' } },
      });
      const files = {
        'c.npy': npyOf(points, speed),
        'rho.npy': npyOf(points, density),
        'p.npy': npyOf(points, pressure),
      };
      const { values } = (await runWaves(CPU_F64, experiment, { files })).field('last');
      const exact = leapfrog({ ...run, points, sides, speed, density, pressure });
      // The plain solver keeps no rate, so its rounding grows with the square of the steps.
      expect(relativeError(values, exact), `order ${order}, ${sides}`).toBeLessThan(40 ** 2 * CPU_F64.epsilon);
    }
  });
});
