import { afterEach, expect, test, vi } from 'vitest';
import { CPU, GPU, openEngine } from '../support/engine';
import { relativeError, runWaves, waves } from '../support/wave';
import { randomScene } from '../support/wave-scenes';

afterEach(() => vi.unstubAllEnvs());

// A GPU's process keeps the environment that it began with.
const [plain, tiled] = [openEngine(), openEngine()];
const sweep = { 'medium.attenuation': [0, 0.001], 'sources.point.signal.amplitude': [1, 2] };

// The seed's last digit chooses the sides of x.
test.each([
  { seed: 9, points: [190, 201], more: { boundaries: 'rigid' } },
  { seed: 1, points: [170, 260], more: { boundaries: 'absorbing' } },
  { seed: 3, points: [57, 112], more: { sweep } },
  { seed: 17, points: [130, 9] },
  { seed: 6, points: [200, 150], more: { macrocells: [2, 2] } },
  { seed: 2, points: [3000], more: { order: 8 } },
  { seed: 9, points: [1025], more: { sweep, steps: 300 } },
  { seed: 5, points: [8003], more: { order: 4, steps: 300 } },
  { seed: 20, points: [5001], more: { macrocells: [2] } },
  { seed: 28, points: [113, 115], more: { changes: [{ step: 21, set: { 'medium.speed': 0.8 } }] } },
])(
  'scene $seed of $points points gives the same bytes in tiles as a step at a time',
  async ({ seed, points, more }) => {
    const scene = randomScene(seed, points, { order: 2, steps: 62, ...more });
    vi.stubEnv('SPIKEWAVE_TILES', 'off');
    const single = await runWaves(GPU, scene, { engine: plain });
    vi.stubEnv('SPIKEWAVE_TILES', 'on');
    expect((await runWaves(GPU, scene, { engine: tiled })).digests()).toEqual(single.digests());
  },
);

const head = (points) => ({
  speed: 0.8,
  attenuationPower: 0,
  regions: {
    bone: {
      shape: 'box',
      min: [3.3, 0, 0],
      max: [6.6, points[1], points[2]],
      speed: 1.1,
      density: 1850,
      attenuation: 0.002,
    },
    brain: { shape: 'box', min: [30, 0, 0], max: points, attenuation: 0.001 },
  },
});

test.each([
  { seed: 1, more: { boundaries: 'absorbing', fields: { peak: { kind: 'peak' }, rms: { kind: 'rms' } } } },
  { seed: 9, more: { sweep: { 'medium.regions.bone.density': [1000, 1500] } } },
])('scene $seed of a head gives the same bytes when its tiles are sorted by their physics', async ({ seed, more }) => {
  const points = [44, 33, 37];
  const scene = randomScene(seed, points, { steps: 24, record: { window: [3, 6] }, medium: head(points), ...more });
  vi.stubEnv('SPIKEWAVE_TILES', 'off');
  const whole = await runWaves(GPU, scene, { engine: plain });
  vi.stubEnv('SPIKEWAVE_TILES', 'on');
  expect((await runWaves(GPU, scene, { engine: tiled })).digests()).toEqual(whole.digests());
});

// In 12 steps a wave of order 2 or 4 cannot reach the whole grid, so the rest is skipped.
test.each([
  { order: 2, boundaries: 'absorbing' },
  { order: 4, boundaries: { 'x-': 'rigid', 'x+': 'soft', 'z-': 'periodic', 'z+': 'periodic' } },
  { order: 8, boundaries: 'absorbing', sweep: { 'sources.tone.position.0': [2, 50] } },
])('a wave of order $order gives the same bytes when the cells at rest are skipped', async (more) => {
  const points = [60, 33, 37];
  const scene = waves(points, {
    dt: 0.3,
    steps: 12,
    absorbingPoints: 5,
    medium: head(points),
    sources: {
      tone: { kind: 'point', position: [2.5, 20, 1], signal: { kind: 'sine', frequency: 0.1, ramp: 0, phase: 40 } },
    },
    fields: { last: { kind: 'snapshot' } },
    ...more,
  });
  vi.stubEnv('SPIKEWAVE_TILES', 'off');
  const whole = await runWaves(GPU, scene, { engine: plain });
  vi.stubEnv('SPIKEWAVE_TILES', 'on');
  expect((await runWaves(GPU, scene, { engine: tiled })).digests()).toEqual(whole.digests());
});

test('rows and planes that are copied hold what is computed for each of them', async () => {
  const points = [60, 50, 20];
  const run = (speed) =>
    runWaves(CPU, randomScene(1, points, { order: 2, steps: 30, medium: { ...head(points), speed } }));
  const copied = await run(0.8);
  const computed = await run('0.8 + 0*(x + y + z)');
  expect(relativeError(copied.field('last').values, computed.field('last').values)).toBeLessThan(1e-5);
});

test.each([
  [[1100, 1000], '-3*sin(x/7)*cos(y/5)/(1 + y/900)'],
  [[130, 20, 420], '2*exp(-((x - 60)^2 + (y - 8)^2 + 2*(z - 200)^2)/900)'],
])('a GPU multiplies out the initial pressure of %j points, %s', async (points, pressure) => {
  const scene = waves(points, {
    steps: 1,
    medium: { speed: 1 },
    boundaries: 'rigid',
    initial: { pressure },
    fields: { last: { kind: 'snapshot' } },
  });
  const exact = await runWaves(CPU, scene);
  const run = await runWaves(GPU, { ...scene, macrocells: points.map((_, axis) => (axis === 0 ? 2 : 1)) });
  expect(relativeError(run.field('last').values, exact.field('last').values)).toBeLessThan(1e-6);
});

// Whole cache lines of one value are not read, so a line that a region enters must stop counting as homogeneous.
test.each([[[150, 130]], [[12, 14, 100]]])(
  'a region that moves through a homogeneous grid of %j points',
  async (points) => {
    const ball = { shape: 'sphere', center: points.map((count) => count / 4), radius: 20, speed: 0.6 };
    const scene = randomScene(4, points, {
      steps: 60,
      medium: { speed: 1, regions: { ball } },
      changes: [{ step: 21, set: { [`medium.regions.ball.center.${points.length - 1}`]: 80 } }],
    });
    const [exact, run] = [await runWaves(CPU, scene), await runWaves(GPU, scene)];
    expect(relativeError(run.field('last').values, exact.field('last').values)).toBeLessThan(1e-4);
  },
);
