import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadExperiment } from '../../src/core/models';
import { standardCells } from '../../src/core/neuron/model';
import { reportOf, traceOf } from '../../src/core/profile/report';
import { standardWaves } from '../../src/core/wave/model';
import { CpuBackend } from '../../src/engine/backend/cpu/backend';
import { runLaunch } from '../../src/engine/host/launch';
import { loadCpuDrivers } from '../../src/engine/models';
import { LiveRun } from '../../src/engine/schedule/live';
import { CPU, GPU, openEngine, sharedEngine, simulate } from '../support/engine';
import { scratchPath } from '../support/scratch';
import { busySeconds, readTrace } from '../support/trace';

const CELLS = { ...standardCells(2000), steps: 1000 };
const WAVES = { ...standardWaves([128, 96]), steps: 300 };

/** Checks what holds for every run on one device. */
async function profiled(backEnd, experiment, options) {
  const before = performance.now();
  const { profile, seconds } = await backEnd.run(experiment, options);
  expect(profile.length).toBeLessThan(performance.now() - before);
  expect(profile.length).toBeGreaterThan(1000 * seconds);
  const report = reportOf(profile, {});
  const [own] = report.devices;
  const slices = readTrace(traceOf(report))[`${own.label}: ${own.device.name}`];
  const { shares } = own.figures;
  expect(Object.values(shares).reduce((a, b) => a + b)).toBeCloseTo(1, 9);
  expect(shares.compute).toBeGreaterThan(0);
  expect(busySeconds(slices.compute)).toBeCloseTo((shares.compute * profile.length) / 1000, 3);
  // The device's clock and the host's agree on the order of things.
  const end = (list) => list.at(-1).ts + list.at(-1).dur;
  expect(end(slices.compute)).toBeGreaterThan(slices.launching[0].ts);
  if (own.timestamps) expect(end(slices.compute)).toBeLessThanOrEqual(slices.recording.at(-1).ts);
  expect(end(slices['set-up'])).toBeLessThanOrEqual(slices.launching[0].ts);
  return own;
}

describe.each([CPU, GPU])('the profile on $name', (backEnd) => {
  test('of waves has 20 B and 10 operations for each point and step', async () => {
    const { counts, timestamps } = await profiled(backEnd, WAVES);
    expect(counts).toMatchObject({ bytes: 20 * 128 * 96 * 300, flops: 10 * 128 * 96 * 300, residentBytes: 0 });
    expect(timestamps).toBe(backEnd === GPU);
  });

  test('of independent cells moves their state once a batch', async () => {
    const { counts, notes } = await profiled(backEnd, CELLS);
    expect(counts.bytes).toBe(counts.residentBytes);
    expect(counts.bytes / 2000 / counts.batches).toSatisfy((bytes) => bytes >= 32 && bytes < 200);
    expect(counts.flops / 2000 / 1000).toSatisfy((flops) => Number.isInteger(flops) && flops > 50 && flops < 200);
    expect(notes.join()).toContain('almost nothing moves');
  });
});

test.each([
  { tiles: 'off', turns: 1 },
  { tiles: 'on', turns: 8 },
])("with tiles $tiles, a GPU's steps of a plane for each trip to memory are $turns", async ({ tiles, turns }) => {
  vi.stubEnv('SPIKEWAVE_TILES', tiles);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { counts } = await profiled(GPU, WAVES, { engine: openEngine() });
  expect(counts.mainMemoryBytes).toBe(counts.bytes / turns);
  expect(counts.launches).toBeGreaterThanOrEqual(300 / turns);
  expect(counts.launches < 300).toBe(turns > 1);
});

test('a short line stays in the registers of a GPU', async () => {
  const { counts } = await profiled(GPU, { ...standardWaves([500]), steps: 1000 });
  expect(counts.residentBytes).toBe(counts.bytes);
  expect(counts.bytes).toBeLessThan((20 * 500 * 1000) / 10);
});

test('without timestamps the host times a GPU, and says so', async () => {
  vi.stubEnv('SPIKEWAVE_TIMESTAMPS', 'off');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { notes } = await profiled(GPU, WAVES, { engine: openEngine() });
  expect(notes.join()).toContain('without GPU timestamps');
});

test('a launch that is cancelled shows in the next record of its job', async () => {
  const backend = new CpuBackend(1, '', await loadCpuDrivers());
  const { experiment, launchGroups } = loadExperiment(JSON.stringify(CELLS));
  const launch = (proceed) =>
    runLaunch(backend, experiment, { ...launchGroups[0], job: 0, spool: scratchPath('spool'), folder: '' }, proceed);
  expect(await launch((share) => share === 0)).toBeUndefined();
  const [{ start, spans }] = (await launch(() => true)).records;
  expect([...spans.discarded]).toEqual([start, expect.toSatisfy((end) => end <= spans.setup[0]), expect.any(Number)]);
  expect((await launch(() => true)).records[0].spans.discarded).toHaveLength(0);
});

test('a job and a live run on one device each keep their own work', async () => {
  const records = [];
  const live = new LiveRun(sharedEngine, {
    frame(frame) {
      records.push(...(frame.records ?? []));
      live.frameDrawn();
    },
    choice: () => undefined,
    failed: expect.fail,
  });
  onTestFinished(() => live.stop());
  const watch = { model: 'neuron', population: 'cells', cell: 0, span: 10 };
  const controls = { playing: true, speed: null, repeat: false, resets: 0, singleSteps: 0 };
  live.control({ experiment: standardCells(2000), device: 'cpu', watch, ...controls });
  await expect.poll(() => records.length).toBeGreaterThan(0);

  const [job] = (await simulate(WAVES)).profile.devices;
  expect(job.counts.flops).toBe(10 * 128 * 96 * 300);
  expect(job.spans.other.length).toBeGreaterThan(0);
  await expect.poll(() => records.some(({ spans }) => spans.other.length > 0)).toBe(true);
  for (const { counts } of records)
    expect(counts.bytes).toSatisfy((bytes) => bytes > 0 && bytes === counts.residentBytes);
});
