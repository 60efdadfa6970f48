import { mkdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { loadExperiment } from '../../src/core/models';
import { neuronModel } from '../../src/core/neuron/model';
import { chooseDevices } from '../../src/engine/schedule/choice/request';
import { Costs } from '../../src/engine/schedule/estimate/costs';
import { chooseFastest } from '../../src/engine/schedule/choice/fastest';
import { cells } from '../support/experiments';
import { scratchPath } from '../support/scratch';

vi.mock('node:os', async (original) => ({ ...(await original()), hostname: vi.fn(() => 'login') }));

const { calibration } = neuronModel;
const cpu = { id: 'cpu', kind: 'cpu', name: 'Processor' };
const card = { id: 'gpu0', kind: 'gpu', name: 'Card' };
const emulated = { id: 'gpu1', kind: 'gpu', name: 'Emulator', software: true };

const work = (size, steps, more = {}) => loadExperiment(JSON.stringify(cells({ size, steps, ...more })));

/** Devices whose step takes 1 µs, or 10 ns a cell on the CPU and 0.01 ns on a GPU if that is longer. */
function stubDevices({ gpus = [card, emulated], open = false, broken = false } = {}) {
  const measured = [];
  return {
    cpu,
    threads: 2,
    measured,
    unreachable: [],
    gpus: async () => gpus,
    isOpen: () => open,
    async open(device) {
      if (broken && device.kind === 'gpu') throw new Error('the driver is gone');
      const measure = async ({ populations }) => {
        measured.push(device.id);
        const seconds = Math.max(1e-6, populations.cells.size * (device === cpu ? 1e-8 : 1e-11));
        return { setupSeconds: 0.5, stepsPerSecond: 1 / seconds };
      };
      return { api: { measure } };
    },
  };
}

function stubCosts({ gpus = [{ device: card, startup: 1, step: 1e-6, nodeStep: 1e-11 }], knowsGpus = true } = {}) {
  return {
    knowsGpus: () => knowsGpus,
    knownGpus: () => undefined,
    known: () => undefined,
    cpu: async () => ({ device: cpu, startup: 0, step: 1e-7, nodeStep: 1e-8 }),
    gpus: vi.fn(async () => gpus),
    forget: vi.fn(),
  };
}

describe('auto', () => {
  test('knows that a small grid cannot use many threads', async () => {
    const grid = { points: [128, 128], spacing: 1 };
    const job = loadExperiment(
      JSON.stringify({ model: 'wave', order: 2, grid, medium: 'air', boundaries: 'soft', steps: 2000 }),
    );
    const chosen = async (threads) =>
      (await chooseFastest({ ...stubDevices(), threads }, stubCosts(), job, false)).devices;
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
    const choice = await chooseFastest(stubDevices(), stubCosts(), job, false);
    expect(choice).toEqual({ devices: [device], reason: expect.stringContaining(reason) });
  });

  test('leaves start-up out for a live run, and for a GPU that is open', async () => {
    expect((await chooseFastest(stubDevices(), stubCosts(), work(1e4, 5e3), true)).devices).toEqual([card]);
    expect((await chooseFastest(stubDevices({ open: true }), stubCosts(), work(1e4, 5e3), false)).devices).toEqual([
      card,
    ]);
  });

  test('does not look for a GPU for a run that is over before one could start', async () => {
    const costs = stubCosts({ knowsGpus: false });
    expect((await chooseFastest(stubDevices(), costs, work(10, 1000), false)).devices).toEqual([cpu]);
    expect(costs.gpus).not.toHaveBeenCalled();
  });

  describe('for a sweep', () => {
    const sweep = work(1e4, 1e4, { sweep: { seed: { from: 1, to: 40, count: 40 } } });
    const costOf = (device, nodeStep) => ({ device, startup: 1, step: 1e-6, nodeStep });
    const twin = { ...card, id: 'gpu1' };
    const choose = (...gpus) => chooseFastest(stubDevices(), stubCosts({ gpus }), sweep, false);

    test.each([
      ['a GPU and the CPU that are about as fast', [costOf(card, 1e-8)], [card, cpu], 'together they need about 21 s'],
      ['two cards, without a far slower CPU', [costOf(card, 4e-10), costOf(twin, 4e-10)], [card, twin], 'Card alone'],
      ['one card where another adds little', [costOf(card, 2e-10), costOf(twin, 1e-8)], [card], 'save too little'],
      ['one card where two would save a moment', [costOf(card, 1e-11), costOf(twin, 1e-11)], [card], 'save too little'],
    ])('takes %s, and says why', async (_, gpus, devices, reason) => {
      expect(await choose(...gpus)).toEqual({ devices, reason: expect.stringContaining(reason) });
    });
  });

  test('falls back on the CPU, and forgets its costs, when the GPU no longer opens', async () => {
    const costs = stubCosts();
    const choice = await chooseFastest(stubDevices({ broken: true }), costs, work(1e6, 1e4), false);
    expect(choice).toEqual({ devices: [cpu], reason: expect.stringContaining('the driver is gone') });
    expect(costs.forget).toHaveBeenCalled();
  });
});

describe('a request by name', () => {
  const sweep = { seed: [1, 2, 3] };
  const choose = (request, more) => chooseDevices(stubDevices(), stubCosts(), request, work(1, 1, more));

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
    const devices = { ...stubDevices(), threads: 16, sharesCores: true, cpuOn: () => cpu };
    const choice = await chooseDevices(devices, stubCosts(), request, work(size, 1, { sweep }));
    expect(choice.devices.map((device) => device.threads)).toEqual(threads);
  });

  test('says why a card of the same name as another cannot be had', async () => {
    const devices = { ...stubDevices(), unreachable: [{ ...card, id: 'gpu2' }] };
    const ask = (request) => chooseDevices(devices, stubCosts(), request, work(1, 1, { sweep }));
    await expect(ask('gpu0,gpu2')).rejects.toThrow('gpu2 cannot be used: another adapter answers to the name "Card"');
    expect(await ask('all')).toEqual({ devices: [card, cpu], reason: expect.stringContaining('gpu2 is left out') });
  });

  test('all does not wait for a listing of GPUs where the CPU would do most', async () => {
    const devices = { ...stubDevices(), gpus: () => new Promise(() => undefined) };
    const costs = stubCosts();
    const [onCpu, onGpus] = [await costs.cpu(), await costs.gpus()];
    Object.assign(costs, { known: ({ device }) => (device === cpu ? onCpu : onGpus[0]), knownGpus: () => onGpus });
    expect((await chooseDevices(devices, costs, 'all', work(1, 1e8, { sweep }))).devices).toEqual([card, cpu]);
  });

  test('suggests the nearest id', async () => {
    await expect(choose('cpuu')).rejects.toThrow('--device: There is no device "cpuu". Did you mean "cpu"?');
  });
});

