import { afterAll, describe, expect, test } from 'vitest';
import { Session } from '../../src/api';
import { fileOf, spikewave, start } from '../support/cli';
import { cells, probe, step } from '../support/experiments';
import { solve } from '../support/reference';
import { resultsIn } from '../support/results';
import { ROOT, scratchPath } from '../support/scratch';
import { comparable } from '../support/shards';
import { pointSource, probesAt, ricker, waves } from '../support/wave';

const session = new Session({ root: ROOT, threads: 2 });
afterAll(() => session.close());

const AMPLITUDE = 'stimuli.drive.amplitude';
const THRESHOLD = `${AMPLITUDE}_uA/cm2`;
const CPU = { device: 'cpu', onWarning: () => undefined };
const WIDTHS = [0.25, 1, 4];

/** Most of its span diverges. */
const pulse = (more = {}) =>
  cells({
    dt: 0.01,
    drive: step(0, { stop: 1 }),
    probes: { v: probe('v') },
    sampleInterval: 1,
    threshold: { path: AMPLITUDE, from: 0, to: 1e6, measure: 'cells.spike_count', within: 0.001 },
    ...more,
  });
const curve = (more = {}) => pulse({ sweep: { 'stimuli.drive.stop': WIDTHS }, ...more });

const spikesOfReference = (amplitude, width) =>
  solve({ duration: 20, current: (time) => (time < width ? amplitude : 0) }).spikes.length;

describe('a threshold search', () => {
  test.each(['cpu', 'gpu'])('on the %s gives the strength-duration curve of the reference', async (device) => {
    const results = await session.evaluate(pulse(), { 'stimuli.drive.stop': WIDTHS }, { device });
    const table = await results.table('threshold');
    expect([[...table.point], table.status]).toEqual([[0, 1, 2], Array(3).fill('found')]);
    WIDTHS.forEach((width, point) => {
      const found = table[THRESHOLD][point];
      expect([0.995, 1.005].map((share) => spikesOfReference(share * found, width))).toEqual([0, 1]);
      expect(found - table['other_end_uA/cm2'][point]).toBeLessThanOrEqual(0.001);
    });
    // Each point is then solved at its threshold.
    const summary = await results.table('summary');
    expect([summary[THRESHOLD], [...summary['cells.spike_count']]]).toEqual([table[THRESHOLD], [1, 1, 1]]);
    expect((await results.table('traces', 2)).v_mV).toHaveLength(21);
  });

  test('writes the same files on any threads and devices, and in shards', async () => {
    const [whole, other, sharded] = [scratchPath(), scratchPath(), scratchPath()];
    const inFolder = await session.run(curve(), { ...CPU, out: whole });
    await session.run(curve(), { device: 'cpu,cpu', threads: 3, out: other });
    for (const index of [1, 2, 3, 4]) await session.run(curve(), { ...CPU, out: sharded, shard: { index, count: 4 } });
    expect(await spikewave(['merge', sharded])).toMatchObject({ status: 0 });
    expect(Object.keys(comparable(whole))).toContain('threshold.csv');
    expect([comparable(other), comparable(sharded)]).toEqual([comparable(whole), comparable(whole)]);
    expect(await (await session.run(curve(), CPU)).table('threshold')).toEqual(await inFolder.table('threshold'));
  });

  test('that is killed goes on from its log, and ends with the same files', async () => {
    const [file, out, unbroken] = [fileOf(curve({ duration: 600 })), scratchPath(), scratchPath()];
    const stop = new AbortController();
    const shares = [];
    const onProgress = ({ phase, share }) => phase === 'searching' && share > 0.9 && stop.abort();
    await expect(session.run(file, { ...CPU, out, signal: stop.signal, onProgress })).rejects.toThrow(/abort/);
    const { child, said, ended } = start(['resume', out, '--threads', '1']);
    await expect.poll(() => said.stderr, { interval: 1 }).toContain('Running on');
    child.kill('SIGKILL');
    await ended;
    expect(Number(/Resuming, (\d+)% solved/.exec(said.stderr)[1])).toBeGreaterThan(50);
    await session.resume(out, { onProgress: ({ phase, share }) => phase !== 'writing' && shares.push(share) });
    expect(shares.filter((share) => share < 0.5)).toEqual([]);
    await session.run(file, { ...CPU, out: unbroken });
    expect(comparable(out)).toEqual(comparable(unbroken));
  });

  test.each(['cpu', 'gpu'])('on the %s finds the source that gives a wave a set peak', async (device) => {
    const scene = waves([60], {
      steps: 120,
      sources: { shot: pointSource([10], ricker(0.05, { amplitude: 1 })) },
      probes: probesAt([[30]]),
      fields: { top: { kind: 'peak', format: 'npy' } },
    });
    const [peak] = (await (await session.run(scene, { ...CPU, device })).table('summary'))['p0.peak_Pa'];
    const threshold = {
      path: 'sources.shot.signal.amplitude',
      from: 0,
      to: 10,
      measure: 'p0.peak',
      reaches: Math.PI * peak,
    };
    const results = await session.run({ ...scene, threshold }, { ...CPU, device });
    const [found] = Object.values(await results.table('threshold'))[1];
    expect(Math.abs(found / Math.PI - 1)).toBeLessThan(1.1e-4);
    expect((await results.field('top')).data[30] / peak).toBeCloseTo(Math.PI, 2);
  });

  test('may vary the length of the run', async () => {
    const threshold = { path: 'steps', from: 1, to: 1000, measure: 'cells.spike_count' };
    const [latency] = (await (await session.run(cells({ dt: 0.01 }), CPU)).table('spikes')).time_ms;
    const results = await session.run(cells({ dt: 0.01, steps: 1, threshold }), CPU);
    expect([...(await results.table('threshold')).steps]).toEqual([Math.ceil(latency / 0.01)]);
  });

  test('says on the command line what it found, or why it found nothing', async () => {
    const [file, out] = [fileOf(pulse()), scratchPath()];
    const run = (...args) => spikewave(['run', file, '--out', out, '--device', 'cpu', '--force', ...args]);
    const { stdout } = await run();
    const [found] = resultsIn(out).table('threshold').numbers(THRESHOLD);
    expect(stdout).toContain(`The threshold of ${AMPLITUDE} is ${found} uA/cm2`);
    const none = await run('--set', 'threshold.to=1');
    expect(none).toMatchObject({ status: 0, stdout: '' });
    expect(none.stderr).toContain('There is no threshold: cells.spike_count is 0 across the whole span.');
    expect(resultsIn(out).table('threshold').text('status')).toEqual(['not reached']);
  });
});

