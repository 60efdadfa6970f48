import { describe, expect, test } from 'vitest';
import { CPU, GPU } from '../support/engine';
import { largest, largestError, range } from '../support/numbers';
import { pointSource, probesAt, relativeError, ricker, runWaves, sidesOf, waves } from '../support/wave';
import { distance, green, images, overSpectrum, rayleigh, schemeError, sum, wavelet } from '../support/wave-reference';

const frequency = 1 / 20;
const [signal, pulse] = [ricker(frequency), wavelet(frequency)];
const FINE = { order: 8, dt: 0.2, sampleInterval: 1 };
/** What absorbing sides may send back. */
const ECHO = 1e-3;
const allowed = (reach, more = {}) => schemeError({ frequency, distance: reach, ...FINE, ...more }) + ECHO;
/** An edge is drawn to within a cell, which blurs it over about one spacing and then samples it. */
const BLUR = overSpectrum(frequency, (k) => k ** 2 / 12);

/** Errors count against the loudest of the probes. */
async function expectTraces(experiment, probes, exactAt, tolerance, backEnd = CPU) {
  const results = await runWaves(backEnd, { ...FINE, ...experiment, probes: probesAt(probes) });
  const exact = probes.flatMap((place) => results.times().map((t) => exactAt(place, t)));
  const error = relativeError(
    probes.flatMap((_, i) => results.trace(`p${i}`)),
    exact,
  );
  expect(error).toBeLessThan(tolerance);
}

describe.each([1, 2, 3])('a point source in %iD', (dimensions) => {
  const cut = (list) => list.slice(0, dimensions);

  test.each([
    [1, [4, 6, 6]],
    [1, [4.5, 6.5, 6.5]],
    [0.75, [0.3, 5.91, 11.8]],
  ])('has the strength of the closed form at a spacing of %d, at %j', async (spacing, place) => {
    const [source, probe] = [cut(place), cut([11.3, 9.4, 3.7])];
    const grid = cut([12, 12, 12]).map((size) => size / spacing + 1);
    const scene = waves(grid, { spacing, duration: 64, sources: { s: pointSource(source, signal) } });
    const r = distance(source, probe);
    await expectTraces(scene, [probe], (_, t) => green(dimensions, pulse, r, t), allowed(r, { spacing }));
  });

  test.each([
    ['near rigid sides', ['rigid', 'rigid', 'rigid', 'absorbing', 'absorbing', 'rigid'], [1.3, 0.4, 18.5]],
    ['on rigid sides', ['rigid', 'absorbing', 'absorbing', 'rigid', 'rigid', 'rigid'], [0, 21, 0]],
    ['near soft sides', ['soft', 'rigid', 'soft', 'soft', 'rigid', 'soft'], [2.6, 3.3, 16.4]],
    ['across periodic sides', Array(6).fill('periodic'), [29.6, 0.2, 20]],
  ])('has its images %s', async (_, allSides, place) => {
    const [points, source, sides] = [cut([31, 22, 21]), cut(place), allSides.slice(0, 2 * dimensions)];
    const scene = waves(points, {
      duration: 70,
      boundaries: sidesOf(sides),
      sources: { s: pointSource(source, signal) },
    });
    const all = images(source, points, sides, 70);
    const exactAt = (probe, t) =>
      sum(all.map(({ place, sign }) => sign * green(dimensions, pulse, distance(place, probe), t)));
    await expectTraces(scene, [cut([14.2, 10.6, 9.1]), cut([21.4, 1.5, 19.5])], exactAt, allowed(40));
  });
});

test('a point source has the same strength in any speed and density', async () => {
  const scene = waves([21, 21], {
    spacing: 3,
    duration: 70,
    medium: { speed: 3, density: 7 },
    sources: { s: pointSource([10, 20], signal) },
  });
  await expectTraces(scene, [[46, 20]], (_, t) => green(2, pulse, 12, t), allowed(12), GPU);
});

