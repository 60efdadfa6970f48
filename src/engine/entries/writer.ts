/** The worker thread that writes CSV. It reports its progress as shares from 0 to 1, and sends null when it is done. */
import { parentPort, workerData } from 'node:worker_threads';
import { present } from '../../core/assert';
import { Assembler } from '../store/assemble';
import { Printers } from '../store/printers';
import type { WriterRequest, WriterSettings } from '../store/writer';

const port = present(parentPort, 'the parent thread');
const { scripts, threads, expectedValues } = workerData as WriterSettings;
const printers = new Printers(scripts, threads);
const assembler = new Assembler(printers);
let latest: WriterRequest | undefined;
let served = Promise.resolve();

async function serve(request: WriterRequest): Promise<void> {
  // A later request has all the rows of an earlier one.
  if (request !== latest) return;
  if ('begin' in request) return assembler.begin(request.begin);
  await assembler.finish(request.finish, (share) => port.postMessage(share));
  port.postMessage(null);
}

printers.expect(expectedValues);
// A rejection is left unhandled, so that it ends the thread and reaches the engine as the thread's error.
port.on('message', (request: WriterRequest) => {
  latest = request;
  served = served.then(() => serve(request));
});
