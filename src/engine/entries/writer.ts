/** The worker thread that writes CSV. It answers an assembly with shares of progress, then with null. */
import { parentPort } from 'node:worker_threads';
import { present } from '../../core/assert';
import { assembleResults, type Assembly } from '../store/assemble';

const port = present(parentPort, 'the parent thread');

port.once('message', (assembly: Assembly) => {
  assembleResults(assembly, (share) => port.postMessage(share));
  port.postMessage(null);
});
