/** Finds the unfinished runs in a folder of results. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { refuseSource } from '../core/problem';
import { removeLeftovers, unfinishedIn, unfinishedShards, type UnfinishedJob } from '../engine/store/unfinished';
import { RECORD_FILE } from '../engine/store/names';
import { shardFolder, shardName, SHARDS_FOLDER } from '../engine/store/shards/folder';
import type { ShardOption } from './options';

export interface StoppedRun extends UnfinishedJob {
  /** The folder that holds its work: that of the results, or that of an attempt at a shard. */
  folder: string;
}

/** Gives the whole run that stopped in a folder, or the furthest attempt at one of its shards. */
export function stoppedIn(out: string, shard?: ShardOption): StoppedRun | undefined {
  const stopped = (shard ? unfinishedShards(out, shard) : [out]).flatMap((folder) => {
    const unfinished = unfinishedIn(folder);
    return unfinished ? { ...unfinished, folder } : [];
  });
  return stopped.sort((a, b) => b.share - a.share).at(0);
}

export function stoppedShardsIn(out: string): ShardOption[] {
  const shards = unfinishedShards(out).flatMap((attempt) => unfinishedIn(attempt)?.shard ?? []);
  return [...new Map(shards.map((shard) => [shardName(shard), shard])).values()];
}

/** Says why a folder has nothing to resume, and refuses one that never held a run. It clears up after a killed run. */
export async function whyNothingStopped(out: string, shard?: ShardOption): Promise<'finished' | 'shards finished'> {
  if (!existsSync(out)) refuseSource(out, 'There is no such folder.');
  await removeLeftovers(out);
  if (existsSync(join(out, RECORD_FILE))) return 'finished';
  if (existsSync(shard ? shardFolder(out, shard) : join(out, SHARDS_FOLDER))) return 'shards finished';
  return refuseSource(out, 'There is no unfinished run here. Name the folder that "spikewave run" was given as --out.');
}
