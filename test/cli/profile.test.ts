import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { standardCells } from '../../src/core/neuron/model';
import { fileOf, spikewave } from '../support/cli';
import { scratchPath } from '../support/scratch';
import { busySeconds, readTrace } from '../support/trace';

const read = (...path) => readFileSync(join(...path), 'utf8');

async function succeed(args, env) {
  const { status, stdout, stderr } = await spikewave(args, env);
  expect(status, stderr).toBe(0);
  return stdout;
}

test('run --profile explains a run, measures peaks once, and changes no result', async () => {
  const cache = scratchPath('cache');
  const file = fileOf({ ...standardCells(500), steps: 2000, record: { spikes: true } });
  const [plain, out] = [scratchPath(), scratchPath()];
  const run = (...args) => succeed(['run', file, '--device', 'cpu', '--force', ...args], { SPIKEWAVE_CACHE: cache });

  expect(await run('--out', plain)).toBe('');
  expect(existsSync(join(cache, 'peaks.json'))).toBe(false);

  mkdirSync(cache, { recursive: true });
  writeFileSync(join(cache, 'peaks.json'), '{"cut short');
  const said = await run('--out', out, '--profile');
  for (const name of ['summary.csv', 'spikes.csv']) expect(read(out, name)).toBe(read(plain, name));
  const { seconds, devices } = JSON.parse(read(out, 'profile.json'));
  const [{ name, verdict, limit, shares, flops, flopsPerSecond, peaks, ofPeak }] = devices;
  expect(verdict).toContain(`limit is ${limit}`);
  expect(said).toContain(verdict);
  expect(shares.write).toBeGreaterThan(0);
  expect(said).toMatch(/compute +\|[ ▁-█]*[▁-█][ ▁-█]*\|/);
  expect(said).toMatch(/GB\/s while computing, <?\d+% of the peak of [\d.,]+ GB\/s/);
  expect(flopsPerSecond * shares.compute * seconds).toBeCloseTo(flops, 0);
  expect(ofPeak.arithmetic).toBe(flopsPerSecond / peaks.flopsPerSecond);
  expect(busySeconds(readTrace(read(out, 'trace.json'))[`cpu: ${name}`].compute)).toBeCloseTo(
    shares.compute * seconds,
    3,
  );

  await run('--out', out, '--profile');
  expect(JSON.parse(read(out, 'profile.json')).devices[0].peaks).toEqual(peaks);
  // A profile of other results must not stay behind.
  await run('--out', out);
  expect(existsSync(join(out, 'trace.json'))).toBe(false);
});

test('run --profile measures the peaks of a GPU, and shows each device of a sweep', async () => {
  const sweep = [{ temperature: [6, 8, 10, 12] }];
  const [file, out] = [fileOf({ ...standardCells(2000), steps: 500, sweep }), scratchPath()];
  await succeed(['run', file, '--device', 'gpu,gpu', '--profile', '--out', out]);
  const { devices } = JSON.parse(read(out, 'profile.json'));
  const inTimings = read(out, 'timings.csv').match(/gpu0[:\d]*/g);
  expect(devices.map(({ id }) => id).sort()).toEqual([...new Set(inTimings)].sort());
  expect(Object.keys(readTrace(read(out, 'trace.json')))).toEqual(devices.map(({ id, name }) => `${id}: ${name}`));
  for (const { peaks } of devices) expect(Object.values(peaks).map(Math.sign)).toEqual([1, 1, 1, 1]);
});

test('bench --sizes compares devices, as a table and as CSV', async () => {
  const out = scratchPath('sizes.csv');
  const said = await succeed(['bench', '--sizes', 'cells', '--device', 'cpu,gpu', '--seconds', '0.005', '--out', out]);
  expect(said).toMatch(/^cells +cpu +gpu0\n4 +[\d.]+ [nµm]s +[\d.]+ [nµm]s$/m);
  expect(said).toMatch(/^gpu0 (overtakes|is faster than|is still behind) the CPU/m);
  const [header, ...rows] = read(out).trim().split('\n');
  expect(header).toBe('problem,device,size,step_s,setup_s');
  expect(rows.slice(0, 2).map((row) => row.split(',').slice(0, 3).join())).toEqual(['cells,cpu,4', 'cells,gpu0,4']);
  expect(rows.every((row) => Number(row.split(',')[3]) > 0)).toBe(true);
});

test.each([
  [['bench', '--sizes', 'cubes'], 'cells, line, plane, volume'],
  [['bench', '--out', 'sizes.csv'], '--sizes'],
])('%s is refused', async (args, words) => {
  expect(await spikewave(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});
