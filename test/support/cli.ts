import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT, scratchPath } from './scratch';

/**
 * Starts the command line. `said` grows as it runs, and `ended` gives that with the exit status.
 * `under` is a command that runs it.
 */
export function start(args, env = {}, { under = [], detached = false } = {}) {
  const [program, ...words] = [...under, process.execPath, join(ROOT, 'bin/spikewave.js'), ...args];
  const child = spawn(program, words, {
    detached,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const said = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (said[name] += text));
  const ended = new Promise((resolve) => child.on('close', (status) => resolve({ ...said, status })));
  return { child, said, ended };
}

export const spikewave = (args, env = {}) => start(args, env).ended;

/** Writes an experiment, given as an object, text or bytes, and gives its path. */
export function fileOf(experiment) {
  const path = scratchPath('experiment.json');
  const raw = typeof experiment === 'string' || experiment instanceof Uint8Array;
  writeFileSync(path, raw ? experiment : JSON.stringify(experiment, null, 2));
  return path;
}

/** The environment of a machine that has no Vulkan driver, and has measured nothing. */
export function withoutGpu() {
  const missing = scratchPath('no-driver.json');
  return { VK_ICD_FILENAMES: missing, VK_DRIVER_FILES: missing, SPIKEWAVE_CACHE: scratchPath('cache') };
}