describe('costs', () => {
  let cache;
  beforeEach(() => {
    vi.stubEnv('SPIKEWAVE_CACHE', (cache = scratchPath('cache')));
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    vi.useRealTimers();
  });

  /** The ids of the devices that a newly started program has to measure. */
  async function measuredAtStart(devices = stubDevices()) {
    const costs = new Costs(devices);
    await Promise.all([costs.cpu(calibration), costs.gpus(calibration), costs.cpu(calibration)]);
    return [...new Set(devices.measured)];
  }

  test('come from a small and a large run, on hardware only', async () => {
    const costs = new Costs(stubDevices());
    const [onCpu, onGpus] = [await costs.cpu(calibration), await costs.gpus(calibration)];
    expect(onCpu).toMatchObject({ step: expect.closeTo(1e-6, 15), nodeStep: expect.closeTo(1e-8, 15) });
    expect(onGpus).toMatchObject([{ device: card, nodeStep: expect.closeTo(1e-11, 18) }]);
    expect(onGpus[0].startup).toBeGreaterThanOrEqual(0.5);
  });

  test("of a instance are those of its threads, and a software adapter's are measured when asked for", async () => {
    const costs = new Costs(stubDevices());
    expect(costs.known({ device: cpu, threads: 1 }, calibration)).toBeUndefined();
    expect((await costs.of({ device: cpu, threads: 1 }, calibration)).nodeStep).toBeCloseTo(2e-8, 15);
    for (const device of [card, emulated]) expect(await costs.of({ device }, calibration)).toMatchObject({ device });
    expect(costs.knownGpus(calibration)).toMatchObject([{ device: card }]);
  });

  test('leave out a GPU that fails', async () => {
    expect(await new Costs(stubDevices({ broken: true })).gpus(calibration)).toEqual([]);
  });

  test('are measured once for a machine', async () => {
    expect(await measuredAtStart()).toEqual(['cpu', 'gpu0']);
    expect(await measuredAtStart()).toEqual([]);
  });

  test.each([
    ['when forgotten', () => new Costs(stubDevices()).forget()],
    ['after a week', () => vi.setSystemTime(Date.now() + 8 * 24 * 3600 * 1000)],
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
    vi.useFakeTimers({ toFake: ['performance'] });
    const without = stubDevices(before);
    const { gpus } = without;
    without.gpus = () => (vi.advanceTimersByTime(500), gpus());
    const choose = async (devices, job, live = false) =>
      (await chooseFastest(devices, new Costs(devices), job, live)).devices;
    expect(await choose(without, work(1e6, 1e4))).toEqual([cpu]);
    // A search of 0.5 s is not repeated for a run of 2 s, but it is for one of 100 s.
    expect(await choose(stubDevices(), work(1e6, 200))).toEqual([cpu]);
    expect(await choose(stubDevices(), work(1e6, 1e4))).toEqual([card]);
    expect(await choose(stubDevices(), work(1e6, 200))).toEqual([card]);
  });

  test('do without a cache that cannot be written', async () => {
    mkdirSync(join(cache, 'costs.json'), { recursive: true });
    expect([await measuredAtStart(), await measuredAtStart()].flat()).toEqual(['cpu', 'gpu0', 'cpu', 'gpu0']);
  });
});
