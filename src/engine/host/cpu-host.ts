import { join } from 'node:path';
import type { MessagePort } from 'node:worker_threads';
import { portChannel, serve } from './channel';
import { createHost } from './host';
import { CpuBackend } from '../backend/cpu/backend';

/** Makes this thread the host of a CPU device, for the engine at the port's other end. */
export function serveCpu(port: MessagePort, threads: number, scripts: string): CpuBackend {
  const backend = new CpuBackend(threads, join(scripts, 'cpu-helper.js'));
  serve(portChannel(port), (events) => createHost(() => backend, events));
  return backend;
}
