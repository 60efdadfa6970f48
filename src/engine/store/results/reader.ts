import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { startThread } from '../../system/thread';
import type { ReaderApi } from './api';

/** The engine's end of a reader thread. It is started on first use, and again if it has died. */
export class ResultsReader {
  private started: { worker: Worker; api: BirpcReturn<ReaderApi> } | undefined;

  constructor(private readonly scripts: string) {}

  get api(): BirpcReturn<ReaderApi> {
    return (this.started ??= this.start()).api;
  }

  async close(): Promise<void> {
    await this.started?.worker.terminate();
  }

  private start(): NonNullable<ResultsReader['started']> {
    // A small young generation keeps the thread's memory flat.
    const worker = startThread(join(this.scripts, 'reader.js'), { resourceLimits: { maxYoungGenerationSizeMb: 4 } });
    const api = createBirpc<ReaderApi>(
      {},
      { post: (message) => worker.postMessage(message), on: (take) => worker.on('message', take), timeout: -1 },
    );
    let cause = 'it was stopped';
    worker.on('error', (error) => (cause = error.message));
    worker.on('exit', () => {
      this.started = undefined;
      api.$close(new Error(`The results could not be read: ${cause}.`));
    });
    return { worker, api };
  }
}
