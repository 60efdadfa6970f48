import { describe, expect, test } from 'vitest';
import { CPU, CPU_F64, GPU, openEngine } from '../support/engine';
import { range } from '../support/numbers';
import { scratchPath } from '../support/scratch';
import { begin, finish, stopped, stoppingPast } from '../support/stops';
import { digestsOf, loadWaves, NEPER, probesAt, relativeError, runWaves, waves } from '../support/wave';

const sine = (frequency, more = {}) => ({ kind: 'sine', frequency, ...more });
const plane = (x, signal) => ({ kind: 'plane', position: [x], signal });
const layer = (from, to, more) => ({ shape: 'box', min: [from], max: [to], ...more });
const MAPS = { peak: { kind: 'peak' }, rms: { kind: 'rms' } };
const measure = (run, name, point = 0) => run.table('summary').numbers(name)[point];
const expectWithin = (actual, expected, share = 0.01) => expect(Math.abs(actual / expected - 1)).toBeLessThan(share);

/** A rigid pipe of length 1, driven at one end. Its first resonance is at 0.5. */
const pipe = (frequency, nepers, more = {}) => ({
  model: 'wave',
  grid: { size: [1] },
  medium: { speed: 1, attenuation: nepers * NEPER, attenuationPower: 0 },
  boundaries: 'rigid',
  sources: { piston: plane(0, sine(frequency)) },
  probes: probesAt([[0.5]]),
  fields: MAPS,
  ...more,
});

/** |cos k(1 − x) / sin k|, with a complex k. */
function pipeAmplitude(frequency, nepers, x) {
  const k = 2 * Math.PI * frequency;
  const cosine = Math.hypot(Math.cos(k * (1 - x)), Math.sinh(nepers * (1 - x)));
  return cosine / Math.hypot(Math.sin(k), Math.sinh(nepers));
}

describe('a tone without a duration', () => {
  test.each([CPU, GPU])('passes a slab as it does in theory, on $name', async (backEnd) => {
    const run = await runWaves(backEnd, {
      model: 'wave',
      grid: { size: [8] },
      medium: { speed: 1, density: 1, regions: { slab: layer(3, 4.2, { speed: 2, density: 2 }) } },
      sources: { wave: plane(1, sine(1)) },
      probes: probesAt([[7]]),
      fields: MAPS,
    });
    const turn = Math.PI * 1.2;
    const exact = 1 / Math.hypot(Math.cos(turn), ((4 + 1 / 4) / 2) * Math.sin(turn));
    expectWithin(measure(run, 'p0.peak_Pa'), exact);
    expectWithin(measure(run, 'p0.rms_Pa'), exact / Math.SQRT2);
    expect(run.table('summary').text('p0.arrival_s')).toEqual(['']);
    expectWithin(run.field('peak').values.at(-1), exact);
    expectWithin(run.field('rms').values.at(-1), exact / Math.SQRT2);

    const { settledAt } = run.record().resolutions[0];
    expect(measure(run, 'tone.settled_s')).toBe(settledAt);
    expect(settledAt).toBeLessThan(40);
    const periods = run.times().at(-1) - settledAt;
    expectWithin(periods, Math.round(periods), 0.002);
  });

  test.each([
    ['rings up at resonance, with its only probe at the node', 0.5, 0.03, CPU, {}],
    ['beats slowly beside the resonance', 0.505, 0.02, CPU_F64, {}],
    ['is made of elements', 0.5, 0.1, CPU, { method: 'dg' }],
  ])('waits for a lossy pipe that %s', async (_, frequency, nepers, backEnd, more) => {
    const run = await runWaves(backEnd, pipe(frequency, nepers, more));
    const { values } = run.field('rms');
    const exact = range(values.length).map((i) => pipeAmplitude(frequency, nepers, i / (values.length - 1)));
    expect(
      relativeError(
        values.map((value) => Math.SQRT2 * value),
        exact,
      ),
    ).toBeLessThan(0.01);
  });

  test('gives the focus of a bowl', async () => {
    const [radius, diameter] = [3, 3];
    const run = await runWaves(CPU, {
      model: 'wave',
      grid: { size: [4, 3.4, 3.4], absorbingPoints: 8 },
      medium: { speed: 1 },
      sources: { bowl: { kind: 'bowl', position: [0.4, 1.7, 1.7], focus: [3.4, 1.7, 1.7], diameter, signal: sine(1) } },
      probes: probesAt([[3.4, 1.7, 1.7]]),
    });
    const depth = radius - Math.sqrt(radius ** 2 - (diameter / 2) ** 2);
    expectWithin(measure(run, 'p0.peak_Pa'), 2 * Math.PI * depth);
  });

  test.each([
    ['a late source', { sources: { first: plane(2, sine(1)), late: plane(3, sine(1, { delay: 60 })) } }],
    ['a late change', { changes: [{ step: 3000, set: { 'sources.first.signal.amplitude': 2 } }] }],
  ])('waits for %s', async (_, more) => {
    const scene = waves([101], { spacing: 0.05, dt: 0.02, sources: { first: plane(2, sine(1)) }, ...more });
    expectWithin(measure(await runWaves(CPU, { ...scene, probes: probesAt([[4.5]]) }), 'p0.peak_Pa'), 2);
  });

  test('fails if a resonator that no probe hears is still ringing up', async () => {
    const run = await runWaves(
      CPU,
      waves([81], {
        spacing: 0.05,
        medium: { density: 1, regions: { wall: layer(3.25, 3.5, { density: 100 }) } },
        boundaries: { 'x+': 'rigid' },
        sources: { wave: plane(0.5, sine(1)) },
        probes: probesAt([[1]]),
        sampleInterval: 0.25,
        fields: MAPS,
      }),
    );
    expect(run.failures).toMatchObject([{ status: 'diverged', cause: expect.stringMatching(/not settled.*duration/) }]);
    expect(run.record().resolutions[0].settledAt).toBeUndefined();
  });

  test.each([
    [{ medium: { speed: 1 } }, /duration.*never settle/],
    [{ sources: { piston: plane(0, { kind: 'burst', frequency: 1 }) } }, /duration.*required.*sines/],
    [{ sources: { a: plane(0, sine(1)), b: plane(1, sine(1.01)) } }, /duration.*different frequencies/],
    [{ record: { window: [1, 2] } }, /record\.window.*duration/],
    [{ fields: { film: { kind: 'series', interval: 1 } } }, /fields\.film.*duration/],
    [{ method: 'dg', integrator: 'rk2' }, /integrator.*duration/],
  ])('is refused with %j', (more, message) => {
    expect(() => loadWaves(pipe(0.5, 0.1, more))).toThrow(message);
  });
});

