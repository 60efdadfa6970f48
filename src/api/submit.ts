/** Runs a sweep as a Slurm job array. */
import { join, resolve } from 'node:path';
import type { CsvStyle } from '../core/messages';
import { checkSbatchOptions, type JobSettings } from '../engine/cluster/jobs';
import { planSubmission, type SubmissionPlan } from '../engine/cluster/plan';
import { logsFolder, readResults, type Submission } from '../engine/cluster/state';
import { eachJob, exclusively, submitPlan } from '../engine/cluster/submit';
import { waitFor } from '../engine/cluster/wait';
import { shardList } from '../engine/store/shards/assignment';
import { appImageOf, ROOT } from './installation';
import type { CheckedExperiment } from './load';
import { MAX_THREADS } from './options';

export interface SubmitOptions {
  out: string;
  device: string;
  threads?: number;
  csv: CsvStyle;
  shards?: number;
  /** The most tasks of an array that run at a time. */
  atOnce?: number;
  force?: boolean;
  /** The user's own options for sbatch. */
  sbatch: string[];
  /** Hears what is done already and what is left, before anything is submitted. Lists of shards are in words. */
  onPlan: (plan: { shards: number; done?: string; queued?: string; finished?: PointCounts }) => void;
}

export interface PointCounts {
  total: number;
  failed: number;
}

export interface QueuedSweep {
  jobs: { id: string; cluster?: string }[];
  logs: string;
  /** Waits until no job is left. Gives the counts of the merged results, or else what is missing, in words. */
  wait(
    signal: AbortSignal,
    report: (state: { shards: number; done: number; running: number; pending: number }) => void,
  ): Promise<PointCounts | string>;
}

function jobSettings({ out, device, threads, csv, atOnce, sbatch }: SubmitOptions): JobSettings {
  checkSbatchOptions(sbatch);
  const image = appImageOf(ROOT);
  const program = image ? [image] : [process.execPath, join(ROOT, 'bin/spikewave.js')];
  return { out: resolve(out), program, device, threads, maxThreads: MAX_THREADS, csv, atOnce, sbatch };
}

async function makePlan({ loaded }: CheckedExperiment, options: SubmitOptions): Promise<SubmissionPlan> {
  const { out, csv, shards, force = false } = options;
  const plan = await planSubmission(loaded, { out, csv, shards, force });
  const inWords = (list: number[]): string | undefined => (list.length > 0 ? shardList(list) : undefined);
  options.onPlan({
    shards: plan.submission.shards,
    done: inWords(plan.done),
    queued: inWords(plan.queued),
    finished: plan.results?.points,
  });
  return plan;
}

/** Gives the sbatch arguments and the script of each job, and changes nothing. A finished sweep gives nothing. */
export async function previewJobs(
  experiment: CheckedExperiment,
  options: SubmitOptions,
): Promise<{ args: string[]; script: string }[] | undefined> {
  const settings = jobSettings(options);
  const plan = await makePlan(experiment, options);
  if (plan.results) return undefined;
  const jobs: { args: string[]; script: string }[] = [];
  await eachJob(plan, settings, (job) => Promise.resolve(`ARRAY${jobs.push(job)}`));
  return jobs;
}

function queuedSweep(submission: Submission, out: string): QueuedSweep {
  const { jobs, shards } = submission;
  return {
    jobs,
    logs: logsFolder(out),
    async wait(signal, report) {
      const { absent } = await waitFor(out, submission, signal, (state) =>
        report({ shards, done: shards - state.absent.length, running: state.running, pending: state.pending }),
      );
      return readResults(out, submission)?.points ?? (absent.length > 0 ? shardList(absent) : 'a merge');
    },
  };
}

/** Submits the shards that are missing, and a merge. A finished sweep gives nothing. */
export async function submitSweep(
  experiment: CheckedExperiment,
  options: SubmitOptions & {
    signal: AbortSignal;
    /** `what` is a list of shards, or the merge, in words. */
    onSubmitted: (what: string, job: string) => void;
    onNotice: (message: string) => void;
  },
): Promise<QueuedSweep | undefined> {
  const settings = jobSettings(options);
  const submission = await exclusively(options.out, async () => {
    const plan = await makePlan(experiment, options);
    if (plan.results) return undefined;
    options.signal.throwIfAborted();
    return submitPlan(experiment.loaded, plan, settings, {
      submitted: ({ id }, shards) => options.onSubmitted(shards ? shardList(shards) : 'the merge', id),
      notice: options.onNotice,
    });
  });
  return submission && queuedSweep(submission, options.out);
}
