import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Session } from '../../src/api';
import { loadExperiment } from '../../src/core/models';
import { neuronModel } from '../../src/core/neuron/model';
import { estimateJob } from '../../src/engine/schedule/choice/job';
import { chooseDevices } from '../../src/engine/schedule/choice/request';
import { Costs } from '../../src/engine/schedule/estimate/costs';
import { stopClock } from '../support/faults';
import { cells } from '../support/experiments';
import { ROOT, scratchPath } from '../support/scratch';

vi.mock('node:os', async (original) => ({ ...(await original()), hostname: vi.fn(() => 'login') }));

const { calibration } = neuronModel;
const cpu = { id: 'cpu', kind: 'cpu', name: 'Processor' };
const card = { id: 'gpu0', kind: 'gpu', name: 'Card' };
const emulated = { id: 'gpu1', kind: 'gpu', name: 'Emulator', software: true };

const work = (size, steps, more = {}) =>
  loadExperiment(JSON.stringify(cells({ size, steps, record: { spikes: false }, ...more })));

// Opening a device then takes no time, so that its start-up is what it reports.
stopClock();

let cache;
beforeEach(() => void vi.stubEnv('SPIKEWAVE_CACHE', (cache = scratchPath('cache'))));
afterEach(() => void vi.unstubAllEnvs());

/**
 * An engine whose devices only answer measurements. A step takes at least 0.1 µs on the CPU and 1 µs on a GPU, and
 * `nodeStep` for each node: by default 10 ns on the CPU, and 0.01 ns on a GPU. A GPU takes 1 s to start.
 */
function machine({ gpus = [card, emulated], nodeStep = {}, broken = false, ...more } = {}) {
  const measured = new Set();
  const measure = (device) => async (experiment) => {
    const { nodes } = loadExperiment(JSON.stringify(experiment)).launchGroups[0].resources;
    const isCpu = device.kind === 'cpu';
    // The few nodes of the first measurement show the least step.
    const perNode = nodes < 1000 ? 0 : (nodeStep[device.id] ?? (isCpu ? 1e-8 : 1e-11));
    measured.add(device.id);
    return { setupSeconds: isCpu ? 0 : 1, stepsPerSecond: 1 / Math.max(isCpu ? 1e-7 : 1e-6, nodes * perNode) };
  };
  const devices = {
    cpu,
    threads: 2,
    unreachable: [],
    gpus: vi.fn(async () => gpus),
    isOpen: () => false,
    open: vi.fn(async (device) => {
      if (broken && device.kind === 'gpu') throw new Error('the driver is gone');
      return { api: { measure: measure(device) } };
    }),
    ...more,
  };
  return { devices, costs: new Costs(devices), measured };
}

/** The same, with the costs of its CPU and cards in the cache. */
async function measuredMachine(options) {
  const engine = machine(options);
  await Promise.all([engine.costs.measure(cpu, calibration), engine.costs.gpus(calibration)]);
  return engine;
}

const auto = (engine, job, use) => chooseDevices(engine, 'auto', job, use);
const sweep = work(1e4, 1e4, { sweep: { seed: { from: 1, to: 40, count: 40 } } });

describe('auto', () => {
  test('knows that a small grid cannot use many threads', async () => {
    const grid = { points: [128, 128], spacing: 1 };
    const job = loadExperiment(
      JSON.stringify({ model: 'wave', order: 2, grid, medium: 'air', boundaries: 'soft', steps: 2000 }),
    );
    const chosen = async (threads) => (await auto(machine({ threads }), job)).devices;
    // At the cost measured on all threads this takes 0.33 s, against the GPU's 1 s.
    expect([await chosen(1), await chosen(16)]).toEqual([[cpu], [card]]);
  });

  test.each([
    ['the GPU for many cells', work(1e6, 1e4), card, 'about 1.1 s (1 s to start), against 1.7 min on the CPU'],
    [
      'the GPU for a wide sweep',
      work(1, 1e5, { sweep: { seed: { from: 1, to: 1e4, count: 1e4 } } }),
      card,
      '10 s on the CPU',
    ],
    ['the CPU for one cell, however long', work(1, 1e8), cpu, 'about 10 s, against 1.7 min (1 s to start) on Card'],
    ['the CPU when start-up decides', work(1e4, 5e3), cpu, 'about 500 ms, against 1 s'],
    ['the CPU for f64', work(1e6, 1e4, { precision: 'f64' }), cpu, 'f64'],
  ])('takes %s, and says why', async (_, job, device, reason) => {
    expect(await auto(machine(), job)).toEqual({ devices: [device], reason: expect.stringContaining(reason) });
  });

  test('leaves start-up out for a live run, and for a GPU that is open', async () => {
    expect((await auto(machine(), work(1e4, 5e3), 'live')).devices).toEqual([card]);
    expect((await auto(machine({ isOpen: () => true }), work(1e4, 5e3))).devices).toEqual([card]);
  });

  test('does not look for a GPU for a run that is over before one could start', async () => {
    const engine = machine();
    expect((await auto(engine, work(10, 1000))).devices).toEqual([cpu]);
    expect(engine.devices.gpus).not.toHaveBeenCalled();
  });

  const second = { ...card, id: 'gpu1' };
  test.each([
    ['a GPU and the CPU that are about as fast', [1e-8], [card, cpu], 'together they need about 21 s'],
    ['two cards, without a far slower CPU', [4e-10, 4e-10], [card, second], 'Card alone'],
    ['one card where another adds little', [2e-10, 1e-8], [card], 'save too little'],
    ['one card where two would save a moment', [1e-11, 1e-11], [card], 'save too little'],
  ])('takes for a sweep %s, and says why', async (_, [gpu0, gpu1], devices, reason) => {
    const engine = machine({ gpus: gpu1 ? [card, second] : [card], nodeStep: { gpu0, gpu1 } });
    expect(await auto(engine, sweep)).toEqual({ devices, reason: expect.stringContaining(reason) });
  });

  test('falls back on the CPU, and forgets its costs, when the GPU no longer opens', async () => {
    await measuredMachine();
    const choice = await auto(machine({ broken: true }), work(1e6, 1e4));
    expect(choice).toEqual({ devices: [cpu], reason: expect.stringContaining('the driver is gone') });
    expect(machine().costs.knowsGpus(calibration)).toBe(false);
  });
});

