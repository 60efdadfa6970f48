import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { plural } from '../../core/format';
import { refuse } from '../../core/problem';
import { SHARDS_FOLDER } from '../../engine/store/shards/folder';
import { mergeShards } from '../../engine/store/shards/merge';
import { EXIT } from '../context';
import { interruption, reportFailures, reportFiles } from '../outcome';
import { ProgressBar } from '../progress';

export interface MergeFlags {
  out?: string;
  force?: boolean;
}

/** With no --out, the results go where the shards were told to write. */
function outOf(folders: string[]): string {
  if (folders.length === 0) refuse('', 'Name the folder that holds the shards: spikewave merge DIR');
  if (folders.length > 1) refuse('', 'With several folders, say where the results go: add --out DIR.');
  const [only] = folders;
  return basename(only) === SHARDS_FOLDER && !existsSync(join(only, SHARDS_FOLDER)) ? dirname(only) : only;
}

const warn = (message: string): void => console.error(`warning: ${message}`);

export async function merge(folders: string[], { out = outOf(folders), force = false }: MergeFlags): Promise<void> {
  const bar = new ProgressBar('');
  const signal = interruption();
  try {
    const { shards, points, warnings, files, failures, timeUnit } = await mergeShards(
      folders.length > 0 ? folders : [out],
      { out, force, signal, onProgress: (share) => bar.update({ phase: 'writing', share, rate: 0 }), onNotice: warn },
    );
    bar.stop();
    warnings.forEach(warn);
    console.error(`Merged ${plural(shards.count, 'shard')} with ${plural(points.total, 'point')}.`);
    reportFiles(files, out);
    reportFailures(failures, points, timeUnit);
  } catch (error) {
    bar.stop();
    if (!signal.aborted) throw error;
    console.error('Interrupted. No results were written, and the shards are as they were.');
    process.exitCode = EXIT.interrupted;
  }
}
