import { describe, expect, test } from 'vitest';
import { CPU, CPU_F64, GPU, openEngine } from '../support/engine';
import { stopClock } from '../support/faults';
import { loadWaves, pointSource, probesAt, relativeError, ricker, runWaves, waves } from '../support/wave';
import { randomScene } from '../support/wave-scenes';

// With the clock running, a process group that proves slow could be chosen anew.
stopClock();

const engine = openEngine(1);
const resultsOf = (run) => ({ ...run.digests(), 'experiment.json': undefined });
const devicesOf = (run) => run.table('timings').text('device');

const sweep = { 'medium.density': [900, 1000] };
const changes = [{ step: 21, set: { 'probes.a.position.0': 7.5, 'medium.density': 700 } }];

// A seed that ends in 0 makes x periodic, and its remainder by 3 gives the order.
test.each([
  { ...CPU, seed: 10, points: [9001], macrocells: [3], more: { changes } },
  { ...CPU, seed: 20, points: [61, 47], macrocells: [2, 3], more: { sweep } },
  { ...CPU, seed: 3, points: [127, 41], macrocells: [3, 2] },
  { ...CPU_F64, seed: 5, points: [13, 70], macrocells: [13, 1] },
  { ...CPU, seed: 8, points: [13, 31, 19], macrocells: [2, 2, 2], more: { changes } },
  { ...GPU, seed: 11, points: [151], macrocells: [2] },
  { ...GPU, seed: 30, points: [90, 88], macrocells: [2, 2], more: { sweep, changes } },
  { ...GPU, seed: 17, points: [31, 15, 34], macrocells: [2, 1, 2] },
])('scene $seed of $points points in $macrocells macrocells gives the same bytes on $name', async (given) => {
  const scene = randomScene(given.seed, given.points, { steps: 70, ...given.more });
  const whole = await runWaves(given, scene, { engine });
  const cut = await runWaves(given, { ...scene, macrocells: given.macrocells }, { engine });
  expect(resultsOf(cut)).toEqual(resultsOf(whole));
});

test.each([200, 202, 204])('sources that overlap on a line of %i points add up alike in macrocells', async (points) => {
  const sine = (frequency) => ({ kind: 'sine', frequency });
  const line = waves([points], {
    order: 2,
    steps: 40,
    dt: 0.5,
    boundaries: 'soft',
    sources: { high: pointSource([152.4], sine(0.1)), low: pointSource([150.8], sine(0.11)) },
    fields: { last: { kind: 'snapshot' } },
  });
  const cut = await runWaves(GPU, { ...line, macrocells: [2] }, { engine });
  expect(resultsOf(cut)).toEqual(resultsOf(await runWaves(GPU, line, { engine })));
});

describe('a grid on several devices', () => {
  test.each([
    { ...CPU, devices: 'cpu,cpu,cpu', seed: 20, points: [75, 40], more: { changes } },
    { ...CPU_F64, devices: 'cpu,cpu', seed: 4, points: [20, 21, 22], macrocells: [2, 1, 2] },
    // Thick enough for thin macrocells at the cuts, and for edges that travel as files.
    { ...CPU, devices: 'cpu,cpu', seed: 30, points: [1400, 300], more: { fields: { last: { kind: 'snapshot' } } } },
    { ...GPU, devices: 'gpu,gpu', seed: 1, points: [64, 50], macrocells: [3, 1], more: { changes } },
    { ...GPU, devices: 'gpu,gpu', seed: 10, points: [3001] },
  ])('scene $seed of $points points on $devices gives the bytes of one $name', async (given) => {
    const scene = randomScene(given.seed, given.points, { steps: 70, ...given.more });
    const whole = await runWaves(given, scene, { engine });
    const shared = await runWaves(given, { ...scene, macrocells: given.macrocells }, { engine, ...given });
    expect(resultsOf(shared)).toEqual(resultsOf(whole));
    expect(devicesOf(shared)[0].split('+')).toEqual(shared.record().devices.map(({ id }) => id));
    expect(shared.record().devices).toHaveLength(given.devices.split(',').length);
  });

  test('a sealed room, whose mean pressure is corrected as a whole, gives the same bytes', async () => {
    const room = waves([40, 30], {
      order: 2,
      steps: 4200,
      boundaries: 'rigid',
      sources: { shot: pointSource([9, 9], ricker(0.08)) },
      probes: probesAt([[19.6, 3]]),
    });
    const shared = await runWaves(CPU, room, { engine, devices: 'cpu,cpu' });
    expect(devicesOf(shared)).toEqual(['cpu+cpu:2']);
    expect(resultsOf(shared)).toEqual(resultsOf(await runWaves(CPU, room, { engine })));
  });

  test('a GPU and the CPU together agree with the CPU alone', async () => {
    const scene = randomScene(2, [60, 44], { macrocells: [2, 2] });
    const [whole, shared] = [await runWaves(CPU, scene), await runWaves(GPU, scene, { engine, devices: 'gpu,cpu' })];
    expect(devicesOf(shared)).toEqual(['gpu0+cpu']);
    expect(relativeError(shared.field('all').values, whole.field('all').values)).toBeLessThan(1e-4);
    expect(relativeError(shared.trace('b'), whole.trace('b'))).toBeLessThan(1e-4);
  });
});

test.each([
  [[50, 1], /macrocells\.0.*at most 40 pieces along x/s],
  [[30, 30], /900 macrocells\. The limit is 512/],
  [[0, 1], /macrocells\.0/],
  [[2], /macrocells/],
])('macrocells of %j are refused', (macrocells, message) => {
  expect(() => loadWaves(waves([40, 40], { steps: 1, boundaries: 'soft', macrocells }))).toThrow(message);
});
