import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newTeamFolder } from '../../src/engine/schedule/shared-point/folder';
import { CPU, GPU, openEngine, simulate } from '../support/engine';
import { cells, probe, step } from '../support/experiments';
import { stopClock } from '../support/faults';
import { POSIX } from '../support/platform';
import { scratchPath } from '../support/scratch';
import { digestsOf, pointSource, probesAt, ricker, waves } from '../support/wave';

// A team that proves slow would be made up anew.
stopClock();

const engine = openEngine(1);
const devicesOf = (run) => run.table('timings').text('device');

const independent = {
  model: 'neuron',
  duration: 12,
  sampleInterval: 0.5,
  populations: {
    lone: { size: 1, cell: 'squid' },
    cells: { size: 37, cell: { preset: 'squid', v0: { from: -70, to: -60 } } },
    axons: {
      size: 3,
      cell: { preset: 'squid', morphology: { kind: 'cable', length: 300, diameter: 1, compartments: 9 } },
    },
  },
  stimuli: {
    drive: step({ from: 5, to: 20 }),
    hiss: { kind: 'noise', target: 'cells', mean: 0, sd: 3, tau: 1 },
    poke: { kind: 'step', target: 'axons', at: 0, amplitude: { from: '0.1 nA', to: '0.3 nA' } },
  },
  probes: {
    first: probe('v', 0),
    last: probe('na.m', 36),
    all: probe('v', 'all'),
    end: { ...probe('v', 2, 'axons'), at: 1 },
  },
  changes: [{ step: 500, set: { temperature: 12 } }],
  record: { timing: true, shape: true },
};

test.each([
  { ...CPU, devices: 'cpu,cpu,cpu', label: 'cpu+cpu:2+cpu:3' },
  { ...GPU, devices: 'gpu,gpu', label: 'gpu0+gpu0:2' },
])('independent cells on $devices give the bytes of one device', async ({ device, devices, label }) => {
  const whole = await simulate(independent, { engine, device });
  const shared = await simulate(independent, { engine, device: devices });
  expect(devicesOf(shared)).toEqual([label]);
  expect(whole.table('spikes').numbers('time_ms').length).toBeGreaterThan(37);
  expect(digestsOf(shared.folder)).toEqual(digestsOf(whole.folder));
});

test('a cell that diverges on the second device stops the point, and is named', async () => {
  const experiment = cells({ size: 8, drive: step(1e7, { cells: [6], start: 1 }), probes: { v: probe('v') } });
  const [whole, shared] = [
    await simulate(experiment, { engine }),
    await simulate(experiment, { engine, device: 'cpu,cpu' }),
  ];
  expect(shared.failures[0].cause).toMatch(/cell 6 in cells/);
  expect(digestsOf(shared.folder)).toEqual(digestsOf(whole.folder));
});

test.each([
  [cells(), /too few cells/],
  [
    cells({
      size: 4,
      projections: {
        all: { from: 'cells', to: 'cells', connect: { kind: 'all' }, synapse: { kind: 'gap' }, weight: 1 },
      },
    }),
    /cells are connected/,
  ],
])('what cannot be split runs on one device, with the reason', async (experiment, reason) => {
  const run = await simulate(experiment, { engine, device: 'cpu,cpu' });
  expect(devicesOf(run)).toEqual(['cpu']);
  expect(run.record().deviceReason).toMatch(reason);
});

test("a new team removes the folder of one whose process has ended, and no other's", () => {
  const temporary = scratchPath();
  mkdirSync(temporary);
  const living = newTeamFolder(temporary);
  const abroad = living.replace(/\w+(\.\w+\.\w+)$/, 'abroad$1');
  for (const folder of [abroad, living.replace(/\w+(\.\w+)$/, 'earlier$1')]) mkdirSync(folder);
  const kept = [living, abroad, newTeamFolder(temporary)];
  expect(readdirSync(temporary).sort()).toEqual(kept.map((folder) => basename(folder)).sort());
});

const grid = waves([48, 40], {
  order: 2,
  steps: 600,
  macrocells: [2, 1],
  sources: { shot: pointSource([9, 9], ricker(0.08)) },
  probes: probesAt([[40, 30]]),
  fields: { film: { kind: 'series', interval: 20 } },
});

/** Acts once the GPU has sent some edges. */
async function runStriking(device, strike, options = {}) {
  const own = openEngine(1);
  const connection = await own.devices.open((await own.devices.gpus())[0]);
  let [letters, team] = [0, ''];
  connection.on('groupMessage', (letter) => {
    team = letter.group;
    if (++letters === 30) strike(connection.pid);
  });
  const notices = [];
  const outcome = await simulate(grid, {
    engine: own,
    device,
    onNotice: (text) => notices.push(text),
    ...options,
  }).catch((error) => ({ error }));
  return { ...outcome, notices, team };
}

describe.concurrent('a shared run', () => {
  test.runIf(POSIX).for([
    { device: 'gpu,cpu', signal: 'SIGKILL', cause: /SIGKILL/ },
    { device: 'cpu,gpu', signal: 'SIGKILL', cause: /SIGKILL/ },
    { device: 'cpu,gpu', signal: 'SIGSTOP', cause: /did not answer/ },
  ])('on $device ends on the CPU after $signal to the GPU', async ({ device, signal, cause }, { expect }) => {
    const run = await runStriking(device, (pid) => process.kill(pid, signal));
    expect(run.notices).toEqual([expect.stringMatching(/^gpu0.*starts again on cpu\.$/)]);
    expect(run.notices[0]).toMatch(cause);
    expect(run.record().devices.map(({ id }) => id)).toEqual(['cpu']);
    expect(digestsOf(run.folder)).toEqual(digestsOf((await simulate(grid, { engine })).folder));
    await expect.poll(() => existsSync(run.team)).toBe(false);
  });

  test('can be cancelled, and leaves nothing', async ({ expect }) => {
    const cancel = new AbortController();
    const { error, team } = await runStriking('cpu,gpu', () => cancel.abort(), { signal: cancel.signal });
    expect(error).toBe(cancel.signal.reason);
    await expect.poll(() => existsSync(team)).toBe(false);
  });
});
