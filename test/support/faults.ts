/** Faults and clocks that do not depend on how busy the machine is. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, vi } from 'vitest';
import { imposeEnv } from './imposed';
import { scratchPath } from './scratch';

/**
 * Stops the clock by which the engine finds a device late or slow, for a whole test file. `vi.advanceTimersByTime`
 * moves it. Timers, and so the watchdog, go on.
 */
export function stopClock() {
  beforeAll(() => void vi.useFakeTimers({ toFake: ['performance'] }));
  afterAll(() => void vi.useRealTimers());
}

/**
 * Gives a faulty driver to the GPU processes that start during this test. `plan` takes one fault for each process in turn:
 * `{ signal, after }` sends it a signal at that submission, `{ refusal }` is the error of every shader, and `{ opening }`
 * is `fails` or `hangs`. `signalled` resolves once a signal has been sent.
 */
export function faultyGpu() {
  const folder = scratchPath('faults');
  mkdirSync(folder);
  imposeEnv({ NODE_OPTIONS: `--import=${new URL('./faulty-dawn.js', import.meta.url).href}`, GPU_FAULTS: folder });
  return {
    plan: (...faults) => faults.forEach((fault, i) => writeFileSync(join(folder, `${i}.json`), JSON.stringify(fault))),
    signalled: () => vi.waitUntil(() => existsSync(join(folder, 'signalled')), { timeout: 100_000 }),
  };
}

/** Makes an engine's CPU slow to open: it waits for the promise that `until` returns. */
export function delayCpu({ devices }, until) {
  const open = devices.open.bind(devices);
  devices.open = async (device, ...rest) => {
    if (device.kind === 'cpu') await until();
    return open(device, ...rest);
  };
}
