import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Assembly } from './assemble';

/** The engine's end of a writer thread. It is started early, so that it is ready when the solvers are done. */
export class Writer {
  private readonly worker: Worker;
  private readonly failed: Promise<never>;

  constructor(scripts: string) {
    // The writer makes much short-lived garbage and keeps none; a small nursery keeps its memory flat.
    this.worker = new Worker(join(scripts, 'writer.js'), { resourceLimits: { maxYoungGenerationSizeMb: 4 } });
    this.failed = new Promise((_, reject) => this.worker.on('error', reject));
    this.failed.catch(() => undefined);
  }

  assemble(assembly: Assembly, report: (share: number) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.failed.catch(reject);
      this.worker.on('message', (share: number | null) => (share === null ? resolve() : report(share)));
      this.worker.postMessage(assembly);
    });
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }
}
