import { describe, expect, test } from 'vitest';
import { elements } from '../support/dg';
import { CPU, CPU_F64, GPU, openEngine, sharedEngine } from '../support/engine';
import { cells, probe, step } from '../support/experiments';
import { range } from '../support/numbers';
import { resultsIn } from '../support/results';
import { scratchPath } from '../support/scratch';
import { begin, inAttempts, network } from '../support/stops';
import { digestsOf, loadWaves, NEPER, pointSource, probesAt, ricker, waves } from '../support/wave';

/** A batch ends at each change and at each frame, so there are many checkpoints however fast the device is. */
const changesOf = (count, every, set) => range(count).map((i) => ({ step: every * (i + 1), set: set(i) }));

const scene = {
  boundaries: 'absorbing',
  absorbingPoints: 8,
  medium: { attenuation: 1e-3 * NEPER, attenuationPower: 0 },
  sources: { shot: pointSource([9, 9], ricker(0.08)) },
  probes: probesAt([[14, 12]]),
  steps: 120,
  fields: { film: { kind: 'series', interval: 1.5, format: 'both' }, peak: { kind: 'peak' }, rms: { kind: 'rms' } },
};

const CASES = {
  'a network whose delays and weights change': network({
    changes: changesOf(12, 61, (i) => ({
      'projections.ei.delay': i < 1 ? 3 : 0.6,
      'projections.ee.weight': 0.5 + i / 20,
    })),
    sweep: { seed: [1, 2] },
  }),
  'cells of which one point diverges': cells({
    cell: { v0: -64 },
    probes: { v: probe('v') },
    changes: changesOf(12, 150, (i) => ({ temperature: 6 + i })),
    sweep: { 'stimuli.drive.amplitude': [1, 3000] },
  }),
  'a sweep of waves in macrocells, in a medium that changes': waves([24, 20], {
    ...scene,
    dt: 0.25,
    macrocells: [2, 1],
    changes: changesOf(4, 12, (i) => ({ 'medium.speed': 1 + (i + 1) / 20 })),
    sweep: { 'sources.shot.signal.frequency': [0.06, 0.08] },
  }),
  'discontinuous Galerkin': elements([16, 14], { ...scene, medium: {}, degree: 2, dt: 0.05, steps: 330 }),
  // Its mean is corrected at each 4096th step, and a checkpoint falls on those as well as between.
  'a sealed box': waves([41], {
    dt: 0.25,
    steps: 12_288,
    sampleInterval: 8,
    boundaries: 'rigid',
    sources: { shot: pointSource([9], ricker(0.08)) },
    probes: probesAt([[30]]),
    fields: { film: { kind: 'series', interval: 128 } },
    changes: [{ step: 3072, set: { 'medium.speed': 1.1 } }],
  }),
};

async function expectUnbroken(experiment, options, times) {
  const [loaded, unbroken] = [loadWaves(experiment), scratchPath()];
  await begin(loaded, unbroken, options);
  const { folder, shares, notices } = await inAttempts(loaded, times, options);
  expect(shares[0], 'the share at the first stop').toSatisfy((share) => share > 0 && share < 1);
  expect(notices).toEqual([]);
  expect(digestsOf(folder)).toEqual(digestsOf(unbroken));
  return resultsIn(folder);
}

describe.each([CPU, GPU])('stopped at one checkpoint after another on $name', ({ device }) => {
  test.each(Object.keys(CASES))('%s gives the bytes of an unbroken run', async (name) => {
    await expectUnbroken(CASES[name], { device, engine: sharedEngine }, device === 'gpu' ? 3 : 6);
  });
});

test('so does a network in f64, with semicolons', async () => {
  await expectUnbroken({ ...Object.values(CASES)[0], precision: CPU_F64.precision }, { csv: 'semicolon' }, 2);
});

test('so does a grid whose arrays are larger than a piece of a checkpoint', async () => {
  const fields = { last: { kind: 'snapshot', time: 3 } };
  const changes = changesOf(5, 1, (i) => ({ 'sources.shot.signal.frequency': 0.05 + i / 100 }));
  const initial = { pressure: 'sin(x/7) * cos(y/5)' };
  const more = { order: 2, dt: 0.5, steps: 6, boundaries: 'soft', sources: scene.sources, initial, fields, changes };
  await expectUnbroken(waves([1500, 1450], more), {}, 1);
});

describe('so does a point that devices share', () => {
  const engine = openEngine(1);
  const changes = changesOf(12, 150, (i) => ({ temperature: 6 + i }));
  test.each([
    ['waves', waves([48, 40], { ...scene, dt: 0.25, macrocells: [2, 1] })],
    ['cells', cells({ size: 37, drive: step({ from: 5, to: 20 }), probes: { v: probe('v', 'all') }, changes })],
  ])('%s', async (_, experiment) => {
    const results = await expectUnbroken(experiment, { engine, device: 'cpu,cpu' }, 3);
    expect(results.table('timings').text('device')).toEqual(['cpu+cpu:2']);
  });
});