describe('a check of accuracy', () => {
  test('holds a point of a sweep against half its step, with its changes at the same times', async () => {
    const base = (dt, more) =>
      cells({
        dt,
        drive: step(0),
        probes: { v: probe('v') },
        sampleInterval: 0.2,
        changes: [{ step: Math.round(2 / dt), set: { [AMPLITUDE]: 12 } }],
        ...more,
      });
    const swept = base(0.04, { sweep: { temperature: [6.3, 10] } });
    const [half, precision] = (await session.checkAccuracy(swept, { ...CPU, point: 1 })).map(
      ({ movement }) => movement,
    );
    const runs = await Promise.all([0.04, 0.02].map((dt) => session.run(base(dt, { temperature: 10 }), CPU)));
    const gaps = async (table, column) => {
      const [coarse, fine] = await Promise.all(runs.map(async (run) => (await run.table(table))[column]));
      return Array.from(coarse, (value, i) => Math.abs(fine[i] - value));
    };
    const shifts = await gaps('spikes', 'time_ms');
    expect(shifts).toHaveLength(2);
    expect(half.spikes).toMatchObject({ before: 2, after: 2, cells: 0, mostShift: Math.max(...shifts) });
    expect(half.traces[0].most).toBe(Math.max(...(await gaps('traces', 'v_mV'))));
    expect(half.measures[0]).toEqual({ column: 'cells.spike_count', before: 2, after: 2 });
    expect(precision.traces[0].most).toBeGreaterThan(0);
    expect(precision.traces[0].most).toBeLessThan(half.traces[0].most / 10);
    await expect(session.checkAccuracy(swept, { point: 2 })).rejects.toThrow('The points go from 0 to 1');
  });

  test('says on the command line how far a threshold moves', async () => {
    const [coarse, fine] = await Promise.all(
      [0.1, 0.05].map(async (dt) => (await (await session.run(pulse({ dt }), CPU)).table('threshold'))[THRESHOLD][0]),
    );
    const { status, stdout } = await spikewave(['check', fileOf(pulse({ dt: 0.1 })), '--accuracy', '--device', 'cpu']);
    const [, from, to] = /half the step, .*\n +The threshold moved from ([\d.]+) µA\/cm² to ([\d.]+)/.exec(stdout);
    expect([status, Number(from), Number(to)]).toEqual([0, expect.closeTo(coarse, 2), expect.closeTo(fine, 2)]);
  });
});