describe('an estimate', () => {
  test.each([
    ['auto', 'one point', work(1e6, 1e4), ['gpu0'], 1 + 1e4 * 1e-5],
    ['cpu', 'one point', work(1e6, 1e4), ['cpu'], 1e4 * 1e-2],
    ['gpu1', 'a sweep', sweep, ['gpu1'], 1 + 40 * 1e4 * 1e-4],
    // The GPU starts a second late, so the last of 40 points of 1 s each ends at 21 s.
    ['gpu1,cpu', 'a sweep', sweep, ['gpu1', 'cpu'], 21],
    ['gpu1,cpu', 'one shared point', work(1e6, 1e4), ['gpu1', 'cpu'], 1 + 50],
  ])('on %s for %s gives the devices and their time', async (request, _, job, ids, seconds) => {
    const estimate = await estimateJob(machine({ nodeStep: { gpu1: 1e-8 } }), request, job);
    expect(estimate.devices.map(({ id }) => id)).toEqual(ids);
    expect(estimate.seconds).toBeCloseTo(seconds, 1);
  });

  test('adds the time for the spikes that are kept', async () => {
    // A million cells fire 40 million times in a second, and each spike takes 70 ns.
    const estimate = await estimateJob(machine(), 'auto', work(1e6, 1e5, { record: {} }));
    expect(estimate.seconds).toBeCloseTo(1 + 1e5 * 1e-5 + 2.8, 1);
  });

  test('opens no device whose cost is known', async () => {
    await measuredMachine();
    const engine = machine();
    expect((await estimateJob(engine, 'auto', work(1e6, 1e4))).devices).toEqual([card]);
    expect(engine.devices.open).not.toHaveBeenCalled();
  });

  test('of a session grows with the length of the run', async () => {
    const session = new Session({ root: ROOT, threads: 1 });
    onTestFinished(() => session.close());
    const short = await session.estimate(cells({ steps: 1e4 }), { device: 'cpu' });
    const long = await session.estimate(cells({ steps: 1e6 }), { device: 'cpu' });
    expect(long).toMatchObject({ devices: [{ id: 'cpu' }], deviceReason: 'as asked' });
    expect(long.seconds / short.seconds).toBeCloseTo(100);
    await expect(session.estimate(cells(), { device: 'cpu,auto' })).rejects.toThrow('stands alone');
  });
});

