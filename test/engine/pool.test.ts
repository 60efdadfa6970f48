import { setTimeout } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { openEngine, simulate } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { delayCpu, faultyGpu, stopClock } from '../support/faults';
import { range } from '../support/numbers';
import { POSIX } from '../support/platform';
import { rowsOfPoint } from '../support/results';
import { digestsOf, pointSource, ricker, waves } from '../support/wave';

stopClock();

const POINTS = 8;
/** Each frame ends a batch and adds to a file, so a launch is cut short with its files half written. */
const sweep = waves([64, 64], {
  order: 2,
  boundaries: 'soft',
  dt: 0.4,
  steps: 60,
  sources: { shot: pointSource([45, 50], ricker(0.05)) },
  probes: { mic: { position: [50, 50] } },
  fields: { film: { kind: 'series', interval: 2 } },
  sweep: { 'sources.shot.signal.frequency': { from: 0.04, to: 0.06, count: POINTS } },
});

const references = {};
const referenceOn = (device) => (references[device] ??= simulate(sweep, { device }));

/** Every point has the very bytes that its kind of device gives when left in peace. */
async function expectRight(results) {
  expect(results.table('summary').text('status')).toEqual(Array(POINTS).fill('ok'));
  const digests = digestsOf(results.folder);
  for (const [point, label] of results.table('timings').text('device').entries()) {
    const reference = await referenceOn(label.slice(0, 3));
    const expected = digestsOf(reference.folder);
    expect(Object.keys(digests).sort()).toEqual(Object.keys(expected).sort());
    const file = Object.keys(expected).find((name) => new RegExp(`\\.0*${point}\\.npy$`).test(name));
    expect(file).toBeDefined();
    expect(digests[file]).toBe(expected[file]);
    for (const table of ['summary', 'traces'])
      expect(rowsOfPoint(results.table(table), point)).toEqual(rowsOfPoint(reference.table(table), point));
  }
}

/**
 * Runs the sweep with these faults in the GPU's processes. The CPU opens only once `cpuWaitsFor` has resolved, or it
 * would leave an emulated GPU no work. That function is given the faulty GPU, and a wait for a number of notices.
 */
async function runWithFaults(device, faults, cpuWaitsFor = (_, noticed) => noticed(faults.length)) {
  const gpu = faultyGpu();
  gpu.plan(...faults);
  const engine = openEngine(1);
  const notices = [];
  const noticed = (count) => vi.waitUntil(() => notices.length >= count, { timeout: 100_000 });
  delayCpu(engine, () => cpuWaitsFor(gpu, noticed));
  const results = await simulate(sweep, { engine, device, onNotice: (text) => notices.push(text) });
  await expectRight(results);
  return { notices, devices: results.record().devices.map(({ id }) => id) };
}

const KILLED = { signal: 'SIGKILL', after: 20 };
const STOPPED = { signal: 'SIGSTOP', after: 20 };

describe.runIf(POSIX)('a sweep is whole and right', () => {
  test('when its only GPU process is stopped', async () => {
    const { notices } = await runWithFaults('gpu', [STOPPED]);
    expect(notices).toEqual([expect.stringMatching(/^gpu0, .*: it did not answer for/)]);
  });

  test.each(['gpu', 'gpu,cpu'])('on %s when the GPU process is killed', async (device) => {
    const { notices } = await runWithFaults(device, [KILLED]);
    expect(notices).toEqual([expect.stringMatching(/^gpu0, .*: the GPU process ended with SIGKILL/)]);
  });

  test('when the CPU takes over the points of a GPU process that is stopped', async () => {
    const aMinuteLater = async ({ signalled }) => {
      await signalled();
      // The last of its reports may still be in the pipe.
      await setTimeout(100);
      vi.advanceTimersByTime(60_000);
    };
    const { notices, devices } = await runWithFaults('gpu,cpu', [STOPPED], aMinuteLater);
    expect(notices).toEqual([expect.stringMatching(/^gpu0, .*: it (did not answer|has not answered) for/)]);
    expect(devices).toContain('cpu');
  });
});

test.each([
  ['cannot be opened', [{ opening: 'fails' }], [/no driver. It is left out, and its work goes to the others/]],
  ['refuses the points', [{ refusal: 'Too wide.' }], [/Too wide. Such points go to the others/]],
  ['keeps dying', [KILLED, KILLED], [/started again/, /left out/]],
])('the CPU does the work of a GPU that %s', async (_, faults, expected) => {
  const { notices, devices } = await runWithFaults('gpu,cpu', faults);
  expect(notices).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(devices).toEqual(['cpu']);
});

test('the CPU does not wait for a GPU that is still starting', async () => {
  expect(await runWithFaults('gpu,cpu', [{ opening: 'hangs' }], () => undefined)).toEqual({
    notices: [],
    devices: ['cpu'],
  });
});

test('two instances of the CPU share a sweep, are told apart, and give the bytes of one', async () => {
  const engine = openEngine(1);
  const experiment = cells({
    size: 16,
    probes: { v: probe('v') },
    sampleInterval: 1,
    precision: 'f64',
    sweep: { 'stimuli.drive.amplitude': range(30), duration: [20, 30] },
  });
  const results = await simulate(experiment, { engine, device: 'cpu,gpu,cpu' });
  expect(new Set(results.table('timings').text('device'))).toEqual(new Set(['cpu', 'cpu:2']));
  expect(results.record().devices.map(({ id }) => id)).toEqual(['cpu', 'cpu:2']);
  expect(results.bytes()).toEqual((await simulate(experiment, { engine })).bytes());
});
