/** The worker thread that is the CPU device. */
import { parentPort, workerData } from 'node:worker_threads';
import { present } from '../../core/assert';
import { serveCpu } from '../host/cpu-host';

const { threads, scripts } = workerData as { threads: number; scripts: string };
await serveCpu(present(parentPort, 'the parent thread'), threads, scripts);
