/** What `run` and `resume` say while a job goes on, and at its end. */
import { shellLine } from '../core/command-line';
import type { Experiment } from '../core/experiment/experiment';
import { formatScaled, formatSeconds, plural } from '../core/format';
import { elementOf } from '../core/experiment/model';
import { InputError, messageOf } from '../core/problem';
import { unfinishedIn, unfinishedShards } from '../engine/schedule/jobs/resume';
import { hasLostPoints, type JobOutcome, type AttemptOptions } from '../engine/schedule/jobs/attempt';
import { shardFolder } from '../engine/store/shards/folder';
import type { Shard } from '../engine/store/shards/share';
import { isDiskFull } from '../engine/store/disk';
import { EXIT } from './context';
import { reportFailures, reportFiles } from './outcome';
import { describeReport } from './profile';
import { ProgressBar } from './progress';

export interface Attended {
  experiment: Experiment;
  out: string;
  shard?: Shard;
  signal: AbortSignal;
  checkpointSeconds?: number;
}

/** Double quotes suit both of the shells of Windows. */
const word = (text: string): string => (process.platform === 'win32' ? `"${text}"` : shellLine([text]));

const resumeCommand = (out: string, shard?: Shard): string =>
  `spikewave resume ${word(out)}${shard ? ` --shard ${shard.index}/${shard.count}` : ''}`;

/** The folder that `resumeJob` is to be given, for a whole run or for the furthest attempt at a shard. */
export function stoppedIn(out: string, shard?: Shard) {
  const found = (shard ? unfinishedShards(out, shard) : [out]).flatMap((folder) => {
    const unfinished = unfinishedIn(folder);
    return unfinished ? { folder, unfinished } : [];
  });
  return found.sort((a, b) => b.unfinished.share - a.unfinished.share).at(0);
}

export const percentOf = (share: number): string => `${Math.floor(100 * share)}%`;

/** Sets the exit status. Only bad input is thrown. */
export async function attend(
  { experiment, out, shard, signal, checkpointSeconds }: Attended,
  job: (options: AttemptOptions) => Promise<JobOutcome>,
): Promise<void> {
  const bar = new ProgressBar(elementOf(experiment));
  const say = (message: string): void => {
    bar.stop();
    console.error(message);
  };
  try {
    const { files, failures, points, work, seconds, report } = await job({
      signal,
      checkpointSeconds,
      onChoice: ({ devices, reason }) =>
        say(`Running on ${devices.map(({ id, name }) => `${id}, ${name}`).join(' and ')}: ${reason}.`),
      onProgress: (progress) => bar.update(progress),
      onNotice: (message) => say(`warning: ${message}`),
    });
    bar.stop();
    const rate = formatScaled(work / seconds, `${elementOf(experiment)}-steps/s`);
    const solved = points > 1 || shard ? `${plural(points, 'point')} ` : '';
    if (points === 0) say('This shard is empty, since there are more shards than points.');
    else if (failures.length === 0) say(`Solved ${solved}in ${formatSeconds(seconds)}, at ${rate}.`);
    reportFiles(files, shard ? shardFolder(out, shard) : out);
    if (shard) say(`This is shard ${shard.index} of ${shard.count}. When all are done, "spikewave merge" joins them.`);
    if (report && report.devices.length > 0) console.log(`\n${describeReport(report)}`);
    reportFailures(failures, { total: points, failed: failures.length }, experiment.model.timeUnit);
    if (hasLostPoints(failures)) say(`To try again what was lost with its device: ${resumeCommand(out, shard)}`);
  } catch (error) {
    bar.stop();
    if (error instanceof InputError && !signal.aborted) throw error;
    process.exitCode = signal.aborted ? EXIT.interrupted : EXIT.failed;
    const full = 'The disk is full, or a limit on its files is reached. Free some space.';
    say(signal.aborted ? 'Interrupted.' : `error: ${isDiskFull(error) ? full : messageOf(error)}`);
    const share = stoppedIn(out, shard)?.unfinished.share;
    if (share === undefined) say('No results were written.');
    else say(`The run is kept, ${percentOf(share)} solved. To finish it: ${resumeCommand(out, shard)}`);
  }
}
