import { describe, expect, test } from 'vitest';
import { elements } from '../support/dg';
import { CPU, CPU_F64, GPU } from '../support/engine';
import { range } from '../support/numbers';
import {
  NEPER,
  npyOf,
  placesIn,
  pointSource,
  probesAt,
  relativeError,
  ricker,
  runWaves,
  sidesOf,
  waves,
} from '../support/wave';
import { distance, green, images, rayleigh, sum, transform, wavelet } from '../support/wave-reference';

const FREQUENCY = 0.1;
const signal = wavelet(FREQUENCY);
const plane = (position, more = {}) => ({ kind: 'plane', position, signal: ricker(FREQUENCY), ...more });
const beyond = (x, filling) => ({ regions: { far: { shape: 'formula', where: `x - ${x}`, ...filling } } });

/**
 * At degree 3 a wave is off by up to (kh)^4 / 840 within an element. Over the spectrum of the wavelet, that is 0.1%
 * of its peak, and twice as much for a wavelet's slope, or for two waves.
 */
const TOLERANCE = 2e-3;

function expectTraces(results, places, exact, tolerance = TOLERANCE) {
  places.forEach((place, i) => {
    const expected = results.times().map((t) => exact(place, t));
    expect(relativeError(results.trace(`p${i}`), expected), `probe ${i}`).toBeLessThan(tolerance);
  });
}

describe('a point source', () => {
  test.each(
    [
      [CPU, [12], [1.4], ['rigid', 'absorbing']],
      [GPU, [12], [3], ['soft', 'absorbing']],
      [CPU, [12], [0], ['rigid', 'absorbing']],
      [CPU, [12], [11], ['absorbing', 'absorbing']],
      [CPU, [8, 5], [0, 2], ['absorbing', 'absorbing', 'absorbing', 'absorbing']],
      [CPU, [8, 5], [1.4, 0.7], ['absorbing', 'absorbing', 'soft', 'absorbing']],
      [GPU, [8, 5], [2, 0], ['absorbing', 'absorbing', 'rigid', 'absorbing']],
      [CPU, [8, 5], [0, 0], ['rigid', 'absorbing', 'rigid', 'absorbing']],
      [CPU, [7, 4, 4], [0.6, 1, 0], ['rigid', 'absorbing', 'soft', 'absorbing', 'rigid', 'absorbing']],
    ].map(([backEnd, points, source, sides]) => ({ backEnd, points, source, sides })),
  )(
    'at $source gives the closed form, with sides $sides on $backEnd.name',
    async ({ backEnd, points, source, sides }) => {
      const places = [
        [5.8, 2.6, 2.2],
        [6, 3, 3],
      ].map((place) => place.slice(0, points.length));
      const results = await runWaves(
        backEnd,
        elements(points, {
          ...{ duration: 28, sampleInterval: 0.5, boundaries: sidesOf(sides), medium: { density: 3 } },
          sources: { s: pointSource(source, ricker(FREQUENCY)) },
          probes: probesAt(places),
        }),
      );
      const all = images(source, points, sides, 40);
      expectTraces(results, places, (at, t) =>
        sum(all.map(({ place, sign }) => sign * green(points.length, signal, distance(at, place), t))),
      );
    },
  );
});

