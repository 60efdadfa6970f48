/** Puts a plan's jobs in the queue, and notes each as soon as Slurm has taken it. */
import { existsSync } from 'node:fs';
import { mkdir, rename, rmdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import type { Loaded } from '../../core/experiment/load';
import { loadExperiment } from '../../core/models';
import { InputError, messageOf, refuseSource } from '../../core/problem';
import { readExperimentFile } from '../store/inputs/experiment';
import { diskInputs } from '../store/inputs/disk';
import { unwritable } from '../store/folder';
import { EXPERIMENT_FILE, RECORD_FILE } from '../store/names';
import { difference, identifyRun, type IdentifiedRun } from '../store/identity';
import { writeSnapshot } from '../store/snapshot';
import { removeTree } from '../store/work';
import { arrayLimits, sbatch, type JobId } from './client';
import { arrayJob, arraysFor, mergeJob, type SlurmJob, type JobSettings } from './jobs';
import type { SubmissionPlan } from './plan';
import { logsFolder, removeSubmission, slurmFolder, writeSubmission, type Submission } from './state';

const LOCK = '.submitting';
const STALE_LOCK_MS = 600_000;

/**
 * Holds a lock, since two submissions at once would each find the same shards missing. Making a folder is atomic on
 * shared disks too.
 */
export async function exclusively<T>(out: string, use: () => Promise<T>): Promise<T> {
  const lock = join(out, LOCK);
  const created = await mkdir(resolve(out), { recursive: true }).catch((error: unknown) => {
    throw unwritable(out, error);
  });
  const left = await stat(lock).catch(() => undefined);
  if (left && Date.now() - left.mtimeMs > STALE_LOCK_MS) await removeTree(lock);
  await mkdir(lock).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw unwritable(out, error);
    const message = `Another submission to this folder is under way. Try again; if it was killed, remove ${lock}.`;
    refuseSource(out, message);
  });
  try {
    return await use();
  } finally {
    await removeTree(lock);
    // The folders that were made above are removed again if they are empty.
    for (let folder = resolve(out); created && (folder + sep).startsWith(created + sep); folder = dirname(folder))
      await rmdir(folder).catch(() => undefined);
  }
}

/**
 * Says why the tasks could not read the submitted experiment in a folder, if they could not. `writer` is the release
 * that wrote it.
 */
async function snapshotFault(folder: string, submitted: IdentifiedRun, writer: string): Promise<string | undefined> {
  try {
    const text = await readExperimentFile(join(folder, EXPERIMENT_FILE));
    const { experiment } = loadExperiment(
      text,
      [],
      diskInputs((name) => join(folder, name)),
    );
    const read = identifyRun(experiment, submitted.identity.csv);
    const change = difference({ ...read, identity: { ...read.identity, program: writer } }, submitted);
    return change && 'It reads back as another.';
  } catch (error) {
    return messageOf(error);
  }
}

/** Gives each job to `send`, in order: the arrays, with their shards, and then a merge unless one is waiting. */
export async function eachJob(
  { submission, missing }: SubmissionPlan,
  settings: JobSettings,
  send: (job: SlurmJob, shards?: number[], offset?: number) => Promise<string>,
): Promise<void> {
  const after = submission.jobs.map(({ id }) => id);
  if (missing.length === 0 && submission.jobs.length > 0 && submission.jobs.at(-1)?.offset === undefined) return;
  for (const array of missing.length > 0 ? arraysFor(missing, await arrayLimits()) : [])
    after.push(await send(arrayJob(settings, array, submission.shards), array.shards, array.offset));
  await send(mergeJob(settings, after, existsSync(join(settings.out, RECORD_FILE))));
}

export interface SubmitListener {
  /** `shards` is absent for the merge job. */
  submitted(job: JobId, shards?: number[]): void;
  notice(message: string): void;
}

/** Call this within `exclusively`. If Slurm takes no job, the folder is left as it was found. */
export async function submitPlan(
  loaded: Loaded,
  plan: SubmissionPlan,
  settings: JobSettings,
  listener: SubmitListener,
): Promise<Submission> {
  const { out } = settings;
  const folder = slurmFolder(out);
  const submission = { ...plan.submission, jobs: [...plan.submission.jobs] };
  const undo: (() => Promise<void>)[] = [];
  try {
    for (const [i, old] of plan.discard.entries()) {
      const aside = join(out, LOCK, String(i));
      await rename(old, aside);
      undo.unshift(() => rename(aside, old));
    }
    if (!existsSync(logsFolder(out)) && (await mkdir(logsFolder(out), { recursive: true })) === folder)
      undo.unshift(() => removeTree(folder));
    else if (plan.discard.length > 0) undo.unshift(() => removeSubmission(out, submission));
    const submitted = identifyRun(loaded.experiment, settings.csv);
    // Tasks may be reading the snapshot, so a valid one is left alone.
    const isValid = !(await snapshotFault(folder, submitted, submission.identity.program));
    if (!isValid) submission.identity = submitted.identity;
    await writeSubmission(out, submission);
    if (!isValid) {
      await writeSnapshot(loaded.experiment, folder);
      const fault = await snapshotFault(folder, submitted, submission.identity.program);
      if (fault) throw new Error(`The experiment cannot be written out for the tasks. ${fault}`);
    }
    await eachJob(plan, settings, async ({ file, script, args }, shards, offset) => {
      await writeFile(file, script, { mode: 0o755 });
      const job = await sbatch(args, (message) => listener.notice(message));
      undo.length = 0;
      submission.jobs.push({ ...job, offset });
      await writeSubmission(out, submission);
      listener.submitted(job, shards);
      return job.id;
    });
    return submission;
  } catch (error) {
    for (const step of undo) await step();
    if (error instanceof InputError) throw error;
    const some = submission.jobs.length > plan.submission.jobs.length;
    const state = some ? 'The jobs above stay queued. Submit again for the rest.' : 'Nothing was submitted.';
    throw new Error(`${messageOf(error)}\n${state}`, { cause: error });
  }
}
