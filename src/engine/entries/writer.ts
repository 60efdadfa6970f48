/** The worker thread that writes CSV. It reports its progress as shares from 0 to 1, and sends null when it is done. */
import { parentPort } from 'node:worker_threads';
import { present } from '../../core/assert';
import { assembleResults, type Assembly } from '../store/assemble';

const port = present(parentPort, 'the parent thread');

port.once('message', (assembly: Assembly) => {
  assembleResults(assembly, (share) => port.postMessage(share));
  port.postMessage(null);
});
