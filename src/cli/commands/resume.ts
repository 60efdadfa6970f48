import { nodeNameOf, resumeInFolder } from '../../api/run-to-folder';
import { stoppedIn, stoppedShardsIn, whyNothingStopped, type StoppedRun } from '../../api/unfinished';
import { attend, type CommandJob } from '../job';
import { interruption } from '../outcome';

type ResumeFlags = Omit<CommandJob, 'out' | 'signal'> & { device?: string };

export async function resume(out: string, flags: ResumeFlags): Promise<void> {
  const signal = interruption();
  const finish = (stopped: StoppedRun): Promise<void> =>
    attend(
      { ...flags, out, shard: stopped.shard, signal },
      (session, options) => resumeInFolder(session.engine, out, stopped, { ...options, device: flags.device }),
      nodeNameOf(stopped, out),
    );
  const whole = flags.shard ? undefined : stoppedIn(out);
  if (whole) return finish(whole);

  const shards = (flags.shard ? [flags.shard] : stoppedShardsIn(out)).filter((shard) => stoppedIn(out, shard));
  if (shards.length === 0) {
    console.error(
      (await whyNothingStopped(out, flags.shard)) === 'finished'
        ? `The run in ${out} is finished already.`
        : `No shard in ${out} is unfinished. When all are there, "spikewave merge" joins them.`,
    );
  }
  for (const shard of shards) {
    // Another process may have finished this shard, or taken it up, while the earlier ones ran.
    const stopped = signal.aborted ? undefined : stoppedIn(out, shard);
    if (stopped?.running && shards.length > 1) console.error(`Shard ${shard.index}/${shard.count} is still running.`);
    else if (stopped) await finish(stopped);
  }
}
