import { fitsInProcess } from '../../core/experiment/estimate';
import type { CsvStyle } from '../../core/messages';
import { messageOf, refuseSource } from '../../core/problem';
import { runJob } from '../../engine/schedule/jobs/run';
import type { Shard } from '../../engine/store/shards/share';
import { difference, sideOfRun } from '../../engine/store/identity';
import { withEngine } from '../context';
import { attend, stoppedIn } from '../job';
import { load, type ExperimentOptions } from '../load';
import { interruption } from '../outcome';
import { goOn } from './resume';

interface RunOptions extends ExperimentOptions {
  out: string;
  device: string;
  threads?: number;
  csv: CsvStyle;
  force?: boolean;
  resume?: boolean;
  checkpoint?: number;
  shard?: Shard;
  profile?: boolean;
}

/** With --force, one that cannot be read or is still running does not stand in the way. */
function toResume({ out, shard, force }: RunOptions): ReturnType<typeof stoppedIn> {
  try {
    const stopped = stoppedIn(out, shard);
    return force && stopped?.unfinished.running ? undefined : stopped;
  } catch (error) {
    if (!force) throw error;
    console.error(`warning: ${messageOf(error)}`);
    return undefined;
  }
}

export async function run(file: string, options: RunOptions): Promise<void> {
  const loaded = await load(file, options);
  const { experiment } = loaded;
  const { out, shard, device, csv, threads, checkpoint, force = false } = options;
  const signal = interruption();

  const stopped = options.resume ? toResume(options) : undefined;
  if (stopped) {
    const { unfinished } = stopped;
    const change = difference(sideOfRun(experiment, csv), {
      identity: unfinished.identity,
      experiment: () => unfinished.experiment,
    });
    const other = device === unfinished.device ? undefined : device;
    if (!change) return goOn(out, stopped, { device: other, threads, checkpoint }, signal);
    const message = `This is not the experiment of the unfinished run here: ${change}.`;
    if (!force) refuseSource(out, `${message} To drop that run, add --force. To finish it, use "spikewave resume".`);
    console.error(`warning: ${out}: ${message}`);
  }
  const own = { folder: out, device, csv, force, shard, report: options.profile, keep: true };
  const inProcess = ['auto', 'cpu'].includes(device) && !options.profile && fitsInProcess(loaded);
  await attend({ experiment, out, shard, signal, checkpointSeconds: checkpoint }, (attended) =>
    withEngine(threads, (engine) => runJob(engine, loaded, { ...attended, ...own }), inProcess),
  );
}
