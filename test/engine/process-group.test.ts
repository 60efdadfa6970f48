import { mkdirSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { newGroupFolder } from '../../src/engine/schedule/pool/group-folder';
import { CPU, GPU, openEngine, simulate } from '../support/engine';
import { cells, probe, step } from '../support/experiments';
import { faultyGpu } from '../support/faults';
import { imposeEnv } from '../support/imposed';
import { POSIX } from '../support/platform';
import { scratchPath } from '../support/scratch';
import { digestsOf, pointSource, probesAt, relativeError, ricker, waves } from '../support/wave';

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

test("a new group removes the folder of one whose process has ended, and no other's", () => {
  const temporary = scratchPath();
  mkdirSync(temporary);
  const living = newGroupFolder(temporary);
  const abroad = living.replace(/\w+(\.\w+\.\w+)$/, 'abroad$1');
  for (const folder of [abroad, living.replace(/\w+(\.\w+)$/, 'earlier$1')]) mkdirSync(folder);
  const kept = [living, abroad, newGroupFolder(temporary)];
  expect(readdirSync(temporary).sort()).toEqual(kept.map((folder) => basename(folder)).sort());
});

const grid = waves([48, 40], {
  order: 2,
  steps: 200,
  macrocells: [2, 1],
  sources: { shot: pointSource([9, 9], ricker(0.08)) },
  probes: probesAt([[28, 14]]),
  fields: { film: { kind: 'series', interval: 5 } },
});

/** Gives a function that lists the message folders of this test's process groups. */
function watchGroupFolders() {
  const temporary = scratchPath();
  mkdirSync(temporary);
  imposeEnv({ TMPDIR: temporary, TEMP: temporary });
  return () => readdirSync(temporary).filter((name) => name.startsWith('spikewave-group-'));
}

describe('a process group', () => {
  const KILLED = { signal: 'SIGKILL', after: 30 };
  const STOPPED = { signal: 'SIGSTOP', after: 30 };

  async function runWithFaults(device, faults) {
    const gpu = faultyGpu();
    const groupFolders = watchGroupFolders();
    const notices = [];
    const run = await simulate(grid, {
      engine: openEngine(1),
      device,
      checkpointSeconds: 0,
      // The choice may measure the GPU, which is to go well.
      onChoice: () => gpu.plan(...faults),
      onNotice: (text) => notices.push(text),
    });
    await expect.poll(groupFolders).toEqual([]);
    return { notices, devices: devicesOf(run), run };
  }

  let reference;
  const onCpu = () => (reference ??= simulate(grid, { engine }));
  const traceOf = (run) => run.table('traces').rows.map((row) => Number(row[2]));

  test.runIf(POSIX).each([
    { device: 'gpu,cpu', fault: KILLED, cause: 'SIGKILL', label: 'gpu0+cpu' },
    { device: 'cpu,gpu', fault: STOPPED, cause: 'did not answer', label: 'cpu+gpu0' },
  ])('on $device restarts its GPU after $fault.signal, and goes on from the checkpoint', async (each) => {
    const { notices, devices, run } = await runWithFaults(each.device, [each.fault]);
    expect(notices).toEqual([
      expect.stringMatching(/^gpu0.*started again, and its work goes on from its last checkpoint/),
    ]);
    expect(notices[0]).toContain(each.cause);
    expect(devices).toEqual([each.label]);
    // The two kinds of device differ in the last digits.
    expect(relativeError(traceOf(run), traceOf(await onCpu()))).toBeLessThan(1e-4);
  });

  test.each(['gpu,cpu', 'cpu,gpu'])('on %s ends on the CPU if its GPU dies twice', async (device) => {
    const { notices, devices, run } = await runWithFaults(device, [KILLED, KILLED]);
    expect(notices).toEqual(
      [/^gpu0.*started again/, /^gpu0.*starts again on cpu\.$/].map((text) => expect.stringMatching(text)),
    );
    expect(devices).toEqual(['cpu']);
    expect(digestsOf(run.folder)).toEqual(digestsOf((await onCpu()).folder));
  });

  test('can be cancelled, and leaves nothing', async () => {
    const groupFolders = watchGroupFolders();
    const cancel = new AbortController();
    const onProgress = ({ share }) => share > 0 && groupFolders().length > 0 && cancel.abort(new Error('cancelled'));
    const run = simulate(grid, { engine, device: 'cpu,gpu', signal: cancel.signal, onProgress });
    await expect(run).rejects.toThrow('cancelled');
    await expect.poll(groupFolders).toEqual([]);
  });
});
