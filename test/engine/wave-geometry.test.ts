/** Regions act with the extent that was typed. The wavelength, the period and the speed are 1. */
import { describe, expect, test } from 'vitest';
import { CPU, CPU_F64, GPU } from '../support/engine';
import { largest, range } from '../support/numbers';
import { apart, aroundCylinder, phasorOf, throughSlab, times, turn } from '../support/scattering';
import {
  draws,
  loadWaves,
  NEPER,
  npyOf,
  ORDERS,
  placesIn,
  pointSource,
  probesAt,
  relativeError,
  ricker,
  runWaves,
  waves,
} from '../support/wave';
import { green, wavelet } from '../support/wave-reference';

const k = 2 * Math.PI;
const TONE = { kind: 'sine', frequency: 1, ramp: 4 };
const BONE = { speed: 1.87, density: 1.85 };
const typed = ({ density, ...rest }) => ({ ...rest, ...(density && { density: 1000 * density }) });

const steady = (size, regions, probes, more = {}) => ({
  ...{ model: 'wave', duration: 20, sampleInterval: 0.125, record: { window: [18, 20] } },
  grid: { size },
  medium: { speed: 1, regions },
  sources: { s: { kind: 'plane', position: size.map(() => 0.25), signal: TONE } },
  probes: probesAt(probes),
  ...more,
});
const heard = (results, probe, point = 0) => phasorOf(results.times(point), results.trace(`p${probe}`, point));

describe('a slab has its thickness wherever the points fall', () => {
  test.each([
    { ...CPU, thickness: 2.17, filling: BONE },
    { ...GPU, thickness: 0.5, filling: BONE },
    { ...CPU, thickness: 0.03, filling: BONE },
    { ...CPU, thickness: 0.6, filling: { speed: 1.5, density: 1 } },
  ])('for $thickness wavelengths of $filling on $name', async ({ thickness, filling, ...backEnd }) => {
    const slab = { shape: 'box', min: ['at'], max: [`at + ${thickness}`], ...typed(filling) };
    const starts = range(6).map((i) => 1 + i / 72);
    const more = {
      order: 8,
      grid: { size: [4], spacing: 1 / 12 },
      parameters: { at: 1 },
      sweep: { 'parameters.at': starts },
    };
    const results = await runWaves(backEnd, steady([4], { slab }, [[3.75]], more));
    const exact = times(throughSlab(k, thickness, filling), turn(3.5 * k));
    expect(largest(starts.map((_, point) => apart(heard(results, 0, point), exact)))).toBeLessThan(0.007);
  });

  test('also for a wave that meets it at a slant', async () => {
    // Between rigid sides, cos(πy / 1.25) is two plane waves at this angle.
    const [width, angle] = [1.25, Math.asin(0.4)];
    const sources = Object.fromEntries(
      range(21).map((i) => {
        const amplitude = Math.cos((Math.PI * i) / 20) * (i % 20 ? 1 : 0.5);
        return [`s${i}`, pointSource([0.25, (i * width) / 20], { ...TONE, amplitude })];
      }),
    );
    const scene = (regions) =>
      steady([3, width], regions, [[2.5, 0]], {
        sources,
        order: 8,
        grid: { size: [3, width], spacing: 1 / 16 },
        boundaries: { 'y-': 'rigid', 'y+': 'rigid' },
      });
    const slab = { shape: 'box', min: [1.02, 0], max: [1.73, width], ...typed(BONE) };
    const [open, behind] = [await runWaves(CPU, scene({})), await runWaves(CPU, scene({ slab }))].map((run) =>
      heard(run, 0),
    );
    expect(apart(behind, times(open, throughSlab(k, 0.71, BONE, angle))) / Math.hypot(...open)).toBeLessThan(0.005);
  });
});