describe('a plane', () => {
  const plane = (points, source, more = {}) =>
    waves(points, { duration: 80, sources: { s: { kind: 'plane', signal, ...source } }, ...more });

  test.each([
    ['in 1D, between points', [41], { position: [20.4] }, 0, [[3], [35.5]]],
    ['in 1D, from the edge of the grid', [41], { position: [0] }, 0, [[10], [25]]],
    [
      'in 2D, right up to absorbing sides',
      [9, 41],
      { position: [3, 20.4], angle: 90 },
      1,
      [
        [0, 5],
        [8, 35],
        [4, 40],
      ],
    ],
    [
      'in 3D, right up to absorbing edges',
      [3, 4, 31],
      { position: [1, 1, 15], elevation: -90 },
      2,
      [
        [0, 0, 0],
        [2, 3, 28],
      ],
    ],
  ])('launches its amplitude from both faces %s', async (_, points, source, axis, probes) => {
    const exactAt = (place, t) => pulse.at(t - Math.abs(place[axis] - source.position[axis]));
    await expectTraces(plane(points, source), probes, exactAt, allowed(25));
  });

  test.each([0, 30])('launches exactly its amplitude from a rigid side at x = %i', async (x) => {
    const boundaries = { all: 'rigid', [x ? 'x-' : 'x+']: 'absorbing' };
    await expectTraces(
      plane([31, 6], { position: [x, 2] }, { boundaries }),
      [
        [15, 0],
        [15, 3.3],
      ],
      (_, t) => pulse.at(t - 15),
      allowed(15),
    );
  });

  test('is what a strip makes that just fills a duct', () =>
    expectTraces(
      plane(
        [31, 11],
        { kind: 'disc', position: [10, 5], diameter: 10 },
        { boundaries: { 'y-': 'rigid', 'y+': 'rigid' } },
      ),
      [
        [25, 0],
        [25, 3.3],
      ],
      (_, t) => pulse.at(t - 15),
      allowed(15),
    ));

  test('lying on a periodic side launches its amplitude once', async () => {
    const exactAt = ([x], t) => pulse.at(t - x) + pulse.at(t - 60 + x);
    for (const x of [0, 60])
      await expectTraces(plane([61], { position: [x] }, { boundaries: 'periodic' }), [[25]], exactAt, allowed(35));
  });

  test.each([30, 45, -110])('launches its amplitude at %i degrees', async (angle) => {
    const normal = [Math.cos, Math.sin].map((part) => part((angle * Math.PI) / 180));
    const probes = [-12, 9].map((r) => normal.map((part) => 60 + r * part));
    const exactAt = (place, t) => pulse.at(t - distance(place, [60, 60]));
    await expectTraces(
      plane([121, 121], { position: [60, 60], angle }, { duration: 64 }),
      probes,
      exactAt,
      allowed(12),
    );
  });
});

describe('in 3D', () => {
  const space = (source) =>
    waves([31, 31, 31], { duration: 70, absorbingPoints: 10, sources: { s: { signal, ...source } } });

  test.each([
    [0, 0],
    [45, 0],
    [35, 20],
  ])('a disc at %i and %i degrees gives the direct wave less the edge wave on its axis', async (angle, elevation) => {
    const [a, e] = [angle, elevation].map((degrees) => (degrees * Math.PI) / 180);
    const position = [8.3, 13, 13.5];
    const normal = [Math.cos(e) * Math.cos(a), Math.cos(e) * Math.sin(a), Math.sin(e)];
    const probes = [-7, 8, 19].map((z) => position.map((x, axis) => x + z * normal[axis]));
    const exactAt = (place, t) =>
      pulse.at(t - distance(place, position)) - pulse.at(t - Math.hypot(distance(place, position), 10));
    await expectTraces(
      space({ kind: 'disc', position, diameter: 20, angle, elevation }),
      probes,
      exactAt,
      allowed(22) + BLUR,
    );
  });

  test('a bowl has a gain of the wavenumber times its depth at its focus', async () => {
    const [position, focus] = [
      [4, 13, 15],
      [20, 17.5, 13],
    ];
    const radius = distance(position, focus);
    const depth = radius - Math.sqrt(radius ** 2 - 11 ** 2);
    const exactAt = (_, t) => depth * pulse.slope(t - radius);
    await expectTraces(
      space({ kind: 'bowl', position, focus, diameter: 22 }),
      [focus],
      exactAt,
      allowed(radius) + BLUR,
    );
  });

  test("an array of narrow, tall elements gives Rayleigh's integral", async () => {
    const patches = range(5).flatMap((i) =>
      range(90).map((k) => ({
        place: [5, 15 + 4 * (i - 2) + ((k % 5) - 2) / 2, 15 + (Math.floor(k / 5) - 8.5) / 2],
        area: 0.25,
      })),
    );
    const array = { kind: 'array', position: [5, 15, 15], elements: 5, pitch: 4, width: 2.5, height: 9 };
    const exactAt = (place, t) => rayleigh(patches, pulse, place, t);
    await expectTraces(
      space(array),
      [
        [22, 15, 15],
        [18, 25, 20],
      ],
      exactAt,
      allowed(25) + BLUR,
    );
  });
});