describe('a surface', () => {
  test.each([
    ['between faces', 3.4, 'absorbing', [6, 9.5]],
    ['on a face, right up to it', 3, 'absorbing', [2.9, 3, 3.2, 9.5]],
    ['on an absorbing side', 0, 'absorbing', [3, 9.5]],
    ['on a rigid side', 0, 'rigid', [0, 0.4, 9.5]],
  ])('launches its amplitude %s, and runs on through the layers beside it', async (_, x, side, xs) => {
    const places = xs.map((at, i) => [at, i % 3]);
    const scene = { duration: 36, boundaries: { 'x-': side }, sources: { s: plane([x, 1]) }, probes: probesAt(places) };
    expectTraces(await runWaves(CPU, elements([12, 3], scene)), places, ([at], t) => signal.at(t - Math.abs(at - x)));
  });

  const along = (count, of) => range(count).map((i) => of((i + 0.5) / count - 0.5));
  const strip = ([x, y], angle, length, delay = 0) =>
    along(40, (s) => ({
      place: [x - s * length * Math.sin(angle), y + s * length * Math.cos(angle)],
      area: length / 40,
      delay,
    }));
  const cap = (dimensions) =>
    along(30, (s) => (s + 0.5) * Math.asin(0.6)).flatMap((polar) =>
      along(dimensions === 2 ? 2 : 24, (s) => 2 * Math.PI * (s + 0.25)).map((turn, _, { length }) => ({
        place: [
          6 - 5 * Math.cos(polar),
          5 * Math.sin(polar) * Math.cos(turn),
          5 * Math.sin(polar) * Math.sin(turn),
        ].slice(0, dimensions),
        area: ((5 * Math.asin(0.6)) / 30) * (dimensions === 2 ? 1 : (10 * Math.PI * Math.sin(polar)) / length),
      })),
    );
  test.each([
    ['a slanted strip', { kind: 'disc', position: [2.2, 3], diameter: 4, angle: 30 }, strip([2.2, 3], Math.PI / 6, 4)],
    // Rigid sides mirror the parts of these that lie within the grid.
    ['an arc', { kind: 'bowl', position: [1, 0], focus: [6, 0], diameter: 6 }, cap(2)],
    ['a bowl', { kind: 'bowl', position: [1, 0, 0], focus: [6, 0, 0], diameter: 6 }, cap(3)],
    [
      'a steered array',
      { kind: 'array', position: [2, 3], elements: 3, pitch: 1.5, width: 1.2, steer: 30 },
      range(3).flatMap((i) => strip([2, 1.5 + 1.5 * i], 0, 1.2, 0.75 * i)),
    ],
  ])("gives Rayleigh's integral as %s", async (_, source, patches) => {
    const dimensions = source.position.length;
    const places = [[5.9, 1.3, 0.5].slice(0, dimensions)];
    const scene = {
      duration: 24,
      sampleInterval: 1,
      boundaries:
        source.kind === 'bowl'
          ? sidesOf(['absorbing', 'absorbing', 'rigid', 'absorbing', 'rigid'].slice(0, 2 * dimensions))
          : {},
      sources: { s: { ...source, signal: ricker(FREQUENCY) } },
      probes: probesAt(places),
    };
    const results = await runWaves(
      CPU,
      elements(dimensions === 2 ? [7, 7] : [7, 4, 4], { ...scene, absorbingPoints: 12 }),
    );
    expectTraces(results, places, (place, t) => rayleigh(patches, signal, place, t));
  });
});

