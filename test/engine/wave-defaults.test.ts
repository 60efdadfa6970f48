/** What is chosen where an experiment gives no spacing, order or step, and what is said where its own fall short. */
import { describe, expect, test } from 'vitest';
import { CPU, GPU } from '../support/engine';
import { largest, range } from '../support/numbers';
import { apart, phasorOf, throughSlab, times, turn } from '../support/scattering';
import { loadWaves, pointSource, probesAt, relativeError, ricker, runWaves } from '../support/wave';
import { green, images, rayleigh, sum, wavelet } from '../support/wave-reference';

const pulse = wavelet(1);
const open = (size, more) => ({ model: 'wave', grid: { size }, medium: { speed: 1 }, ...more });
const resourcesOf = (experiment) => loadWaves(experiment).launchGroups[0].resources;

const longPath = (more) =>
  open([70], {
    duration: 70,
    sources: { s: { kind: 'plane', position: [1], signal: ricker(1) } },
    probes: probesAt([[66]]),
    ...more,
  });

const bell = (x) => Math.exp(-(((x - 3) / 0.2) ** 2));
const arc = range(400).map((i) => {
  const angle = ((i + 0.5) / 400 - 0.5) * (Math.PI / 3);
  return { place: [3.3 - 3 * Math.cos(angle), 2 + 3 * Math.sin(angle)], area: Math.PI / 400 };
});

const SCENES = {
  'a wavelet after 65 wavelengths': [longPath(), (t) => pulse.at(t - 65)],
  'an initial pressure after ten rounds of a ring': [
    open([7], {
      duration: 70,
      boundaries: 'periodic',
      initial: { pressure: 'exp(-((x - 3)/0.2)^2)' },
      probes: probesAt([[3]]),
    }),
    (t) => bell(3 + t - 7 * Math.round(t / 7)),
  ],
  'the echoes of a room': [
    open([2, 1.5], {
      duration: 7,
      sampleInterval: 0.1,
      boundaries: 'rigid',
      sources: { s: pointSource([0.4, 0.3], ricker(1)) },
      probes: probesAt([[1.7, 1.1]]),
    }),
    (t) =>
      sum(
        images([0.4, 0.3], [3, 2.5], Array(4).fill('rigid'), 8).map(({ place: [x, y] }) =>
          green(2, pulse, Math.hypot(x - 1.7, y - 1.1), t),
        ),
      ),
  ],
  'the focus of an arc': [
    open([4, 4], {
      duration: 7,
      sampleInterval: 0.1,
      sources: { s: { kind: 'bowl', position: [0.3, 2], focus: [3.3, 2], diameter: 3, signal: ricker(1) } },
      probes: probesAt([[3.3, 2]]),
    }),
    (t) => rayleigh(arc, pulse, [3.3, 2], t),
  ],
  'a long path on elements': [longPath({ method: 'dg' }), (t) => pulse.at(t - 65)],
};

test.each(Object.entries(SCENES))(
  'the chosen grid gives %s to 1%%, and is not far finer than that needs',
  async (_, [scene, exact]) => {
    const results = await runWaves(CPU, scene);
    const error = relativeError(results.trace('p0'), results.times().map(exact));
    expect(error).toBeLessThan(0.01);
    expect(error).toBeGreaterThan(3e-4);
    expect(results.record().warnings).toEqual([]);
    const [{ chosen, expectedError }] = results.record().resolutions;
    expect(chosen).toEqual(resourcesOf(scene).chosen);
    expect(expectedError).toBeLessThanOrEqual(0.01);
  },
);

test.each([
  [{ grid: { size: [70], spacing: 0.1 }, order: 8 }, 'grid.spacing'],
  [{ grid: { size: [70], spacing: 0.04 }, order: 4 }, 'grid.spacing'],
  [{ grid: { size: [70], spacing: 0.05 }, dt: 0.01 }, 'dt'],
])('with %j the error is stated within a factor of two, and saved', async (more, key) => {
  const results = await runWaves(CPU, longPath(more));
  const error = relativeError(
    results.trace('p0'),
    results.times().map((t) => pulse.at(t - 65)),
  );
  const [, path, percent] = /^(\S+): Expect an error of up to ([\d.]+)%/.exec(results.record().warnings[0]);
  expect(path).toBe(key);
  expect(Math.abs(Math.log2(percent / 100 / error))).toBeLessThan(1);
});

describe('the order that is chosen', () => {
  const at = (dt) => resourcesOf(longPath({ grid: { size: [70], spacing: 0.1 }, dt })).scheme.order;
  test('is the highest that a given step keeps stable', () => expect([0.07, 0.08, 0.1].map(at)).toEqual([8, 4, 2]));
  test('stays 4 where that is enough', () =>
    expect(resourcesOf(longPath({ grid: { size: [70], spacing: 0.005 } })).scheme.order).toBe(4));
});

