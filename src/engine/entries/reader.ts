/** The worker thread that reads results. */
import { parentPort } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { present } from '../../core/assert';
import { readerApi } from '../store/results/api';

const port = present(parentPort, 'the parent thread');

createBirpc(readerApi, { post: (message) => port.postMessage(message), on: (take) => port.on('message', take) });
