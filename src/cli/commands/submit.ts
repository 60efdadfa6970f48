import { join } from 'node:path';
import { previewJobs, submitSweep, type PointCounts, type QueuedSweep, type SubmitOptions } from '../../api/submit';
import { shellLine } from '../../core/command-line';
import { formatCount, plural } from '../../core/format';
import { refuse } from '../../core/problem';
import { EXIT } from '../context';
import { load, type ExperimentFlags } from '../load';
import { interruption, reportFailures } from '../outcome';

export interface SubmitFlags extends ExperimentFlags, Omit<SubmitOptions, 'sbatch' | 'onPlan'> {
  dryRun?: boolean;
  wait?: boolean;
}

const say = (message: string): void => console.error(message);

function reportResults(points: PointCounts, out: string): void {
  say(`The results of ${plural(points.total, 'point')} are in ${out}`);
  if (points.total === 1 && points.failed > 0) say('error: The run did not finish; summary.csv has the cause.');
  reportFailures([], points, '');
}

function advise({ jobs, logs }: QueuedSweep, out: string, waiting: boolean): void {
  const ids = jobs.map(({ id }) => id);
  const cluster = jobs.at(-1)?.cluster;
  const where = cluster ? `--clusters=${cluster} ` : '';
  say(`  Watch:   squeue ${where}--jobs=${ids.join()}`);
  say(`  Cancel:  scancel ${where}${ids.join(' ')}`);
  say(`  Logs:    ${logs}`);
  if (waiting) return;
  say(`The results are whole once ${join(out, 'run.json')} is written.`);
  say('If the jobs end without it, give this command again: it runs only what is missing.');
}

async function follow(sweep: QueuedSweep, out: string, signal: AbortSignal): Promise<void> {
  let lastLine = '';
  const outcome = await sweep.wait(signal, ({ shards, done, running, pending }) => {
    const count = `${formatCount(done)} of ${plural(shards, 'shard')} done`;
    const line =
      running + pending > 0 ? `${count}, ${running} running, ${pending} queued.` : `${count}. The merge is next.`;
    if (line !== lastLine) say(line);
    lastLine = line;
  });
  if (typeof outcome !== 'string') {
    reportResults(outcome, out);
    return;
  }
  say(`error: The jobs ended without ${outcome}. The logs say why: ${sweep.logs}`);
  say('Give this command again to run only what is missing.');
  process.exitCode = EXIT.failed;
}

export async function submit(file: string, passed: string[], flags: SubmitFlags): Promise<void> {
  const { out, wait = false } = flags;
  if (file.startsWith('-')) refuse('', 'Name the experiment first, and put the options of sbatch last, after "--".');
  const experiment = await load(file, flags);
  const options: SubmitOptions = {
    ...flags,
    sbatch: passed.filter((word) => word !== '--'),
    onPlan({ shards, done, queued, finished }) {
      say(
        finished
          ? 'Nothing is left to submit.'
          : `${plural(experiment.points, 'point')} in ${plural(shards, 'shard')}.`,
      );
      if (done && !finished) say(`Done already: ${done}.`);
      if (queued) say(`Still queued or running: ${queued}.`);
      if (finished) reportResults(finished, out);
    },
  };
  if (flags.dryRun) {
    const jobs = await previewJobs(experiment, options);
    for (const { args, script } of jobs ?? [])
      console.log(`${shellLine(['sbatch', ...args])}\n${script.replace(/^(?=.)/gm, '    ')}`);
    if (jobs) say('This was a dry run: nothing was written or submitted.');
    return;
  }

  const signal = interruption();
  try {
    const onSubmitted = (what: string, job: string): void => say(`Submitted ${what} as job ${job}.`);
    const sweep = await submitSweep(experiment, { ...options, signal, onSubmitted, onNotice: say });
    if (!sweep) return;
    advise(sweep, out, wait);
    if (wait) await follow(sweep, out, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    say('Interrupted. Jobs that were submitted go on, and the same command takes them up again.');
    process.exitCode = EXIT.interrupted;
  }
}
