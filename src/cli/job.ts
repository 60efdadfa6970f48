/** What `run` and `resume` say while a job goes on, and at its end. */
import { InputError } from '../api/errors';
import type { ResumeOptions, ShardOption } from '../api/options';
import type { FolderRun } from '../api/run-to-folder';
import type { Attendance, Session } from '../api/session';
import { stoppedIn } from '../api/unfinished';
import { shellLine } from '../core/command-line';
import { formatQuantity, formatScaled, formatSeconds, plural } from '../core/format';
import { messageOf } from '../core/problem';
import { EXIT, withSession } from './context';
import { reportFailures, reportFiles } from './outcome';
import { describeReport } from './profile';
import { ProgressBar } from './progress';

export interface CommandJob {
  out: string;
  shard?: ShardOption;
  threads?: number;
  checkpoint?: number;
  signal: AbortSignal;
}

/** Double quotes suit both of the shells of Windows. */
const word = (text: string): string => (process.platform === 'win32' ? `"${text}"` : shellLine([text]));

const resumeCommand = ({ out, shard }: CommandJob): string =>
  `spikewave resume ${word(out)}${shard ? ` --shard ${shard.index}/${shard.count}` : ''}`;

const percentOf = (share: number): string => `${Math.floor(100 * share)}%`;

function reportRun({ details, failures, seconds, resolutions }: FolderRun, job: CommandJob): void {
  const { folder, files, solvedPoints, work, nodeName, timeUnit, report, answer } = details;
  const { shard } = job;
  const rate = formatScaled(work / seconds, `${nodeName}-steps/s`);
  const solved = solvedPoints > 1 || shard ? `${plural(solvedPoints, 'point')} ` : '';
  if (solvedPoints === 0) console.error('This shard is empty, since there are more shards than points.');
  else if (failures.length === 0) console.error(`Solved ${solved}in ${formatSeconds(seconds)}, at ${rate}.`);
  const settled = resolutions.flatMap(({ settledAt }) => settledAt ?? []).sort((a, b) => a - b);
  const ends = new Set([...settled.slice(0, 1), ...settled.slice(-1)].map((time) => formatQuantity(time, timeUnit, 3)));
  if (ends.size > 0) console.error(`The tone was steady at ${[...ends].join(' to ')}.`);
  reportFiles(files, folder);
  if (shard)
    console.error(`This is shard ${shard.index} of ${shard.count}. When all are done, "spikewave merge" joins them.`);
  if (answer && solvedPoints > 0) console.log(answer);
  if (report && report.devices.length > 0) console.log(`\n${describeReport(report)}`);
  reportFailures(failures, { total: solvedPoints, failed: failures.length }, timeUnit);
  if (failures.some(({ status }) => status === 'failed'))
    console.error(`To try again what was lost with its device: ${resumeCommand(job)}`);
}

/** Shows a run's progress and outcome, and sets the exit status. Only bad input is thrown. */
export async function attend(
  job: CommandJob,
  start: (session: Session, options: ResumeOptions & Attendance) => Promise<FolderRun>,
  nodeName: string,
): Promise<void> {
  const { out, shard, threads, checkpoint, signal } = job;
  const bar = new ProgressBar(nodeName);
  const say = (message: string): void => {
    bar.stop();
    console.error(message);
  };
  const options: ResumeOptions = {
    shard,
    threads,
    checkpoint,
    signal,
    onResume: (share) =>
      say(`Resuming${shard ? ` shard ${shard.index}/${shard.count}` : ''}, ${percentOf(share)} solved.`),
    onChoice: ({ devices, reason }) =>
      say(`Running on ${devices.map(({ id, name }) => `${id}, ${name}`).join(' and ')}: ${reason}.`),
    onProgress: (progress) => bar.update(progress),
    onWarning: (message) => say(`warning: ${message}`),
  };
  try {
    const run = await withSession(undefined, (session) =>
      session.attend(options, undefined, (attendance) => start(session, { ...options, ...attendance })),
    );
    bar.stop();
    reportRun(run, job);
  } catch (error) {
    bar.stop();
    if (error instanceof InputError && !signal.aborted) throw error;
    process.exitCode = signal.aborted ? EXIT.interrupted : EXIT.failed;
    say(signal.aborted ? 'Interrupted.' : `error: ${messageOf(error)}`);
    const share = stoppedIn(out, shard)?.share;
    if (share === undefined) say('No results were written.');
    else say(`The run is kept, ${percentOf(share)} solved. To finish it: ${resumeCommand(job)}`);
  }
}
