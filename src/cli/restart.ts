/**
 * V8 reserves 10 GB of address space around each WebAssembly memory, in place of checking its bounds. Under `ulimit -v`
 * that fails, and only a flag at Node's start turns it off.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { join } from 'node:path';
import { ADDRESS_LIMIT, killWithParent, ROOT } from '../api/installation';

const FLAG = '--disable-wasm-trap-handler';

export const mustRestart = (): boolean => ADDRESS_LIMIT < Infinity && !process.execArgv.includes(FLAG);

/** Runs the same command in a Node with that flag, and takes its exit status. */
export async function restart(): Promise<void> {
  const args = [...process.execArgv, FLAG, '--expose-gc', join(ROOT, 'bin/spikewave.js'), ...process.argv.slice(2)];
  // glibc would reserve 64 MB for each thread's own heap.
  const child = spawn(process.execPath, args, { stdio: 'inherit', env: { MALLOC_ARENA_MAX: '4', ...process.env } });
  killWithParent(child);
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  process.exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? undefined);
}
