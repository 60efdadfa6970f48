import { join, resolve } from 'node:path';
import { shellLine } from '../../core/command-line';
import { formatCount, plural } from '../../core/format';
import type { CsvStyle } from '../../core/messages';
import { refuse } from '../../core/problem';
import { appImageOf } from '../../engine/places';
import { shardList } from '../../engine/store/shards/share';
import { checkSbatchOptions, type JobSettings } from '../../engine/cluster/jobs';
import { planSubmission, type Plan } from '../../engine/cluster/plan';
import { logsFolder, readResults, type Results, type Submission } from '../../engine/cluster/state';
import { eachJob, exclusively, submitPlan } from '../../engine/cluster/submit';
import { waitFor } from '../../engine/cluster/wait';
import { EXIT, ROOT } from '../context';
import { load, type ExperimentOptions } from '../load';
import { MAX_THREADS } from '../options';
import { interruption, reportFailures } from '../outcome';

export interface SubmitFlags extends ExperimentOptions {
  out: string;
  device: string;
  threads?: number;
  csv: CsvStyle;
  shards?: number;
  atOnce?: number;
  force?: boolean;
  dryRun?: boolean;
  wait?: boolean;
}

const say = (message: string): void => console.error(message);

function describe({ submission, results, done, queued }: Plan, points: number): void {
  say(results ? 'Nothing is left to submit.' : `${plural(points, 'point')} in ${plural(submission.shards, 'shard')}.`);
  if (done.length > 0 && !results) say(`Done already: ${shardList(done)}.`);
  if (queued.length > 0) say(`Still queued or running: ${shardList(queued)}.`);
}

function reportResults({ points }: Results, out: string): void {
  say(`The results of ${plural(points.total, 'point')} are in ${out}`);
  if (points.total === 1 && points.failed > 0) say('error: The run did not finish; summary.csv has the cause.');
  reportFailures([], points, '');
}

async function showJobs(plan: Plan, settings: JobSettings): Promise<void> {
  let arrays = 0;
  await eachJob(plan, settings, ({ script, args }) => {
    console.log(`${shellLine(['sbatch', ...args])}\n${script.replace(/^(?=.)/gm, '    ')}`);
    return Promise.resolve(`ARRAY${++arrays}`);
  });
  say('This was a dry run: nothing was written or submitted.');
}

function advise({ jobs }: Submission, out: string, waiting: boolean): void {
  const ids = jobs.map(({ id }) => id);
  const cluster = jobs.at(-1)?.cluster;
  const where = cluster ? `--clusters=${cluster} ` : '';
  say(`  Watch:   squeue ${where}--jobs=${ids.join()}`);
  say(`  Cancel:  scancel ${where}${ids.join(' ')}`);
  say(`  Logs:    ${logsFolder(out)}`);
  if (waiting) return;
  say(`The results are whole once ${join(out, 'run.json')} is written.`);
  say('If the jobs end without it, give this command again: it runs only what is missing.');
}

async function follow(submission: Submission, out: string, signal: AbortSignal): Promise<void> {
  let said = '';
  const { absent } = await waitFor(out, submission, signal, ({ absent: { length }, running, pending }) => {
    const done = `${formatCount(submission.shards - length)} of ${plural(submission.shards, 'shard')} done`;
    const line =
      running + pending > 0 ? `${done}, ${running} running, ${pending} queued.` : `${done}. The merge is next.`;
    if (line !== said) say((said = line));
  });
  const results = readResults(out, submission);
  if (results) {
    reportResults(results, out);
    return;
  }
  say(
    `error: The jobs ended without ${absent.length > 0 ? shardList(absent) : 'a merge'}. The logs say why: ${logsFolder(out)}`,
  );
  say('Give this command again to run only what is missing.');
  process.exitCode = EXIT.failed;
}

export async function submit(file: string, passed: string[], flags: SubmitFlags): Promise<void> {
  const { out, device, threads, csv, shards, atOnce, force = false, wait = false } = flags;
  if (file.startsWith('-')) refuse('', 'Name the experiment first, and put the options of sbatch last, after "--".');
  const sbatch = passed.filter((word) => word !== '--');
  checkSbatchOptions(sbatch);
  const loaded = await load(file, flags);
  const image = appImageOf(ROOT);
  const program = image ? [image] : [process.execPath, join(ROOT, 'bin/spikewave.js')];
  const settings = { out: resolve(out), program, device, threads, maxThreads: MAX_THREADS, csv, atOnce, sbatch };
  const makePlan = async (): Promise<Plan> => {
    const plan = await planSubmission(loaded, { out, csv, shards, force });
    describe(plan, loaded.experiment.points);
    if (plan.results) reportResults(plan.results, out);
    return plan;
  };
  if (flags.dryRun) {
    const plan = await makePlan();
    return plan.results ? undefined : showJobs(plan, settings);
  }

  const signal = interruption();
  try {
    const submission = await exclusively(out, async () => {
      const plan = await makePlan();
      if (plan.results) return undefined;
      signal.throwIfAborted();
      return submitPlan(loaded, plan, settings, {
        submitted: ({ id }, some) => say(`Submitted ${some ? shardList(some) : 'the merge'} as job ${id}.`),
        notice: say,
      });
    });
    if (!submission) return;
    advise(submission, out, wait);
    if (wait) await follow(submission, out, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    say('Interrupted. Jobs that were submitted go on, and the same command takes them up again.');
    process.exitCode = EXIT.interrupted;
  }
}
