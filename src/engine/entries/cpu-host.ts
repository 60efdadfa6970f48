/** The worker thread that is the CPU device. */
import { join } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import { present } from '../../core/assert';
import { CpuBackend } from '../cpu/backend';
import { serve } from '../host/channel';
import { createHost } from '../host/host';

const port = present(parentPort, 'the parent thread');
const { threads, scripts } = workerData as { threads: number; scripts: string };
const backend = new CpuBackend(threads, join(scripts, 'cpu-helper.js'));

serve({ post: (message) => port.postMessage(message), on: (listener) => port.on('message', listener) }, (events) =>
  createHost(() => backend, events),
);