test('a run that is counted in steps keeps its length, whatever it holds', () => {
  const counted = (frequency) =>
    longPath({
      grid: { size: [70], spacing: 0.1 },
      duration: undefined,
      steps: 100,
      sources: { s: pointSource([1], ricker(frequency)) },
    });
  expect([0.1, 2].map((frequency) => resourcesOf(counted(frequency)).dt)).toEqual([0.02, 0.02]);
});

test('a chosen spacing divides the axes that end at walls, and puts faces of elements on boxes', () => {
  const regions = { slab: { shape: 'box', min: [1.3, 0], max: [1.75, 9], speed: 2 } };
  const scene = open([4.1, 2.7], {
    duration: 5,
    boundaries: 'rigid',
    medium: { speed: 1, regions },
    sources: { s: pointSource([1, 1], ricker(1)) },
  });
  for (const [method, lengths] of [
    ['fd', [4.1, 2.7]],
    ['dg', [4.1, 2.7, 1.3, 1.75]],
  ]) {
    const counts = lengths.map((length) => length / resourcesOf({ ...scene, method }).grid.spacing);
    expect(largest(counts.map((count) => count - Math.round(count)))).toBeLessThan(1e-9);
  }
});

test.each([CPU, GPU])('a steady tone keeps its phase at a long step on $name', async (backEnd) => {
  const sources = { s: { kind: 'plane', position: [1], signal: { kind: 'sine', frequency: 1 } } };
  const results = await runWaves(
    backEnd,
    longPath({ grid: { size: [70], spacing: 0.1 }, order: 8, dt: 0.02, duration: 90, sources }),
  );
  // Uncorrected, the step would put it 0.27 radians ahead.
  const exact = results.times().map((t) => Math.sin(2 * Math.PI * t));
  expect(relativeError(results.trace('p0').slice(-100), exact.slice(-100))).toBeLessThan(0.005);
});

describe('a tone that is measured in its steady state', () => {
  const bone = { speed: 1.87, density: 1.85 };
  const slab = { shape: 'box', min: [2.03], max: [4.2], speed: bone.speed, density: 1000 * bone.density };
  const tone = (more) =>
    open([7], {
      ...{ duration: 40, order: 8, record: { window: [38, 40] }, grid: { size: [7], spacing: 1 / 12 } },
      medium: { speed: 1, regions: { slab } },
      sources: { s: { kind: 'plane', position: [1], signal: { kind: 'sine', frequency: 1 } } },
      probes: probesAt([[6]]),
      ...more,
    });

  test('takes longer steps than one whose front is measured too, but keeps a step that is given', () => {
    expect(resourcesOf(tone()).dt / resourcesOf(tone({ record: {} })).dt).toBeGreaterThan(1.25);
    expect(resourcesOf(tone({ dt: 0.001 })).dt).toBe(0.001);
  });

  test.each([CPU, GPU])('passes a slab as it should on $name', async (backEnd) => {
    const results = await runWaves(backEnd, tone({ sampleInterval: 0.125 }));
    const exact = times(throughSlab(2 * Math.PI, 2.17, bone), turn(10 * Math.PI));
    expect(apart(phasorOf(results.times(), results.trace('p0')), exact)).toBeLessThan(0.002);
  });

  test('leaves a surface at its full strength, however long the step', async () => {
    const results = await runWaves(CPU, tone({ medium: { speed: 1 }, dt: 0.0625, sampleInterval: 0.125 }));
    expect(Math.abs(Math.hypot(...phasorOf(results.times(), results.trace('p0'))) - 1)).toBeLessThan(0.001);
  });
});

describe.each([CPU, GPU])('the summary on $name', (backEnd) => {
  const measures = async (scene) => {
    const summary = (await runWaves(backEnd, scene)).table('summary');
    return ['peak_Pa', 'rms_Pa', 'arrival_s', 'frequency_Hz'].map((name) => summary.numbers(`p0.${name}`)[0]);
  };
  const near = (more) =>
    longPath({ grid: { size: [4], spacing: 0.05 }, order: 8, probes: probesAt([[3.1]]), duration: 6, ...more });

  test('is the same however few rows are written', async () =>
    expect(await measures(near({ dt: 0.005, sampleInterval: 1.5 }))).toEqual(await measures(near({ dt: 0.005 }))));

  test('of a run of very many steps a period stays within 0.1% of that', async () => {
    const fine = { dt: 5e-4, duration: 60 };
    expect(resourcesOf(near({ ...fine, sampleInterval: 1.5 })).measureEvery).toBeGreaterThan(1);
    const [thinned, whole] = [await measures(near({ ...fine, sampleInterval: 1.5 })), await measures(near(fine))];
    expect(largest(thinned.map((value, i) => value / whole[i] - 1))).toBeLessThan(1e-3);
  });
});
