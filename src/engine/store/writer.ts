import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { assembleResults, spooledValues, type Assembly } from './assemble';

/** This many values are written in a few milliseconds, which is less than a thread takes to start. */
const FEW_VALUES = 2 ** 14;
/** The same limit for an in-process run, where nothing else needs the caller's thread. */
const IN_PROCESS_VALUES = 2 ** 18;
const BYTES_A_VALUE = 8;
/** The number of columns of summary.csv and timings.csv that are neither axes nor measures. */
const COLUMNS_A_POINT = 9;

/** The engine's end of a writer thread. */
export class Writer {
  private thread: { worker: Worker; failed: Promise<never> } | undefined;

  private readonly few: number;
  private readonly scripts: string;

  /** If much output is expected, the thread starts now, so that it is ready when the solvers are done. */
  constructor({ scripts, inProcess }: { scripts: string; inProcess: boolean }, expectedBytes: number) {
    this.scripts = scripts;
    this.few = inProcess ? IN_PROCESS_VALUES : FEW_VALUES;
    if (expectedBytes > BYTES_A_VALUE * this.few) this.start();
  }

  async assemble(assembly: Assembly, report: (share: number) => void): Promise<void> {
    const { points, axes, measures } = assembly;
    const values = spooledValues(assembly) + points * (COLUMNS_A_POINT + axes.length + measures.length);
    if (values <= this.few) {
      assembleResults(assembly, report);
      return;
    }
    const { worker, failed } = this.thread ?? this.start();
    await new Promise<void>((resolve, reject) => {
      failed.catch(reject);
      worker.on('message', (share: number | null) => (share === null ? resolve() : report(share)));
      worker.postMessage(assembly);
    });
  }

  async close(): Promise<void> {
    await this.thread?.worker.terminate();
  }

  private start(): NonNullable<Writer['thread']> {
    // The writer makes much short-lived garbage and keeps none, so a small young generation keeps its memory flat.
    const worker = new Worker(join(this.scripts, 'writer.js'), { resourceLimits: { maxYoungGenerationSizeMb: 4 } });
    const failed = new Promise<never>((_, reject) => worker.on('error', reject));
    failed.catch(() => undefined);
    return (this.thread = { worker, failed });
  }
}
