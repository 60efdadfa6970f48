import { EventEmitter, once } from 'node:events';
import { describe, expect, test, vi } from 'vitest';
import { openEngine, simulate } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { stopClock, strikePast } from '../support/faults';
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

/** `change` stands between the engine and each opening of a kind of device. */
function intercepted(kind, change) {
  const engine = openEngine(1);
  const open = engine.devices.open.bind(engine.devices);
  engine.devices.open = (device, ...rest) =>
    device.kind === kind ? change(() => open(device, ...rest)) : open(device, ...rest);
  return engine;
}

async function runNoting(experiment, options) {
  const notices = [];
  return { ...(await simulate(experiment, { ...options, onNotice: (text) => notices.push(text) })), notices };
}

/**
 * Signals the GPU's process in mid-launch. The CPU starts only after that, and after `then`, or it would leave an
 * emulated GPU no work.
 */
async function runSignalling(device, signal, then = () => undefined) {
  const engine = intercepted('cpu', (open) => signalled.then(open));
  const connection = await engine.devices.open((await engine.devices.gpus())[0]);
  const signalled = strikePast(connection, 0.2, signal).then(() => then(connection));
  return runNoting(sweep, { engine, device });
}

describe.runIf(POSIX).concurrent('a sweep is whole and right', () => {
  test('when its only GPU process is stopped', async () => {
    const results = await runSignalling('gpu', 'SIGSTOP');
    expect(results.notices).toEqual([expect.stringMatching(/^gpu0, .*: it did not answer for/)]);
    await expectRight(results);
  });

  test.each(['gpu', 'gpu,cpu'])('on %s when the GPU process is killed', async (device) => {
    const results = await runSignalling(device, 'SIGKILL', (connection) => once(connection, 'lost'));
    expect(results.notices).toEqual([expect.stringMatching(/^gpu0, .*: the GPU process ended with SIGKILL/)]);
    await expectRight(results);
  });
});

test.runIf(POSIX)('the CPU takes over the points of a GPU process that is stopped', async () => {
  const results = await runSignalling('gpu,cpu', 'SIGSTOP', () => vi.advanceTimersByTime(60_000));
  expect(results.notices).toEqual([expect.stringMatching(/^gpu0, .*: it (did not answer|has not answered) for/)]);
  expect(results.table('timings').text('device')).toContain('cpu');
  await expectRight(results);
});

describe('beside the CPU', () => {
  async function runWithGpu(openGpu, cpuAfter = Promise.resolve()) {
    const engine = intercepted('cpu', (open) => cpuAfter.then(open));
    const { open } = engine.devices;
    engine.devices.open = (device, ...rest) => (device.kind === 'gpu' ? openGpu() : open(device, ...rest));
    engine.devices.gpus = async () => [{ id: 'gpu0', kind: 'gpu', name: 'Card' }];
    const results = await runNoting(sweep, { engine, device: 'all' });
    expect(results.record().devices.map(({ id }) => id)).toEqual(['cpu']);
    await expectRight(results);
    return results.notices;
  }

  test('a GPU that cannot be opened is left out, with a notice', async () => {
    const notices = await runWithGpu(() => Promise.reject(new Error('no driver')));
    expect(notices).toEqual([expect.stringMatching(/no driver. It is left out, and its work goes to the others/)]);
  });

  test('a GPU that is still starting is not waited for', async () => {
    expect(await runWithGpu(() => new Promise(() => undefined))).toEqual([]);
  });

  test('a GPU that refuses the points leaves them to it', async () => {
    let asked;
    const refused = new Promise((resolve) => (asked = resolve));
    const api = { launch: () => (asked(), Promise.reject(new Error('Too wide.'))) };
    const refusing = async () => Object.assign(new EventEmitter(), { api });
    const notices = await runWithGpu(refusing, refused);
    expect(notices).toEqual([expect.stringMatching(/Too wide. Such points go to the others/)]);
  });
});

test('a GPU that keeps dying is left out, and the CPU finishes', async () => {
  let leftOut;
  let openings = 0;
  const second = new Promise((resolve) => (leftOut = resolve));
  const engine = intercepted('cpu', (open) => second.then(open));
  const open = engine.devices.open;
  const die = (connection) => {
    connection.closed = true;
    if (++openings === 2) leftOut();
    return Promise.reject(new Error('it crashed'));
  };
  engine.devices.gpus = async () => [{ id: 'gpu0', kind: 'gpu', name: 'Card' }];
  engine.devices.open = async (device, ...rest) => {
    const connection = Object.assign(new EventEmitter(), { api: { launch: () => die(connection) } });
    return device.kind === 'gpu' ? connection : open(device, ...rest);
  };
  const results = await runNoting(sweep, { engine, device: 'all' });
  expect(results.notices).toEqual([expect.stringMatching(/started again/), expect.stringMatching(/left out/)]);
  await expectRight(results);
});

test('two openings of the CPU share a sweep, are told apart, and give the bytes of one', async () => {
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