describe('a cylinder scatters as the Bessel series says', () => {
  const [center, radius, distance] = [[1.313, 1.2071], 0.53, 0.95];
  const angles = range(7).map((i) => 0.1 + i / 2);
  const ring = angles.map((angle) => [center[0] + distance * Math.cos(angle), center[1] + distance * Math.sin(angle)]);
  async function errorsOf(backEnd, filling, more, shape = { shape: 'sphere', center, radius }) {
    const results = await runWaves(
      backEnd,
      steady([2.5, 2.5], { rod: { ...shape, ...typed(filling) } }, ring, {
        duration: 14,
        record: { window: [12, 14] },
        ...more,
      }),
    );
    const exact = aroundCylinder({ k, radius, filling }, distance, angles).map((p) =>
      times(p, turn(k * (center[0] - 0.25))),
    );
    const points = more.sweep?.['grid.spacing'] ?? [0];
    return points.map((_, point) => largest(exact.map((p, i) => apart(heard(results, i, point), p))));
  }

  test.each(['rigid', 'soft'].flatMap((solid) => [2, 8].map((order) => [solid, order])))(
    'to second order, if it is %s, at order %i',
    async (solid, order) => {
      const [coarse, fine] = await errorsOf(CPU, { solid }, { order, sweep: { 'grid.spacing': [1 / 16, 1 / 32] } });
      expect(coarse / fine).toBeGreaterThan(3.4);
      expect(fine).toBeLessThan(order === 2 ? 0.03 : 0.002);
    },
  );

  test('on a GPU, and as a formula', async () => {
    const where = `${radius}^2 - (x - ${center[0]})^2 - (y - ${center[1]})^2`;
    const grid = { size: [2.5, 2.5], spacing: 1 / 12 };
    expect((await errorsOf(GPU, { solid: 'rigid' }, { grid }, { shape: 'formula', where }))[0]).toBeLessThan(0.015);
  });

  test.each([{ solid: 'rigid' }, BONE, { speed: 0.9, density: 0.0012 }])(
    'to a hundredth on the grid that is chosen for %j',
    async (filling) => {
      expect((await errorsOf(CPU, filling, {}))[0]).toBeLessThan(0.01);
    },
  );
});

describe('no sound passes', () => {
  const room = (points, wall, more = {}) =>
    waves(points, {
      ...{ steps: 400, boundaries: { all: 'rigid', 'x+': 'absorbing' }, medium: { regions: { wall } } },
      sources: {
        s: pointSource(
          points.map((_, axis) => (axis ? 3.3 : 2.2)),
          ricker(0.06),
        ),
      },
      probes: probesAt([points.map((count) => count - 2.4), points.map(() => 4.4)]),
      ...more,
    });
  const walls = (seed) => {
    const { uniform, pick } = draws(seed);
    const [from, to, radius] = [uniform(8, 20), uniform(8, 20), pick([0.001, 0.1, 0.3, 0.6])];
    const slanted = `${radius} - abs(x - ${from} - ${(to - from) / 14}*y)`;
    return [
      [
        [30, 15],
        {
          shape: 'cylinder',
          from: [from, uniform(-1, 0)],
          to: [to, 14 + uniform(0, 1)],
          radius: Math.min(radius, 0.3),
        },
      ],
      [
        [30, 15],
        {
          shape: 'polygon',
          vertices: [
            [from, 0.45],
            [from + radius, 0.45],
            [to + radius, 13.55],
            [to, 13.55],
          ],
        },
      ],
      [[30, 15], { shape: 'box', min: [from, 0.4], max: [from + radius, 13.6] }],
      [[30, 15], { shape: 'formula', where: slanted }],
      [[30, 6, 6], { shape: 'formula', where: `${radius} - abs(x - ${from} - ${(to - from) / 20}*(y + z))` }],
    ];
  };

  test.each(range(6).flatMap((seed) => ['rigid', 'soft'].map((solid) => [solid, seed])))(
    'a thin %s wall at any slant, or one that ends within half a spacing of the sides, of seed %i',
    async (solid, seed) => {
      for (const [points, wall] of walls(seed).slice(0, seed < 2 ? 5 : 4)) {
        const results = await runWaves(CPU, room(points, { ...wall, solid }, { order: ORDERS[seed % 3] }));
        expect([largest(results.trace('p0')), largest(results.trace('p1')) > 1e-4], JSON.stringify(wall)).toEqual([
          0,
          true,
        ]);
      }
    },
  );

  test('to a probe just behind a foil', async () => {
    const foil = { shape: 'box', min: [12.3, 0], max: [12.3, 14], solid: 'rigid' };
    const results = await runWaves(
      GPU,
      room([30, 15], foil, {
        probes: probesAt([
          [12.35, 7.2],
          [12.25, 7.2],
        ]),
      }),
    );
    expect([largest(results.trace('p0')), largest(results.trace('p1')) > 0.01]).toEqual([0, true]);
  });
});