describe('a request by name', () => {
  const sweep = { seed: [1, 2, 3] };
  const choose = (request, more) => chooseDevices(machine(), request, work(1, 1, more));

  test.each([
    ['gpu', { sweep }, [card]],
    ['gpu1, cpu,cpu', { sweep }, [emulated, cpu, cpu]],
    ['all', { sweep }, [card, cpu]],
    ['all', {}, [card]],
    ['gpu', { precision: 'f64' }, [cpu]],
    ['cpu,gpu,cpu', { sweep, precision: 'f64' }, [cpu, cpu]],
    ['cpu,cpu,cpu,cpu', { sweep }, [cpu, cpu, cpu]],
  ])('%s, with %j', async (request, more, devices) => {
    expect((await choose(request, more)).devices).toEqual(devices);
  });

  test.each([
    ['cpu', 1e5, [undefined]],
    ['cpu,cpu,cpu', 1e5, [6, 5, 5]],
    ['gpu,cpu,cpu', 1e5, [undefined, 7, 7]],
    // So few cells are faster on the CPU, which then keeps every core.
    ['all', 1, [undefined, undefined]],
  ])('%s shares 16 cores for points of %d cells', async (request, size, threads) => {
    const engine = machine({ threads: 16, sharesCores: true, cpuOn: () => cpu });
    const choice = await chooseDevices(engine, request, work(size, 1, { sweep }));
    expect(choice.devices.map((device) => device.threads)).toEqual(threads);
  });

  test('says why a card of the same name as another cannot be had', async () => {
    const engine = machine({ unreachable: [{ ...card, id: 'gpu2' }] });
    const ask = (request) => chooseDevices(engine, request, work(1, 1, { sweep }));
    await expect(ask('gpu0,gpu2')).rejects.toThrow('gpu2 cannot be used: another adapter answers to the name "Card"');
    expect(await ask('all')).toEqual({ devices: [card, cpu], reason: expect.stringContaining('gpu2 is left out') });
  });

  test('all does not wait for a listing of GPUs where the CPU would do most', async () => {
    await measuredMachine();
    const engine = machine();
    expect((await chooseDevices(engine, 'all', work(1, 1e8, { sweep }))).devices).toEqual([card, cpu]);
    expect(engine.devices.gpus).not.toHaveBeenCalled();
  });

  test('suggests the nearest id', async () => {
    await expect(choose('cpuu')).rejects.toThrow('--device: There is no device "cpuu". Did you mean "cpu"?');
  });
});

describe('costs', () => {
  /** The ids of the devices that a newly started program has to measure. */
  const measuredAtStart = async () => [...(await measuredMachine()).measured];

  test('come from a small and a large run, on hardware only', async () => {
    const { costs } = await measuredMachine();
    const onCpu = costs.known({ device: cpu, threads: 2 }, calibration);
    expect(onCpu).toMatchObject({ step: expect.closeTo(1e-7, 15), nodeStep: expect.closeTo(1e-8, 15) });
    expect(costs.knownGpus(calibration)).toMatchObject([
      { device: card, startup: 1, nodeStep: expect.closeTo(1e-11, 18) },
    ]);
  });

  test("of an instance are those of its threads, and a software adapter's are measured when asked for", async () => {
    const { costs } = machine();
    expect(costs.known({ device: cpu, threads: 1 }, calibration)).toBeUndefined();
    for (const device of [cpu, card, emulated]) await costs.measure(device, calibration);
    expect(costs.known({ device: cpu, threads: 1 }, calibration).nodeStep).toBeCloseTo(2e-8, 15);
    for (const device of [card, emulated]) expect(costs.known({ device }, calibration)).toMatchObject({ device });
    expect(costs.knownGpus(calibration)).toMatchObject([{ device: card }]);
  });

  test('leave out a GPU that fails', async () => {
    expect(await machine({ broken: true }).costs.gpus(calibration)).toEqual([]);
  });

  test('are measured once for a machine', async () => {
    expect(await measuredAtStart()).toEqual(['cpu', 'gpu0']);
    expect(await measuredAtStart()).toEqual([]);
  });

  function aWeekLater() {
    const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 8 * 24 * 3600 * 1000);
    onTestFinished(() => now.mockRestore());
  }

  test.each([
    ['when forgotten', () => machine().costs.forget()],
    ['after a week', aWeekLater],
    ['for another driver', () => vi.stubEnv('VK_DRIVER_FILES', 'other.json')],
    ['on another machine with the same home folder', () => hostname.mockReturnValueOnce('node7')],
    ['for other cards of a node', () => ['SLURM_JOB_ID', 'SLURM_JOB_GPUS'].forEach((name) => vi.stubEnv(name, '2'))],
    ['when the file is damaged', () => writeFileSync(join(cache, 'costs.json'), '{"cut')],
  ])('are measured again %s', async (_, change) => {
    await measuredAtStart();
    await change();
    expect(await measuredAtStart()).toEqual(['cpu', 'gpu0']);
  });

  test.each([
    ['none was listed', { gpus: [] }],
    ['it was out of order', { broken: true }],
  ])('of a GPU are measured once it is there, though before %s', async (_, before) => {
    const without = machine(before);
    without.devices.gpus.mockImplementation(async () => (vi.advanceTimersByTime(500), before.gpus ?? [card]));
    const choose = async (engine, job) => (await auto(engine, job)).devices;
    expect(await choose(without, work(1e6, 1e4))).toEqual([cpu]);
    // A search of 0.5 s is not repeated for a run of 2 s, but it is for one of 100 s.
    expect(await choose(machine(), work(1e6, 200))).toEqual([cpu]);
    expect(await choose(machine(), work(1e6, 1e4))).toEqual([card]);
    expect(await choose(machine(), work(1e6, 200))).toEqual([card]);
  });

  test('do without a cache that cannot be written', async () => {
    mkdirSync(join(cache, 'costs.json'), { recursive: true });
    expect([await measuredAtStart(), await measuredAtStart()].flat()).toEqual(['cpu', 'gpu0', 'cpu', 'gpu0']);
  });
});
