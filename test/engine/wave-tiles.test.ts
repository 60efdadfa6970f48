import { afterEach, expect, test, vi } from 'vitest';
import { GPU, openEngine } from '../support/engine';
import { runWaves } from '../support/wave';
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
