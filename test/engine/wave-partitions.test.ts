import { afterEach, expect, test, vi } from 'vitest';
import { CPU, CPU_F64, GPU, openEngine } from '../support/engine';
import { runWaves, waves } from '../support/wave';
import { randomScene } from '../support/wave-scenes';

afterEach(() => vi.unstubAllEnvs());

const engines = [1, 2, 5].map((threads) => openEngine(threads));
const sweep = { 'sources.point.signal.amplitude': [1, 2, 3] };

// A seed that ends in 0 makes x periodic.
test.each([
  { ...CPU, seed: 10, points: [90_001] },
  { ...CPU, seed: 20, points: [301, 260] },
  { ...CPU_F64, seed: 1, points: [280, 263] },
  { ...CPU, seed: 5, points: [9000, 7] },
  { ...CPU, seed: 30, points: [70, 33, 35] },
  { ...CPU, seed: 11, points: [60, 30, 34] },
  { ...CPU, seed: 4, points: [190, 150], more: { sweep } },
])('scene $seed of $points points gives the same bytes on 1, 2 and 5 threads of $name', async (given) => {
  const scene = randomScene(given.seed, given.points, { steps: 45, ...given.more });
  const digests = [];
  for (const engine of engines) digests.push((await runWaves(given, scene, { engine })).digests());
  expect(digests).toEqual([digests[0], digests[0], digests[0]]);
});

/** It holds each field below once, which reading needs, but not the three arrays of a run with both maps. */
const BINDING = 2 ** 17;
const fields = { last: { kind: 'snapshot' }, peak: { kind: 'peak' }, rms: { kind: 'rms' } };
const narrow = openEngine();

test.each([
  { seed: 1, points: [32_001] },
  { seed: 20, points: [200, 150] },
  {
    seed: 30,
    points: [90, 9, 33],
    more: { boundaries: 'periodic', medium: { speed: 1 }, changes: [{ step: 21, set: { 'medium.speed': 0.8 } }] },
  },
  { seed: 1, points: [50, 3, 33], more: { absorbingPoints: 4 } },
  { seed: 3, points: [120, 90], more: { sweep, boundaries: 'absorbing' } },
  {
    seed: 4,
    points: [40, 50],
    more: { probes: {}, sweep: { 'sources.point.signal.amplitude': { from: 1, to: 2, count: 13 } } },
  },
])(
  'scene $seed of $points points gives the same bytes when it is split over GPU bindings',
  async ({ seed, points, more }) => {
    const scene = randomScene(seed, points, { steps: 45, fields, ...more });
    const whole = await runWaves(GPU, scene);
    vi.stubEnv('SPIKEWAVE_GPU_BINDING', String(BINDING));
    const split = await runWaves(GPU, scene, { engine: narrow });
    expect(split.digests()).toEqual(whole.digests());
  },
);

test('a long, thin grid is split along its length', async () => {
  const experiment = waves([270_001, 2], {
    order: 2,
    steps: 3,
    boundaries: 'rigid',
    initial: { pressure: 'sin(x) + y' },
    fields,
  });
  const whole = await runWaves(GPU, experiment);
  vi.stubEnv('SPIKEWAVE_GPU_BINDING', String(2 ** 23));
  expect((await runWaves(GPU, experiment, { engine: openEngine() })).digests()).toEqual(whole.digests());
});