describe('the stopping step', () => {
  const open = waves([24, 20], {
    absorbingPoints: 8,
    sources: { tone: { kind: 'point', position: [9, 9], signal: sine(0.125, { ramp: 3 }) } },
    probes: probesAt([[14, 12]]),
    fields: { ...MAPS, last: { kind: 'snapshot' } },
  });
  const withoutSettings = (run) => ({ ...run.digests(), 'experiment.json': undefined });

  test('is the same with any threads, macrocells or ranks', async () => {
    const engine = openEngine(1);
    const whole = withoutSettings(await runWaves(CPU, open));
    const cut = await runWaves(CPU, { ...open, macrocells: [2, 1] }, { engine, devices: 'cpu,cpu' });
    expect(cut.table('timings').text('device')).toEqual(['cpu+cpu:2']);
    expect(withoutSettings(cut)).toEqual(whole);
  });

  test('does not depend on the other points of a sweep', async () => {
    const sweep = await runWaves(CPU, pipe(0.5, 0.1, { sweep: { 'sources.piston.signal.frequency': [1.3, 0.5] } }));
    const single = await runWaves(CPU, pipe(0.5, 0.1));
    expect(sweep.trace('p0', 1)).toEqual(single.trace('p0'));
    expect(sweep.field('rms.1')).toEqual(single.field('rms'));
    expect(sweep.record().resolutions.map(({ settledAt }) => settledAt)).toEqual(
      sweep.table('summary').numbers('tone.settled_s'),
    );
  });

  test.each([CPU, GPU])('is the same when a run on $name is stopped before it settles, and after', async (backEnd) => {
    // The short step and the many positions make the measured periods last for several batches.
    const experiment = waves([41], {
      spacing: 0.05,
      dt: 0.004,
      sampleInterval: 4,
      precision: 'f32',
      sources: { wave: plane(0.5, sine(1)) },
      probes: { row: { kind: 'line', from: [1], to: [2], count: 500 } },
      fields: MAPS,
    });
    const unbroken = await runWaves(backEnd, experiment);
    const loaded = loadWaves(experiment);
    const { steps, dt } = loaded.launchGroups[0].resources;
    const settled = measure(unbroken, 'tone.settled_s') / (steps * dt);
    const folder = scratchPath();
    const options = { device: backEnd.device, ...stoppingPast(folder, 0) };
    expect(await stopped(begin(loaded, folder, options))).toBe(true);
    if (await stopped(finish(folder, stoppingPast(folder, settled)))) await finish(folder);
    expect(digestsOf(folder)).toEqual(unbroken.digests());
  });
});