describe.each([CPU, GPU])('on $name', (backEnd) => {
  test.each([
    ['a denser, faster medium', { speed: 1.5, density: 2500 }, 3.75],
    ['a medium as light as air', { speed: 2, density: 0.15 }, 3e-4],
    ['a rigid solid', { solid: 'rigid' }, 1e30],
    ['a soft solid', { solid: 'soft' }, 0],
  ])('%s reflects and transmits as its impedance says', async (_, filling, impedance) => {
    const places = [[6.3], ...(filling.solid ? [] : [[12], [15.6]])];
    const scene = { duration: 50, medium: beyond(12, filling), sources: { s: plane([2]) }, probes: probesAt(places) };
    const reflected = (impedance - 1) / (impedance + 1);
    expectTraces(await runWaves(backEnd, elements([20], scene)), places, ([x], t) =>
      x < 12
        ? signal.at(t - x + 2) + reflected * signal.at(t - 22 + x)
        : (1 + reflected) * signal.at(t - 10 - (x - 12) / filling.speed),
    );
  });

  test('attenuation, speed and the strength of a point source are as given at the working frequency', async () => {
    const [alphas, k] = [[0.005, 0.1], 2 * Math.PI * FREQUENCY];
    const results = await runWaves(
      backEnd,
      elements([20], {
        ...{ duration: 120, sampleInterval: 0.5, medium: { referenceFrequency: FREQUENCY } },
        sources: { s: pointSource([2.4], ricker(FREQUENCY)) },
        probes: probesAt([[6], [16]]),
        sweep: { 'medium.attenuation': alphas.map((alpha) => alpha * NEPER) },
      }),
    );
    alphas.forEach((alpha, point) => {
      const times = results.times(point);
      const [near, far, sent] = [results.trace('p0', point), results.trace('p1', point), times.map(signal.at)].map(
        (trace) => transform(times, trace, FREQUENCY),
      );
      expect(Math.abs(Math.log(near.size / far.size) / 10 / alpha - 1)).toBeLessThan(TOLERANCE);
      expect(Math.abs(Math.sin(far.lag - near.lag - 10 * k))).toBeLessThan(TOLERANCE);
      expect(Math.abs((near.size / sent.size) * 2 * Math.hypot(k, alpha) * Math.exp(3.6 * alpha) - 1)).toBeLessThan(
        TOLERANCE,
      );
    });
  });

  test('fields hold the pressure, its peak and its RMS at the corners', async () => {
    const fields = { last: { kind: 'snapshot' }, peak: { kind: 'peak' }, rms: { kind: 'rms' } };
    const boundaries = { 'x-': 'rigid', 'x+': 'rigid', 'y-': 'periodic', 'y+': 'periodic' };
    const initial = { pressure: 'cos(pi*x/8)*sin(pi*y/6 + 1)' };
    const results = await runWaves(backEnd, elements([9, 13], { dt: 0.05, steps: 200, boundaries, initial, fields }));
    const shape = placesIn([9, 13]).map(([x, y]) => Math.cos((Math.PI * x) / 8) * Math.sin((Math.PI * y) / 6 + 1));
    const swing = range(201).map((step) => Math.cos(0.05 * step * Math.PI * Math.hypot(1 / 8, 1 / 6)));
    const expected = {
      last: (p) => p * swing[200],
      peak: Math.abs,
      rms: (p) => (Math.abs(p) * Math.hypot(...swing)) / Math.sqrt(201),
    };
    for (const name of Object.keys(fields))
      expect(relativeError([...results.field(name).values], shape.map(expected[name])), name).toBeLessThan(TOLERANCE);
  });
});

test('changes of speed and of a signal act as they do on finite differences', async () => {
  const scene = (dt) => ({
    ...{ dt, duration: 60, sampleInterval: 0.5, probes: probesAt([[34.2]]) },
    sources: { s: pointSource([25], { kind: 'sine', frequency: 0.05, ramp: 0 }) },
    changes: [
      { step: 10 / dt, set: { 'sources.s.signal.amplitude': 2 } },
      { step: 22 / dt, set: { 'medium.speed': 0.8 } },
    ],
  });
  const [fine, found] = [
    await runWaves(CPU_F64, waves([401], { spacing: 1 / 8, ...scene(1 / 128) })),
    await runWaves(CPU, elements([51], scene(1 / 16))),
  ];
  expect(relativeError(found.trace('p0'), fine.trace('p0'))).toBeLessThan(TOLERANCE);
});

test.each([1, 4])('a file with %i values to a spacing is read between them', async (fineness) => {
  const shape = [6 * fineness + 1, 4 * fineness + 1];
  const files = Object.fromEntries(
    Object.entries({ 'c.npy': (x, y) => 1 + x / 32 - y / 64, 'p.npy': (x, y) => x * y }).map(([name, at]) => [
      name,
      npyOf(
        shape,
        placesIn(shape).map(([x, y]) => at(x / fineness, y / fineness)),
      ),
    ]),
  );
  const scene = (speed, pressure) =>
    elements([7, 5], {
      dt: 0.04,
      steps: 100,
      medium: { speed },
      initial: { pressure },
      probes: probesAt([[2.3, 1.1]]),
    });
  const [read, given] = [
    await runWaves(CPU_F64, scene({ file: 'c.npy' }, { file: 'p.npy' }), { files }),
    await runWaves(CPU_F64, scene('1 + x/32 - y/64', 'x*y')),
  ];
  expect(relativeError(read.trace('p0'), given.trace('p0'))).toBeLessThan(1e-10);
});
