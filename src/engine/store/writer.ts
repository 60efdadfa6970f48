import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { ADDRESS_LIMIT } from '../system/memory';
import { startThread } from '../system/thread';
import { Assembler, spooledValues, type Assembly, type EarlyAssembly } from './assemble';
import { Printers, WRITER_LIMITS } from './printers';

/** This many values are written in a few milliseconds, which is less than a thread takes to start. */
const FEW_VALUES = 2 ** 14;
/** The same limit for an in-process run, where nothing else needs the caller's thread. */
const IN_PROCESS_VALUES = 2 ** 18;
const BYTES_A_VALUE = 8;
/** The number of columns of summary.csv and timings.csv that are neither axes nor measures. */
const COLUMNS_A_POINT = 9;

export interface WriterSettings {
  scripts: string;
  /** The most threads that may print. */
  threads: number;
  expectedValues: number;
}

export type WriterRequest = { begin: EarlyAssembly } | { finish: Assembly };

/** The engine's end of a writer thread. */
export class Writer {
  private thread: { worker: Worker; failed: Promise<never> } | undefined;
  /** A device that was given up may still report rows after the solve. */
  private solving = true;
  private readonly few: number;
  private readonly settings: WriterSettings;

  /**
   * If much output is expected, the thread starts now, so that it is ready when the solvers are done. So do the
   * printers, if the output `isText`.
   */
  constructor(
    { scripts, inProcess, threads }: { scripts: string; inProcess: boolean; threads: number },
    expectedBytes: number,
    isText: boolean,
  ) {
    // A limited address space has room for the writer's own thread only.
    this.settings = {
      scripts,
      threads: ADDRESS_LIMIT < Infinity ? 1 : threads,
      expectedValues: isText ? expectedBytes / BYTES_A_VALUE : 0,
    };
    this.few = inProcess ? IN_PROCESS_VALUES : FEW_VALUES;
    if (expectedBytes > BYTES_A_VALUE * this.few) this.start();
  }

  /** Starts on the rows that a job has so far, while its solve goes on. */
  begin(assembly: EarlyAssembly): void {
    if (this.solving) (this.thread ?? this.start()).worker.postMessage({ begin: assembly } satisfies WriterRequest);
  }

  async assemble(assembly: Assembly, report: (share: number) => void): Promise<void> {
    this.solving = false;
    const { points, axes, measures } = assembly;
    const values = spooledValues(assembly) + points * (COLUMNS_A_POINT + axes.length + measures.length);
    if (values <= this.few) {
      await this.close();
      return new Assembler(new Printers()).finish(assembly, report);
    }
    const { worker, failed } = this.thread ?? this.start();
    await new Promise<void>((resolve, reject) => {
      failed.catch(reject);
      worker.on('message', (share: number | null) => (share === null ? resolve() : report(share)));
      worker.postMessage({ finish: assembly } satisfies WriterRequest);
    });
  }

  async close(): Promise<void> {
    this.solving = false;
    await this.thread?.worker.terminate();
  }

  private start(): NonNullable<Writer['thread']> {
    const options = { workerData: this.settings, resourceLimits: WRITER_LIMITS };
    const worker = startThread(join(this.settings.scripts, 'writer.js'), options);
    const failed = new Promise<never>((_, reject) => worker.on('error', reject));
    failed.catch(() => undefined);
    return (this.thread = { worker, failed });
  }
}
