/** A worker thread that shares the CPU device's work. It answers with null when it is ready, then once for each run. */
import { parentPort } from 'node:worker_threads';
import { present } from '../../core/assert';
import { TaskRunner, type HelperRequest } from '../backend/cpu/tasks';
import { loadCpuDrivers } from '../models';

const drivers = await loadCpuDrivers();
const port = present(parentPort, 'the parent thread');
const runners = new Map<number, TaskRunner>();

port.on('message', (request: HelperRequest) => {
  if (request.kind === 'load') runners.set(request.id, new TaskRunner(request.kernelSet, drivers, request.thread));
  else if (request.kind === 'unload') {
    runners.delete(request.id);
    // A memory is freed only once every thread has collected it. `gc` exists only under a limit on address space.
    if (runners.size === 0) setImmediate(() => globalThis.gc?.());
  } else {
    const events = present(runners.get(request.id), 'the kernels').run(request.tasks);
    port.postMessage(events, [events.buffer]);
  }
});
port.postMessage(null);
