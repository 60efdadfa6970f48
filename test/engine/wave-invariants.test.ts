import { describe, expect, test } from 'vitest';
import { BACK_ENDS, CPU, CPU_F64, GPU } from '../support/engine';
import { largest, range } from '../support/numbers';
import {
  draws,
  NEPER,
  npyOf,
  ORDERS,
  placesIn,
  pointSource,
  probesAt,
  relativeError,
  ricker,
  runWaves,
  sidesOf,
  waves,
} from '../support/wave';
import { sum } from '../support/wave-reference';

const SHAPES = { 2: [15, 12, 9], 4: [37, 22], 8: [90] };
const CASES = BACK_ENDS.flatMap((backEnd, b) =>
  ORDERS.map((order, o) => ({ ...backEnd, order, points: SHAPES[ORDERS[(o + b) % 3]] })),
);

describe.each(CASES)('on $name at order $order with $points points', (backEnd) => {
  const { order, points, epsilon } = backEnd;
  const dimensions = points.length;
  const at = (...shares) => points.map((count, axis) => shares[axis] * (count - 1));

  test('a closed box of random speeds and densities keeps its energy', async () => {
    const { uniform } = draws(order);
    const places = placesIn(points);
    const [speed, density] = [places.map(() => uniform(0.5, 1)), places.map(() => 10 ** uniform(2, 4))];
    const [dt, steps] = [0.25, 2000];
    const late = range(3).map((i) => [`late${i}`, { kind: 'snapshot', time: (steps - 2 + i) * dt }]);
    const sides = ['rigid', 'soft', 'rigid', 'rigid', 'periodic', 'periodic'].slice(0, 2 * dimensions);
    const box = waves(points, {
      order,
      dt,
      boundaries: sidesOf(sides),
      medium: {
        speed: { file: 'c.npy' },
        density: { file: 'rho.npy' },
      },
      initial: { pressure: 'exp(-(x - 4)^2/6)' },
    });
    const files = { 'c.npy': npyOf(points, speed), 'rho.npy': npyOf(points, density) };
    const early = await runWaves(
      backEnd,
      { ...box, steps: 60, fields: { all: { kind: 'series', interval: dt } } },
      { files },
    );
    const long = await runWaves(backEnd, { ...box, steps, fields: Object.fromEntries(late) }, { files });

    // A point on a wall is half a cell, and the last of a periodic axis is the first again.
    const share = (i, axis) => (axis === 2 ? Number(i < points[2] - 1) : i % (points[axis] - 1) === 0 ? 0.5 : 1);
    const mass = places.map((place, i) =>
      place.reduce((m, x, axis) => m * share(x, axis), 1 / (density[i] * speed[i] ** 2)),
    );
    // Leapfrog's energy, with the potential part written by the equation of motion. It needs no stencil.
    const energy = ([before, now, after]) => sum(mass.map((m, i) => m * (now[i] ** 2 - before[i] * after[i])));
    const { values } = early.field('all');
    const frames = range(61).map((n) => values.subarray(n * places.length));
    const energies = [
      ...range(59).map((n) => energy(frames.slice(n))),
      energy(late.map(([name]) => long.field(name).values)),
    ];
    const drift = largest(energies.map((each) => each / energies[0] - 1));
    // The energy is a small difference of squares, each of which is rounded. Rounding adds up as a random walk.
    const squares = sum(mass.map((m, i) => m * values[i] ** 2));
    expect(drift).toBeLessThan(epsilon * ((4 * squares) / energies[0] + Math.sqrt(steps)));
  });

  // One rounding a step at most. Absorbing layers also leak the rate, by 1e-4 of their damping, which is not reciprocal.
  test.each([
    ['rigid', 500 * epsilon],
    ['absorbing', dimensions > 1 ? 1e-4 : 500 * epsilon],
  ])(
    'a source and a probe can swap places, across loss, contrasts, obstacles and %s sides',
    async (side, tolerance) => {
      // Neither is spread into an absorbing layer.
      const [a, b] = [at(0.23, 0.04, 0.4), at(0.74, 0.7, 0.93)];
      const solids = {
        wall: { shape: 'sphere', center: dimensions > 1 ? at(0.4, 0.4, 0.5) : [0], radius: 2.2, solid: 'rigid' },
        hole: { shape: 'sphere', center: dimensions > 1 ? at(0.8, 0.3, 0.5) : at(1), radius: 1.5, solid: 'soft' },
      };
      const dense = {
        shape: 'box',
        min: at(0.55, 0, 0),
        max: at(1, 1, 1),
        density: 3000,
        speed: 0.7,
        attenuation: 0.02 * NEPER,
      };
      const scene = waves(points, {
        order,
        steps: 500,
        absorbingPoints: 6,
        boundaries: sidesOf([side, 'soft', 'rigid', side, 'periodic', 'periodic'].slice(0, 2 * dimensions)),
        medium: {
          speed: '1 + 0.2*sin(x/3)',
          attenuation: 0.005 * NEPER,
          attenuationPower: 0,
          regions: { dense, ...solids },
        },
      });
      const heard = async (from, to) =>
        (
          await runWaves(backEnd, { ...scene, sources: { s: pointSource(from, ricker(0.06)) }, probes: probesAt([to]) })
        ).trace('p0');
      const [forth, back] = [await heard(a, b), await heard(b, a)];
      const error = relativeError(
        forth.map((p) => 1000 * p),
        back.map((p) => 3000 * p),
      );
      expect(error).toBeLessThan(tolerance);
    },
  );
});

describe.each(
  [
    [CPU, 1],
    [CPU, 3],
    [CPU_F64, 2],
    [GPU, 2],
  ].map(([backEnd, dimensions]) => ({ ...backEnd, dimensions })),
)('on $name in $dimensions dimensions', (backEnd) => {
  const { dimensions, epsilon } = backEnd;
  const scaled = ({ spacing, speed, density, pressure }) => {
    const frequency = speed / spacing / 20;
    const at = (...place) => place.slice(0, dimensions).map((x) => x * spacing);
    const rock = {
      shape: 'sphere',
      center: at(12, 9, 5),
      radius: 4.5 * spacing,
      speed: 1.5 * speed,
      density: 2 * density,
    };
    return waves([24, 18, 10].slice(0, dimensions), {
      spacing,
      steps: 400,
      absorbingPoints: 8,
      medium: {
        speed,
        density,
        attenuation: (0.01 * NEPER) / spacing,
        referenceFrequency: frequency,
        regions: { rock },
      },
      sources: {
        point: pointSource(at(3.3, 4.6, 2.2), ricker(frequency, { amplitude: pressure * spacing ** (dimensions - 2) })),
        plane: {
          kind: 'plane',
          position: at(20.5, 0, 0),
          signal: { kind: 'burst', frequency, cycles: 2, amplitude: pressure / 10 },
        },
      },
      probes: probesAt([at(17.2, 13.1, 7.7)]),
    });
  };

  test('a scene gives the same trace at seismic and at ultrasound scale', async () => {
    const seismic = await runWaves(backEnd, scaled({ spacing: 25, speed: 3000, density: 2300, pressure: 1e-6 }));
    const ultrasound = await runWaves(backEnd, scaled({ spacing: 1e-5, speed: 343, density: 1.2, pressure: 1e6 }));
    const error = relativeError(
      ultrasound.trace('p0').map((p) => p / 1e12),
      seismic.trace('p0'),
    );
    expect(error).toBeLessThan(400 * epsilon);
  });
});
