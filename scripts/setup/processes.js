/** Starts other programs, never through a shell. */
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { ROOT } from './places.js';
import { SetupError, Stopped } from './report.js';

/** @typedef {[program: string, ...args: string[]]} Command */
/** @typedef {{ cwd?: string, env?: NodeJS.ProcessEnv, timeout?: number }} Options */

/** @type {NodeJS.Signals[]} */
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];

/** @param {NodeJS.Signals} signal */
const statusOf = (signal) => 128 + constants.signals[signal];

export const isRoot = () => process.getuid?.() === 0;

/** @param {string} program A Unix program. */
export const onPath = (program) =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));

/**
 * Waits for a child. A signal to this process goes on to it, and then unwinds the caller, whose clean-up still runs.
 * @param {import('node:child_process').ChildProcess} child
 * @returns {Promise<number>} Its exit status, as a shell would give it.
 */
async function finished(child) {
  /** @type {NodeJS.Signals | undefined} */
  let received;
  /** @param {NodeJS.Signals} signal */
  const forward = (signal) => {
    received = signal;
    // Windows has no other signals to send, and SIGUSR1 would open the child's debugger.
    child.kill(signal === 'SIGINT' && process.platform !== 'win32' ? signal : 'SIGTERM');
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, forward);
  try {
    /** @type {number} */
    const status = await new Promise((resolve, reject) => {
      child.once('error', (error) => reject(new SetupError(`${child.spawnfile} did not start (${error.message}).`)));
      child.once('close', (code, signal) => resolve(signal ? statusOf(signal) : (code ?? 1)));
    });
    if (received) throw new Stopped(statusOf(received));
    return status;
  } finally {
    for (const signal of ENDING_SIGNALS) process.off(signal, forward);
  }
}

/**
 * Runs a command on this terminal, and gives its exit status.
 * @param {Command} command
 * @param {Options} [options]
 */
export const attached = ([program, ...args], options) =>
  finished(spawn(program, args, { cwd: ROOT, ...options, stdio: 'inherit' }));

/**
 * Runs a command out of sight. `output` holds both of its streams.
 * @param {Command} command
 * @param {Options} [options]
 */
export async function captured([program, ...args], options) {
  const child = spawn(program, args, { cwd: ROOT, ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let [stdout, output] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
    stdout += text;
    output += text;
  });
  child.stderr.setEncoding('utf8').on('data', (/** @type {string} */ text) => (output += text));
  const status = await finished(child);
  return { status, stdout, output: output.trim() };
}

/**
 * Runs a command that must succeed, and gives its stdout. What it printed is shown only if it fails.
 * @param {string} task What it is for, such as "Installing packages".
 * @param {Command} command
 * @param {Options} [options]
 */
export async function quietly(task, command, options) {
  const { status, stdout, output } = await captured(command, options);
  if (status !== 0) throw new SetupError(`${task} failed with status ${status}.\n${output}`);
  return stdout;
}

/**
 * npm by its script, because on Windows the `npm` command needs a shell.
 * @param {string[]} args
 * @returns {Command}
 */
export function npm(...args) {
  const beside = dirname(process.execPath);
  const cli = [
    process.env.npm_execpath ?? '',
    join(beside, 'node_modules/npm/bin/npm-cli.js'),
    join(beside, '../lib/node_modules/npm/bin/npm-cli.js'),
  ].find((path) => basename(path) === 'npm-cli.js' && existsSync(path));
  return cli ? [process.execPath, cli, ...args] : ['npm', ...args];
}

/**
 * A script of an installed package, run by this Node.
 * @param {string} path Its path in node_modules.
 * @param {string[]} args
 * @returns {Command}
 */
export const tool = (path, ...args) => [process.execPath, join(ROOT, 'node_modules', path), ...args];