describe("in 2D, Rayleigh's integral holds for", () => {
  const probes = [
    [50, 40],
    [45, 60],
    [45, 20],
    [0, 50],
  ];
  const expectRayleigh = (source, patches, more = {}) =>
    expectTraces(
      waves([61, 81], { duration: 110, sampleInterval: 2, sources: { s: { signal, ...source } }, ...more }),
      probes,
      (place, t) => rayleigh(patches, pulse, place, t),
      allowed(50) + BLUR,
    );
  const strip = ([x, y], width, count, more = {}) =>
    range(count).map((i) => ({ place: [x, y + width * ((i + 0.5) / count - 0.5)], area: width / count, ...more }));

  test.each([17.3, 0.4])('a strip %d spacings wide', (diameter) =>
    expectRayleigh({ kind: 'disc', position: [10.5, 40.2], diameter }, strip([10.5, 40.2], diameter, 40)),
  );

  test('a strip in a rigid side', () =>
    expectRayleigh({ kind: 'disc', position: [0, 30], diameter: 12 }, strip([0, 30], 12, 30), {
      boundaries: { 'x-': 'rigid' },
    }));

  test('an arc', () => {
    const opening = Math.asin(20 / 35);
    const turns = range(90).map((i) => opening * ((i + 0.5) / 45 - 1));
    const patches = turns.map((a) => ({
      place: [50 - 35 * Math.cos(a), 40 + 35 * Math.sin(a)],
      area: (35 * opening) / 45,
    }));
    return expectRayleigh({ kind: 'bowl', position: [15, 40], focus: [50, 40], diameter: 40 }, patches);
  });

  test.each([
    ['steered', { steer: 30 }],
    ['steered the other way and apodized', { steer: -30, apodization: 'hann' }],
    ['focused', { focalLength: 40 }],
    ['steered and focused, with gaps', { steer: 30, focalLength: 40, width: 2 }],
  ])('an array that is %s', (_, settings) => {
    const { steer = 0, focalLength = 1e7, width = 3.5, apodization } = settings;
    const target = [
      10 + focalLength * Math.cos((steer * Math.PI) / 180),
      40 + focalLength * Math.sin((steer * Math.PI) / 180),
    ];
    const middles = range(10).map((i) => [10, 40 + 3.5 * (i - 4.5)]);
    // The element that is furthest from the target fires first, and all waves reach it together.
    const furthest = largest(middles.map((middle) => distance(middle, target)));
    const patches = middles.flatMap((middle, i) => {
      const gain = apodization ? Math.sin((Math.PI * (i + 0.5)) / 10) ** 2 : 1;
      return strip(middle, width, 7, { delay: furthest - distance(middle, target), area: (gain * width) / 7 });
    });
    return expectRayleigh({ kind: 'array', position: [10, 40], elements: 10, pitch: 3.5, ...settings }, patches);
  });
});

test('sources add up, also where they share points', async () => {
  const sources = {
    a: pointSource([9.5, 9], signal),
    b: pointSource([10, 9.2], ricker(0.07)),
    c: { kind: 'plane', position: [9, 0], signal },
  };
  const heard = async (given) =>
    (
      await runWaves(
        GPU,
        waves([21, 19], { ...FINE, steps: 300, boundaries: 'rigid', sources: given, probes: probesAt([[3, 4]]) }),
      )
    ).trace('p0');
  const parts = [];
  for (const [name, source] of Object.entries(sources)) parts.push(await heard({ [name]: source }));
  const total = parts[0].map((_, i) => sum(parts.map((part) => part[i])));
  expect(largestError(await heard(sources), total)).toBeLessThan(300 * GPU.epsilon * largest(total));
});
