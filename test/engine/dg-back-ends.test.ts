import { describe, expect, onTestFinished, test } from 'vitest';
import { LiveRun } from '../../src/engine/schedule/live';
import { elements } from '../support/dg';
import { CPU, CPU_F64, GPU, openEngine, sharedEngine, simulate } from '../support/engine';
import { digestsOf, placesIn, relativeError, runWaves } from '../support/wave';
import { randomScene } from '../support/wave-scenes';

/** A ball becomes the elements around its centre. */
function boxed([name, { center, radius, ...filling }]) {
  const [min, max] = [center.map((x) => Math.floor(x - radius / 4)), center.map((x) => Math.ceil(x + radius / 4))];
  return [name, { ...filling, shape: 'box', min, max }];
}

/** The seeded scenes of finite differences, at a step that suits every degree. */
function scene(seed, points, more = {}) {
  const [degree, integrator] = [1 + (seed % 4), seed % 3 ? 'rk4' : 'rk2'];
  const dt = 0.3 / (degree + 1) ** 2 / points.length;
  const given = randomScene(seed, points);
  return {
    ...given,
    ...{
      method: 'dg',
      order: undefined,
      medium: { ...given.medium, regions: Object.fromEntries(Object.entries(given.medium.regions).map(boxed)) },
      degree,
      integrator,
      dt,
      steps: 41,
      grid: { ...given.grid, absorbingPoints: 2 * degree + 2 + (seed % 3) },
      sampleInterval: 2 * dt,
    },
    fields: { ...given.fields, all: { kind: 'series', interval: 27 * dt } },
    record: { window: [3 * dt, 35 * dt] },
    ...more,
  };
}

const SCENES = [
  [0, [23]],
  [10, [7, 6]],
  [3, [6, 9]],
  [2, [3, 4, 3]],
];

const engines = [openEngine(1), openEngine(3)];

describe.each(SCENES)('scene %i on %j points', (seed, points) => {
  const macrocells = points.map((count, axis) => Math.min(count - 1, 2 + ((seed + axis) % 2)));

  test('is the same on every back end, and has the same bytes in macrocells', async () => {
    const exact = await runWaves(CPU_F64, scene(seed, points));
    for (const backEnd of [CPU, GPU]) {
      const [whole, cut] = [
        await runWaves(backEnd, scene(seed, points)),
        await runWaves(backEnd, scene(seed, points, { macrocells })),
      ];
      expect({ ...cut.digests(), 'experiment.json': '' }, backEnd.name).toEqual({
        ...whole.digests(),
        'experiment.json': '',
      });
      const outputs = (results) => [
        results.table('probes/line').numbers('line_Pa'),
        ...Object.keys(scene(seed, points).fields).map((name) => [...results.field(name).values]),
      ];
      outputs(whole).forEach((values, i) =>
        expect(relativeError(values, outputs(exact)[i]), backEnd.name).toBeLessThan(1e-5),
      );
    }
  });
});

test.each([CPU, GPU])('macrocells with deep halos change no byte on $name', async (backEnd) => {
  for (const [seed, points, macrocells] of [
    [0, [2000], [3]],
    [5, [400, 4], [2, 1]],
  ]) {
    const [whole, cut] = [
      await runWaves(backEnd, scene(seed, points)),
      await runWaves(backEnd, scene(seed, points, { macrocells })),
    ];
    expect({ ...cut.digests(), 'experiment.json': '' }).toEqual({ ...whole.digests(), 'experiment.json': '' });
  }
});

test('the count of threads changes no byte', async () => {
  for (const [seed, points] of [
    [10, [5, 6, 5]],
    [30, [14000]],
  ]) {
    const [one, three] = await Promise.all(engines.map((engine) => runWaves(CPU, scene(seed, points), { engine })));
    expect(three.digests()).toEqual(one.digests());
  }
});

test.each([CPU, GPU])('a point of a sweep has the bytes of a single run on $name', async (backEnd) => {
  const single = scene(10, [7, 6]);
  const sweep = { 'medium.density': [500, 1000], 'probes.b.position.0': [1, single.probes.b.position[0]] };
  const [alone, swept] = [await runWaves(backEnd, single), await runWaves(backEnd, { ...single, sweep })];
  expect(swept.trace('b', 3)).toEqual(alone.trace('b'));
  expect(swept.trace('b', 2)).not.toEqual(alone.trace('b'));
  expect(swept.field('last.3').values).toEqual(alone.field('last').values);
});

test('a point on two devices has the bytes of one', async () => {
  const runOn = (device) => simulate(scene(10, [41, 6]), { engine: engines[0], device });
  const [one, two] = [await runOn('cpu'), await runOn('cpu,cpu')];
  expect(two.record().devices).toHaveLength(2);
  expect(digestsOf(two.folder)).toEqual(digestsOf(one.folder));
});

test.each([CPU, GPU])('a live picture shows the inside of elements, on $name', async ({ device }) => {
  const seen = [];
  const live = new LiveRun(sharedEngine, {
    frame: ({ view }) => seen.push(view),
    choice() {},
    failed: (message) => seen.push(message),
  });
  onTestFinished(() => live.stop());
  const experiment = elements([5, 4], { steps: 9, macrocells: [2, 2], initial: { pressure: 'x^3 - 4*x*y^2' } });
  const watch = { model: 'wave', field: 'pressure', slices: [], volume: false, span: 1 };
  const control = { experiment, device, watch, playing: false, speed: null, repeat: false, resets: 0, singleSteps: 0 };
  live.control(JSON.parse(JSON.stringify(control)), {});
  await expect.poll(() => seen.length).toBe(1);
  expect(seen[0]).toMatchObject({ pictures: [{ stride: [1 / 8, 1 / 8], count: [33, 25] }] });
  const exact = placesIn([33, 25]).map(([i, j]) => (i ** 3 - 4 * i * j * j) / 512);
  expect(relativeError([...seen[0].pictures[0].values], exact)).toBeLessThan(1e-6);
});
