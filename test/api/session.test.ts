import { existsSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { check, InputError, RunError, Session } from '../../src/api';
import { cells, ENDLESS, probesOf } from '../support/experiments';
import { resultsIn } from '../support/results';
import { scratchPath } from '../support/scratch';

const session = new Session({ threads: 2 });
afterAll(() => session.close());

const DRIVE = 'stimuli.drive.amplitude';
const TRACED = cells({ size: 2, sampleInterval: 0.5, probes: probesOf({ v: 'v' }) });
const SWEEP = { ...TRACED, sweep: { [DRIVE]: [0, 10, 30] } };
const PLANE = {
  model: 'wave',
  steps: 30,
  grid: { spacing: '1 mm', points: [24, 32] },
  boundaries: 'rigid',
  medium: { speed: 1500 },
  initial: { pressure: 'exp(-((x - 0.012)^2 + (y - 0.016)^2) / 0.000016)' },
  fields: { top: { kind: 'peak' } },
};
const quiet = { device: 'cpu', onWarning: () => undefined };

const tablesOf = async (results, names) => Promise.all(names.map((name) => results.table(name)));

describe.each(['cpu', 'gpu'])('on the %s', (device) => {
  test('a run in memory has the columns of the CSV files', async () => {
    const out = scratchPath();
    const [held, written] = [await session.run(SWEEP, { device }), await session.run(SWEEP, { device, out })];
    expect([held.folder, written.folder]).toEqual([undefined, out]);
    for (const name of ['spikes', 'traces', 'summary']) {
      const [columns, file] = [await held.table(name), resultsIn(out).table(name)];
      expect(Object.keys(columns)).toEqual(file.header);
      expect(columns.point).toHaveLength(file.rows.length);
    }
    const spikes = await held.table('spikes');
    expect(spikes.time_ms[0]).toBeCloseTo(1.9, 1);
    expect([spikes.point[0], spikes.population[0]]).toEqual([1, 'cells']);
    const names = ['spikes', 'traces', 'summary'];
    const reopened = await session.openResults(out);
    expect(await tablesOf(reopened, names)).toEqual(await tablesOf(held, names));
    expect(await reopened.table('traces', 2)).toEqual(await held.table('traces', 2));
  });

  test('evaluate gives each point what a sweep gives it, call after call', async () => {
    const swept = await session.run(SWEEP, { device });
    const first = await session.evaluate(TRACED, { [DRIVE]: Float64Array.of(0, 10, 30) }, { device });
    expect(await tablesOf(first, first.tables)).toEqual(await tablesOf(swept, first.tables));
    const second = await session.evaluate(TRACED, { [DRIVE]: [30, '10 uA/cm2'] }, { device, tables: ['traces'] });
    expect(second.tables).toEqual(['summary', 'traces']);
    const samples = async (results, point) => Object.values(await results.table('traces', point)).slice(1);
    expect(await samples(second, 0)).toEqual(await samples(swept, 2));
    expect(await samples(second, 1)).toEqual(await samples(swept, 1));
  });

  test('a field comes as a typed array, the same from memory as from its file', async () => {
    const experiment = { ...PLANE, sweep: { 'medium.speed': [1400, 1500] } };
    const held = await session.run(experiment, { ...quiet, device });
    const written = await session.run(experiment, { ...quiet, device, out: scratchPath() });
    const field = await held.field('top', 1);
    expect(field).toMatchObject({ shape: [24, 32], data: expect.any(Float32Array) });
    expect(Math.max(...field.data)).toBeCloseTo(1, 1);
    expect(await written.field('top', 1)).toEqual(field);
    await expect(held.field('top')).rejects.toThrow('Give a point, from 0 to 1.');
  });
});

test('an array in memory stands for a data file', async () => {
  const files = { 'speed.npy': { data: new Float32Array(24 * 32).fill(1400), shape: [24, 32] } };
  const given = { ...PLANE, dt: '0.1 us', medium: { speed: { file: 'speed.npy' } } };
  const fromArray = await (await session.run(given, { ...quiet, files })).field('top');
  const typed = await (await session.run(given, { ...quiet, set: { 'medium.speed': 1400 } })).field('top');
  expect(Math.max(...fromArray.data.map((value, i) => Math.abs(value - typed.data[i])))).toBeLessThan(1e-5);
});

test('a point that diverges is a failure and a warning, and the others have their measures', async () => {
  const warnings = [];
  const results = await session.run(cells({ cell: { v0: -64 }, sweep: { [DRIVE]: [0, 300] } }), {
    device: 'cpu',
    onWarning: (message) => warnings.push(message),
  });
  expect(results.failures).toMatchObject([{ point: 1, status: 'diverged' }]);
  expect(warnings.at(-1)).toMatch(/^1 of 2 points did not finish/);
  const summary = await results.table('summary');
  expect([summary.status, [...summary['cells.spike_count']]]).toEqual([
    ['ok', 'diverged'],
    [0, NaN],
  ]);
});

describe('a checked experiment', () => {
  const endOf = async (call) => (await (await call).field('top', 0)).data;
  const writeSpeed = (file, speed) => writeFileSync(file, new Float32Array(24 * 32).fill(speed));
  const inFile = (file) => ({ ...PLANE, dt: '0.1 us', medium: { speed: { file } } });

  test('takes the values of a preset that a later setting names', async () => {
    const options = { ...quiet, set: { 'populations.cells.cell.preset': 'wang-buzsaki' } };
    const spikesOf = async (experiment) => (await session.run(experiment, options)).table('spikes');
    expect(await spikesOf(await check(cells()))).toEqual(await spikesOf(cells()));
  });

  test('keeps its data when the file is written again or removed', async () => {
    const file = scratchPath('speed.raw');
    writeSpeed(file, 1000);
    const checked = await check(inFile(file));
    const first = await endOf(session.run(checked, quiet));
    writeSpeed(file, 2000);
    expect(await endOf(session.run(inFile(file), quiet))).not.toEqual(first);
    expect(await endOf(session.run(checked, quiet))).toEqual(first);
    rmSync(file);
    expect(await endOf(session.evaluate(checked, { 'medium.density': [1000] }, quiet))).toEqual(first);
  });

  test('is checked afresh with a file that was replaced by one of the same size and date', async () => {
    const file = scratchPath('speed.raw');
    const runWith = (speed) => {
      writeSpeed(file, speed);
      utimesSync(file, 1e9, 1e9);
      return endOf(session.run(inFile(file), quiet));
    };
    expect(await runWith(1000)).not.toEqual(await runWith(2000));
  });

  test('warns of an array whose name it does not read', async () => {
    const file = scratchPath('speed.raw');
    writeSpeed(file, 1000);
    const { warnings } = await check(inFile(file), { files: { 'sped.raw': new Uint8Array(4) } });
    expect(warnings.at(-1)).toContain('does not read "sped.raw"');
  });

  test('looks in its own folder for a file that a later setting names', async () => {
    const file = scratchPath('speed.raw');
    writeSpeed(file, 1000);
    const checked = await check(PLANE, { folder: dirname(file) });
    const results = await session.run(checked, { ...quiet, set: { 'medium.speed': { file: basename(file) } } });
    expect(results.fields).toEqual(['top']);
  });

  test('warns of a file that changes during its solve', async () => {
    const file = scratchPath('speed.raw');
    writeSpeed(file, 1000);
    const { warnings } = await session.run(inFile(file), { ...quiet, onChoice: () => writeSpeed(file, 2000) });
    expect(warnings.at(-1)).toContain('changed during the solve');
  });
});

test('results whose folder another run has taken do not give its numbers', async () => {
  const out = scratchPath();
  const first = await session.run(cells(), { ...quiet, out });
  await session.run(cells(), { ...quiet, out, force: true, set: { [DRIVE]: 0 } });
  await expect(first.table('summary')).rejects.toThrow('replaced or removed');
});

test.each(['onChoice', 'onProgress'])('an error in %s cancels the call, which throws it', async (listener) => {
  const error = new TypeError('enough');
  const fail = () => {
    throw error;
  };
  await expect(session.run(ENDLESS, { ...quiet, [listener]: fail })).rejects.toBe(error);
});

test('a cancelled call throws the reason, and the session goes on', async () => {
  const stop = new AbortController();
  const reason = new Error('enough');
  const call = session.run(ENDLESS, { ...quiet, signal: stop.signal, onProgress: () => stop.abort(reason) });
  await expect(call).rejects.toBe(reason);
  expect((await session.run(cells(), quiet)).failures).toEqual([]);
});

test('a cancelled run into a folder resumes to the files of an unbroken one', async () => {
  const experiment = cells({ size: 512, duration: 1500 });
  const [out, whole] = [scratchPath(), scratchPath()];
  const stop = new AbortController();
  const onProgress = ({ share }) => share > 0 && stop.abort();
  await expect(
    session.run(experiment, { ...quiet, out, checkpoint: 0, signal: stop.signal, onProgress }),
  ).rejects.toThrow();
  await expect(session.openResults(out)).rejects.toThrow('This run is not finished.');
  await session.resume(out, quiet);
  await session.run(experiment, { ...quiet, out: whole });
  expect(readFileSync(join(out, 'spikes.csv')).equals(readFileSync(join(whole, 'spikes.csv')))).toBe(true);
});

test('closing a session ends its calls', async () => {
  const own = new Session({ threads: 1 });
  await expect(own.run(ENDLESS, { ...quiet, onProgress: () => own.close() })).rejects.toThrow(RunError);
  await expect(own.devices()).rejects.toThrow('The session was closed.');
});

test.each([
  ['a key', () => session.run(cells({ durration: 1 })), /durration.*duration/s],
  ['an option', () => session.run(cells(), { output: 'x' }), /output.*no such option/s],
  ['the options', () => session.run(cells(), 'cpu'), /object of options/],
  ['an option of check', () => check(cells(), { settings: {} }), /settings: There is no such option/],
  ['an option of a session', async () => new Session({ cores: 1 }), /cores: There is no such option/],
  ['a live run without its listener', () => session.live(cells(), {}), /onFrame: Expected a function/],
  ['an experiment that was not awaited', () => session.run(check(cells())), /await/],
  ['the path of a point', () => session.evaluate(cells(), { amplitde: [1] }), /^points: The column.*"amplitude"\?$/],
  ['a table without its name', async () => (await session.run(cells(), quiet)).table(), /Choose from: summary/],
  ['a value that JSON would lose', () => check(cells({ duration: NaN })), /duration.*finite number/s],
  ['an option that needs a folder', () => session.run(cells(), { force: true }), /Give "out" too/],
  [
    'points of unequal lengths',
    () => session.evaluate(cells(), { [DRIVE]: [1, 2], temperature: [6] }),
    /Give each point one/,
  ],
  ['a point that is no number', () => session.evaluate(cells(), { [DRIVE]: Float64Array.of(1, NaN) }), /finite number/],
  ['a table', async () => (await session.run(cells(), quiet)).table('spike'), /no table "spike".*spikes/],
  ['a folder', () => session.openResults(scratchPath()), /no such folder/],
])('a mistake in %s is an InputError that names it', async (_, call, message) => {
  const error = await call().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});

test('bad input leaves no folder', async () => {
  const out = scratchPath();
  await expect(session.run(cells({ duration: -1 }), { out })).rejects.toThrow(InputError);
  expect(existsSync(out)).toBe(false);
});

test('estimate counts the work, and devices begin with the CPU', async () => {
  expect(await session.estimate(SWEEP)).toMatchObject({ points: 3, steps: [2000, 2000], work: 3 * 2 * 2000 });
  expect((await session.devices()).map(({ id }) => id).slice(0, 2)).toEqual(['cpu', 'gpu0']);
});

test('a live run takes steps and edits', async () => {
  let frame;
  const live = await session.live(cells(), { device: 'cpu', playing: false, onFrame: (next) => void (frame = next) });
  live.step(100);
  await expect.poll(() => frame?.step).toBe(100);
  await live.set({ [DRIVE]: 0 });
  await expect.poll(() => frame.edits).toBe(live.edits);
  expect(frame.step).toBe(100);
  await expect(live.set({ [DRIVE]: '1 mV' })).rejects.toThrow(InputError);
  live.stop();
});