describe.each([10, 10.3, 10.5, 10.9])('on a rigid face at %d', (face) => {
  const [frequency, pulse] = [1 / 60, wavelet(1 / 60)];
  const backed = (source, probe) =>
    waves([61], {
      ...{ order: 8, dt: 0.1, duration: 220, sampleInterval: 1, probes: probesAt([[probe]]) },
      medium: { regions: { backing: { shape: 'box', min: [0], max: [face], solid: 'rigid' } } },
      sources: { s: { ...source, signal: ricker(frequency) } },
    });

  test.each([
    ['a plane launches its amplitude', { kind: 'plane', position: [face] }, 50, (t) => pulse.at(t - 50 + face)],
    [
      'a point is doubled by its image',
      { kind: 'point', position: [face] },
      50,
      (t) => 2 * green(1, pulse, 50 - face, t),
    ],
    ['a probe hears twice the wave', { kind: 'plane', position: [50] }, face, (t) => 2 * pulse.at(t - 50 + face)],
    [
      'a plane close before it adds to its echo',
      { kind: 'plane', position: [face + 0.6] },
      50,
      (t) => pulse.at(t - 49.4 + face) + pulse.at(t - 50.6 + face),
    ],
  ])('%s', async (_, source, probe, exact) => {
    const results = await runWaves(CPU, backed(source, probe));
    expect(relativeError(results.trace('p0'), results.times().map(exact))).toBeLessThan(0.002);
  });
});

test('a piston at the closed end of a duct of solids launches a plane wave of its amplitude', async () => {
  const regions = {
    block: { shape: 'box', min: [0, 0], max: [60, 12], solid: 'rigid' },
    duct: { shape: 'box', min: [8.3, 2.2], max: [60, 8.7], speed: 1 },
  };
  const sources = { s: { kind: 'plane', position: [8.3, 5], signal: ricker(1 / 60) } };
  const scene = waves([61, 13], {
    order: 8,
    dt: 0.1,
    duration: 220,
    sampleInterval: 1,
    medium: { regions },
    sources,
    probes: probesAt([[50, 2.2]]),
  });
  const results = await runWaves(CPU, scene);
  expect(
    relativeError(
      results.trace('p0'),
      results.times().map((t) => wavelet(1 / 60).at(t - 41.7)),
    ),
  ).toBeLessThan(0.003);
});

describe.each(ORDERS)('at order %i, the largest step that is offered is stable', (order) => {
  test.each([[[90]], [[26, 23]], [[11, 10, 9]]])(
    'among balls of air, steel and solids on %j points',
    async (points) => {
      const { uniform, pick } = draws(order + points.length);
      const fillings = [
        { speed: 343, density: 1.2 },
        { speed: 1500, density: 7850 },
        { solid: 'rigid' },
        { solid: 'soft' },
        { speed: 1500, density: 1000 },
      ];
      const ball = (i) => [
        `b${i}`,
        {
          shape: 'sphere',
          center: points.map((count) => uniform(0, count - 1)),
          radius: uniform(0.4, 3),
          ...pick(fillings),
        },
      ];
      const files = {
        'p.npy': npyOf(
          points,
          placesIn(points).map(() => uniform(-1, 1)),
        ),
      };
      const scene = waves(points, {
        ...{ order, steps: 6000, boundaries: { all: 'periodic', 'x-': 'rigid', 'x+': 'soft' } },
        medium: { speed: 1500, regions: Object.fromEntries(range(14).map(ball)) },
        initial: { pressure: { file: 'p.npy' } },
        fields: { peak: { kind: 'peak' } },
      });
      let dt;
      try {
        loadWaves({ ...scene, dt: 1 }, files);
      } catch ({ message }) {
        dt = Number(/largest step that works is (\S+) s/.exec(message)[1]);
      }
      // Energy that moves from air into steel makes 350 times the pressure. A growth of 0.2% a step makes more.
      expect(largest([...(await runWaves(CPU, { ...scene, dt }, { files })).field('peak').values])).toBeLessThan(1000);
    },
  );
});

test.each([CPU, GPU])(
  'a chamber that solids seal off does not drift on $name, beside one that is pumped',
  async (backEnd) => {
    const wall = (from, to) => ({ shape: 'box', min: [from], max: [to], solid: 'rigid' });
    const scene = waves([61], {
      ...{ order: 4, dt: 0.2, steps: backEnd === CPU ? 600_000 : 60_000, sampleInterval: 200 },
      medium: {
        attenuation: 2e-3 * NEPER,
        attenuationPower: 0,
        regions: { a: wall(2, 5), b: wall(30.3, 31), c: wall(55.5, 58) },
      },
      sources: {
        ping: { kind: 'plane', position: [20], signal: ricker(1 / 30) },
        pump: pointSource([40.5], { kind: 'sine', frequency: 1 / 30, ramp: 0, amplitude: 1e-3 }),
      },
      probes: probesAt([[25], [50]]),
    });
    const [single, double] = [await runWaves(backEnd, scene), await runWaves(CPU_F64, scene)];
    expect(Math.abs(single.trace('p0').at(-1) - double.trace('p0').at(-1))).toBeLessThan(1e-4);
    // The pumped pressure rises by a few of its last digits in a step, so it is rounded by much of that.
    expect(relativeError(single.trace('p1'), double.trace('p1'))).toBeLessThan(0.01);
  },
);
