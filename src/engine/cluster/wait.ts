import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { shardFolder } from '../store/shards/folder';
import { tasksOf } from './client';
import type { Submission } from './state';

/** Sites ask that their controller be polled gently, so the pause grows. */
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
/** A busy controller fails to answer now and then, so this many failures in a row are tolerated. */
const TOLERATED_FAILURES = 8;

export interface QueueStatus {
  /** Shards that are not on the disk. */
  absent: number[];
  running: number;
  pending: number;
}

/** Waits until no job of the submission is queued or running. Throws if cancelled, and leaves the jobs alone. */
export async function waitFor(
  out: string,
  { jobs, shards: count }: Submission,
  signal: AbortSignal,
  report: (status: QueueStatus) => void,
): Promise<QueueStatus> {
  const arrays = new Set(jobs.filter(({ offset }) => offset !== undefined).map(({ id }) => id));
  let absent = Array.from({ length: count }, (_, i) => i + 1);
  for (let pause = FIRST_PAUSE_MS, failures = 0; ; pause = Math.min(1.2 * pause, LONGEST_PAUSE_MS)) {
    const tasks = await tasksOf(jobs).catch((error: unknown) => {
      if (++failures > TOLERATED_FAILURES) throw error;
    });
    if (tasks) {
      failures = 0;
      absent = absent.filter((index) => !existsSync(shardFolder(out, { index, count })));
      const ofShards = tasks.filter(({ job }) => arrays.has(job));
      const running = ofShards.filter((task) => task.running).length;
      const status = { absent, running, pending: ofShards.length - running };
      if (tasks.length === 0) return status;
      report(status);
    }
    await setTimeout(pause, undefined, { signal });
  }
}
