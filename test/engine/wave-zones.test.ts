/** The CPU skips physics that a cell lacks, and slices that no wave has reached. Neither may change a bit. */
import { expect, test } from 'vitest';
import { CPU, CPU_F64, GPU } from '../support/engine';
import { largest } from '../support/numbers';
import { NEPER, pointSource, probesAt, relativeError, ricker, runWaves, waves } from '../support/wave';

const ball = (points, share, filling) => ({
  shape: 'sphere',
  center: points.map((count) => count * share),
  radius: 4.2,
  ...filling,
});

const scene = (points, more) =>
  waves(points, {
    ...{ dt: 0.3, steps: 150, absorbingPoints: 4 },
    medium: {
      regions: {
        tissue: { shape: 'box', min: points.map(() => 0), max: points.with(0, 12), density: 1100 },
        lump: ball(points, 0.45, { speed: 1.2, density: 1850, attenuation: 0.02 * NEPER, attenuationPower: 0 }),
        hole: ball(points, 0.2, { solid: 'soft' }),
      },
    },
    sources: { s: pointSource(points.map((count) => count * 0.6).with(0, 3.3), ricker(0.08)) },
    probes: probesAt([points.map((count) => count / 2)]),
    fields: { last: { kind: 'snapshot' }, peak: { kind: 'peak' }, rms: { kind: 'rms' } },
    record: { window: [20, 40] },
    ...more,
  });
const resultsOf = (run) => ({ ...run.digests(), 'experiment.json': undefined });

// In macrocells no slice rests, and rows are cut into other runs. With a change, every memory variable is updated.
test.each([
  { ...CPU, points: [60, 22, 53], more: { order: 8 } },
  { ...CPU, points: [150, 301], more: { order: 4, boundaries: 'periodic' } },
  { ...CPU_F64, points: [150, 301], more: { order: 8, sweep: { 'medium.regions.lump.radius': [4, 30] } } },
])('$points points give the same bytes on $name however their cells are sorted', async (given) => {
  const whole = scene(given.points, given.more);
  const macrocells = given.points.map((_, axis, { length }) => (axis === length - 1 ? 3 : 1));
  const changes = [{ step: 149, set: { 'sources.s.signal.frequency': 0.08 } }];
  const sorted = await runWaves(given, whole);
  expect(resultsOf(await runWaves(given, { ...whole, macrocells, changes }))).toEqual(resultsOf(sorted));
});

test('the zones of the CPU agree with a GPU', async () => {
  const [cpu, gpu] = [await runWaves(CPU, scene([60, 22, 53])), await runWaves(GPU, scene([60, 22, 53]))];
  for (const name of ['last', 'peak', 'rms']) {
    expect(largest(cpu.field(name).values)).toBeGreaterThan(0);
    expect(relativeError(cpu.field(name).values, gpu.field(name).values)).toBeLessThan(1e-4);
  }
});
