/** What Windows, macOS and integrated GPUs do, imposed through Node's own modules. */
import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { freemem } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { stayAwake } from '../../src/api/awake';
import { freeHostMemory } from '../../src/engine/system/memory';
import { devicesNamed } from '../../src/engine/schedule/choice/request';
import { Devices } from '../../src/engine/schedule/devices/devices';
import { MemoryLimits } from '../../src/engine/schedule/devices/free-memory';
import { GpuBackend } from '../../src/engine/backend/gpu/backend';
import { calmPolling, noteSubmission, whileQueued } from '../../src/engine/backend/gpu/polling';
import { refuseLinks } from '../../src/engine/store/links';
import { imposeEnv, imposePlatform } from '../support/imposed';
import { POSIX } from '../support/platform';
import { ROOT, scratchPath } from '../support/scratch';

vi.mock('node:child_process', () => ({ spawn: vi.fn() }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  return { ...fs, readdirSync: vi.fn(fs.readdirSync) };
});
vi.mock('node:os', async (original) => ({ ...(await original()), totalmem: () => 10 * 2 ** 30, freemem: vi.fn() }));

afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
  vi.unstubAllGlobals();
});

function fakeChild() {
  const handle = { ref() {}, unref() {} };
  const stdio = Array.from({ length: 4 }, () => Object.assign(new PassThrough(), handle));
  return Object.assign(new EventEmitter(), { stdio, stdin: stdio[0], stderr: stdio[2], kill() {}, ...handle });
}

test("OneDrive's files are no links, though a listing says so", async () => {
  const fs = await vi.importActual('node:fs');
  const asLink = ({ name }) => ({ name, isFile: () => false, isDirectory: () => false, isSymbolicLink: () => true });
  readdirSync.mockImplementation((path, options) => fs.readdirSync(path, options).map(asLink));
  const folder = scratchPath();
  mkdirSync(join(folder, '.unfinished'), { recursive: true });
  for (const file of ['run.json', '.unfinished/journal']) writeFileSync(join(folder, file), '');
  expect(() => refuseLinks(folder)).not.toThrow();
  if (!POSIX) return;
  symlinkSync(join(folder, 'run.json'), join(folder, '.unfinished/spool'));
  expect(() => refuseLinks(folder)).toThrow('spool: This is a link');
});

test("a crash of Dawn's start on Windows names the runtime to install", async () => {
  const child = fakeChild();
  spawn.mockReturnValue(child);
  const devices = new Devices({ root: ROOT, node: 'node' });
  const choice = devicesNamed(devices, 'gpu');
  child.emit('close', 0xc0000005, null);
  await expect(choice).rejects.toThrow(/access violation as it started. Install version 14.40 or later of .*Visual C/);
});

describe("a wait for the GPU under Windows' timer", () => {
  /** The ms by which the host is late in hearing of work that takes so long. */
  async function lateness(workMs, queuedMs) {
    imposePlatform('win32');
    let [clock, naps] = [0, 0];
    vi.stubGlobal('performance', { now: () => clock });
    vi.stubGlobal('setImmediate', globalThis.setImmediate);
    vi.stubGlobal('setTimeout', (run) => {
      clock += 15.6;
      naps++;
      queueMicrotask(run);
    });
    calmPolling();
    noteSubmission();
    let finish;
    const waited = whileQueued(queuedMs, new Promise((resolve) => (finish = resolve)));
    const poll = () => ((clock += 0.1) >= workMs ? finish() : globalThis.setImmediate(poll));
    globalThis.setImmediate(poll);
    await waited;
    return { late: clock - workMs, naps };
  }

  test('ends with the work, when nothing is queued behind it', async () => {
    expect((await lateness(20, 0)).late).toBeLessThan(0.2);
  });

  test.each([
    ['the next batch outlasts a tick', 20, 20],
    ['it is long', 1000, 0],
  ])('naps when %s', async (_, workMs, queuedMs) => {
    expect((await lateness(workMs, queuedMs)).naps).toBeGreaterThan(0);
  });
});

describe('with 10 GB of main memory', () => {
  const GB = 2 ** 30;

  /** It never runs out. If it `shares`, the host loses what its buffers hold. */
  function gpu(adapter, shares) {
    vi.stubGlobal('GPUBufferUsage', {});
    let filled = 0;
    freemem.mockImplementation(() => 9 * GB - (shares ? filled : 0));
    const device = {
      features: new Set(),
      limits: { maxStorageBufferBindingSize: 4 * GB, maxBufferSize: 4 * GB },
      queue: { submit() {}, async onSubmittedWorkDone() {} },
      addEventListener() {},
      pushErrorScope() {},
      popErrorScope: async () => null,
      createBuffer: ({ size }) => ({ size, destroy() {} }),
      createCommandEncoder: () => ({ clearBuffer: ({ size }) => (filled += size), finish() {} }),
    };
    return new GpuBackend(device, {}, { software: false, ...adapter });
  }

  test('a card with memory of its own gives more than the host has', async () => {
    expect(await gpu({ backend: 'vulkan', name: 'Card' }, false).availableBytes(40 * GB)).toBe(40 * GB);
  });

  test.each([
    ['an integrated GPU', { backend: 'd3d12', name: 'Graphics' }, true],
    ["Apple's GPU", { backend: 'metal', name: 'Apple M3' }, false],
  ])('%s gives what the host can, less what it holds', async (_, adapter, shows) => {
    const backend = gpu(adapter, shows);
    expect(await backend.availableBytes(40 * GB)).toBe(freeHostMemory());
    const grid = backend.storage(GB, 'The grid');
    expect(await backend.availableBytes(40 * GB)).toBe(freeHostMemory() - GB);
    expect(await backend.availableBytes(40 * GB, GB)).toBe(freeHostMemory());
    grid.destroy();
    expect(await backend.availableBytes(40 * GB)).toBe(freeHostMemory());
  });

  test('a GPU is told what the CPU takes beside it', async () => {
    const instances = ['gpu', 'cpu', 'cpu'].map((kind) => ({ device: { id: kind, kind }, copy: 0 }));
    const ask = vi.fn(async (bytes) => bytes);
    await new MemoryLimits({ launchGroups: [{ resources: { memoryBytes: GB } }] }, instances).of(instances[0], ask);
    expect(ask).toHaveBeenCalledWith(GB, 2 * GB);
  });
});

test.each([
  ['darwin', '', 'caffeinate'],
  ['win32', '', 'powershell.exe'],
  ['linux', 'GNOME', 'systemd-inhibit'],
  ['linux', '', undefined],
])('a long run on %s with the desktop "%s" is kept awake by %s', (platform, desktop, program) => {
  imposePlatform(platform);
  imposeEnv({ XDG_CURRENT_DESKTOP: desktop });
  vi.useFakeTimers();
  const child = fakeChild();
  spawn.mockReturnValue(child);
  stayAwake()();
  const letSleep = stayAwake();
  vi.advanceTimersByTime(59_000);
  expect(spawn.mock.calls.map(([name]) => name)).toEqual(program ? [program] : []);
  expect(child.stdin.destroyed).toBe(false);
  letSleep();
  expect(child.stdin.destroyed).toBe(Boolean(program));
});
