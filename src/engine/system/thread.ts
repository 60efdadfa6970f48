import { Worker, type WorkerOptions } from 'node:worker_threads';

/** A thread does not inherit the options of the user's program. Some, such as `--input-type`, would stop it starting. */
export const startThread = (script: string, options: WorkerOptions): Worker =>
  new Worker(script, { ...options, execArgv: [] });
