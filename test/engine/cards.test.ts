/** Which card is opened, and how it is timed, on machines that are imposed on this one. */
import { describe, expect, test } from 'vitest';
import { standardCells } from '../../src/core/neuron/model';
import { allotted } from '../../src/engine/schedule/devices/slurm-cards';
import { devicesNamed } from '../../src/engine/schedule/choice/request';
import { GPU, openEngine } from '../support/engine';
import { imposedGpu, imposeEnv } from '../support/imposed';
import { POSIX } from '../support/platform';

function machine(options, env = {}) {
  imposeEnv({ ...imposedGpu(options).env, ...env });
  return openEngine();
}

const named = (...names) => ({ cards: names.map((name) => ({ name })) });
const namesOn = async ({ devices }) => (await devices.gpus()).map(({ name }) => name);

test("a laptop's own card comes before its integrated one, whatever their names", async () => {
  const cards = [{ name: 'Intel(R) Arc(TM) Graphics', integrated: true }, { name: 'AMD Radeon 8050X' }];
  expect(await namesOn(machine({ cards }))).toEqual(['AMD Radeon 8050X', 'Intel(R) Arc(TM) Graphics']);
});

test.runIf(POSIX).each(['SIGUSR1', 'SIGUSR2', 'SIGHUP', 'SIGTERM'])(
  "a GPU's process leaves %s to the engine",
  async (signal) => {
    const { devices } = machine();
    const { api, pid } = await devices.open((await devices.gpus())[0]);
    process.kill(pid, signal);
    expect(await api.availableBytes(0)).toBe(0);
  },
);

test('every batch is timed where an empty pass is stamped 0, as by Metal', async () => {
  const experiment = { ...standardCells(20_000), steps: 300, record: { spikes: true } };
  const [{ timestamps, counts, spans }] = (await GPU.run(experiment, { engine: machine({ zeroStamps: true }) })).profile
    .devices;
  expect(timestamps).toBe(true);
  // A span is three numbers, and each batch gives at least one.
  expect(spans.compute.length / 3).toBeGreaterThanOrEqual(counts.batches);
});

describe('a Slurm task', () => {
  const inJob = (env) => ({ SLURM_JOB_ID: '41', ...env });

  test('has only the cards that it was given', async () => {
    const engine = machine(named('A', 'B', 'C'), inJob({ CUDA_VISIBLE_DEVICES: '2', SLURM_JOB_GPUS: '2' }));
    expect(await namesOn(engine)).toEqual(['C']);
  });

  test("is refused a card that cannot be told from another task's", async () => {
    const { devices } = machine(named('A', 'A'), inJob({ CUDA_VISIBLE_DEVICES: '1' }));
    await expect(devicesNamed(devices, 'gpu')).rejects.toThrow('A cannot be used: another adapter answers');
  });

  test.each([
    ['its card of four', 4, inJob({ CUDA_VISIBLE_DEVICES: '2', SLURM_JOB_GPUS: '2' }), [2]],
    ['the one card that a cgroup shows', 1, inJob({ CUDA_VISIBLE_DEVICES: '0', SLURM_JOB_GPUS: '3' }), [0]],
    ['a card that is named by its UUID', 4, inJob({ CUDA_VISIBLE_DEVICES: 'GPU-1f', SLURM_JOB_GPUS: '3' }), [3]],
    ['such a card in a cgroup', 1, inJob({ CUDA_VISIBLE_DEVICES: 'GPU-1f', SLURM_JOB_GPUS: '3' }), [0]],
    ["AMD's cards", 4, inJob({ ROCR_VISIBLE_DEVICES: '1,3' }), [1, 3]],
    ["another of its step's cards first", 3, inJob({ CUDA_VISIBLE_DEVICES: '0,1,2', SLURM_LOCALID: '1' }), [1, 2, 0]],
    ['a card by its number, if Slurm gives none', 2, inJob({ SLURM_ARRAY_TASK_ID: '5' }), [1, 0]],
    ['all cards outside a job', 2, { SLURM_JOB_ID: '', CUDA_VISIBLE_DEVICES: '1' }, [0, 1]],
  ])('takes %s', (_, count, env, expected) => {
    imposeEnv({ CUDA_VISIBLE_DEVICES: '', ...env });
    const adapters = Array.from({ length: count }, () => ({ backend: 'vulkan', name: 'A', software: false }));
    const { cards } = allotted(adapters, { cards: adapters.map((adapter) => ({ adapter })), unreachable: [] });
    expect(cards.map(({ adapter }) => adapters.indexOf(adapter))).toEqual(expected);
  });
});
