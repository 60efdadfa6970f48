import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { refuseSource } from '../../core/problem';
import {
  loadSnapshot,
  resumeJob,
  tidy,
  unfinishedIn,
  unfinishedShards,
  type Unfinished,
} from '../../engine/schedule/jobs/resume';
import { shardFolder, shardName, SHARDS_FOLDER } from '../../engine/store/shards/folder';
import type { Shard } from '../../engine/store/shards/share';
import { RECORD_FILE } from '../../engine/store/names';
import { withEngine } from '../context';
import { attend, percentOf, stoppedIn } from '../job';
import { interruption } from '../outcome';

export interface ResumeFlags {
  device?: string;
  threads?: number;
  shard?: Shard;
  checkpoint?: number;
}

export function goOn(
  out: string,
  { folder, unfinished }: { folder: string; unfinished: Unfinished },
  { device, threads = unfinished.threads, checkpoint }: ResumeFlags,
  signal: AbortSignal,
): Promise<void> {
  const { shard, share, running } = unfinished;
  const { experiment } = loadSnapshot(unfinished, out);
  if (!running)
    console.error(`Resuming${shard ? ` shard ${shard.index}/${shard.count}` : ''}, ${percentOf(share)} solved.`);
  return attend({ experiment, out, shard, signal, checkpointSeconds: checkpoint }, (options) =>
    withEngine(threads, (engine) => resumeJob(engine, folder, { ...options, device })),
  );
}

/** Nothing to do is no fault where the run has come to its end. */
async function nothingIn(out: string, shard?: Shard): Promise<void> {
  if (!existsSync(out)) refuseSource(out, 'There is no such folder.');
  await tidy(out);
  if (existsSync(join(out, RECORD_FILE))) console.error(`The run in ${out} is finished already.`);
  else if (existsSync(shard ? shardFolder(out, shard) : join(out, SHARDS_FOLDER)))
    console.error(`No shard in ${out} is unfinished. When all are there, "spikewave merge" joins them.`);
  else refuseSource(out, 'There is no unfinished run here. Name the folder that "spikewave run" was given as --out.');
}

function shardsIn(out: string): Shard[] {
  const shards = unfinishedShards(out).flatMap((attempt) => unfinishedIn(attempt)?.shard ?? []);
  return [...new Map(shards.map((shard) => [shardName(shard), shard])).values()];
}

export async function resume(out: string, flags: ResumeFlags): Promise<void> {
  const signal = interruption();
  const whole = flags.shard ? undefined : stoppedIn(out);
  if (whole) return goOn(out, whole, flags, signal);
  const shards = (flags.shard ? [flags.shard] : shardsIn(out)).filter((shard) => stoppedIn(out, shard));
  if (shards.length === 0) return nothingIn(out, flags.shard);
  for (const shard of shards) {
    // Another process may have finished it, or taken it up, while the earlier ones ran.
    const stopped = signal.aborted ? undefined : stoppedIn(out, shard);
    if (stopped?.unfinished.running && shards.length > 1)
      console.error(`Shard ${shard.index}/${shard.count} is still running.`);
    else if (stopped) await goOn(out, stopped, flags, signal);
  }
}
