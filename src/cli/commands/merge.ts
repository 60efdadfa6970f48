import { merge as mergeShards } from '../../api/merge';
import { plural } from '../../core/format';
import { EXIT } from '../context';
import { interruption, reportFailures, reportFiles } from '../outcome';
import { ProgressBar } from '../progress';

export interface MergeFlags {
  out?: string;
  force?: boolean;
}

const warn = (message: string): void => console.error(`warning: ${message}`);

export async function merge(folders: string[], flags: MergeFlags): Promise<void> {
  const bar = new ProgressBar('');
  const signal = interruption();
  try {
    const { out, shards, points, warnings, files, failures, timeUnit } = await mergeShards(folders, {
      out: flags.out,
      force: flags.force ?? false,
      signal,
      onProgress: (share) => bar.update({ phase: 'writing', share, rate: 0 }),
      onNotice: warn,
    });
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
