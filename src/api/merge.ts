/** Joins the shards of a sweep into the results of the whole. */
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { refuse } from '../core/problem';
import { SHARDS_FOLDER } from '../engine/store/shards/folder';
import { mergeShards, type Merged, type MergeOptions } from '../engine/store/shards/merge';
import { typed } from './errors';

/** With no `out`, the results go where the shards were told to write. */
function outOf(folders: string[]): string {
  if (folders.length === 0) refuse('', 'Name the folder that holds the shards: spikewave merge DIR');
  if (folders.length > 1) refuse('', 'With several folders, say where the results go: add --out DIR.');
  const [only] = folders;
  return basename(only) === SHARDS_FOLDER && !existsSync(join(only, SHARDS_FOLDER)) ? dirname(only) : only;
}

export async function merge(
  folders: string[],
  { out = outOf(folders), ...options }: Omit<MergeOptions, 'out'> & { out?: string },
): Promise<Merged & { out: string }> {
  try {
    return { ...(await mergeShards(folders.length > 0 ? folders : [out], { ...options, out })), out };
  } catch (error) {
    options.signal.throwIfAborted();
    throw typed(error);
  }
}
