import { join } from 'node:path';
import type { MessagePort } from 'node:worker_threads';
import { CpuBackend } from '../backend/cpu/backend';
import { loadCpuDrivers } from '../models';
import { portChannel } from './channel';
import { createHost, serveHost } from './host';

/** Makes this thread the host of a CPU device, for the engine at the port's other end. */
export async function serveCpu(port: MessagePort, threads: number, scripts: string): Promise<CpuBackend> {
  const backend = new CpuBackend(threads, join(scripts, 'cpu-helper.js'), await loadCpuDrivers());
  serveHost(portChannel(port), (events) => createHost(() => backend, events));
  return backend;
}
